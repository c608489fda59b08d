BOOKS = 0.05
OTHERS = 0.2


def tax_rate(item):
    return BOOKS if item.is_book else OTHERS
