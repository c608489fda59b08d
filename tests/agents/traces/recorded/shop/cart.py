import math

from tax import tax_rate


def cart_total(items):
    total = sum(item.price * (1 + tax_rate(item)) for item in items)
    return math.ceil(total * 100) / 100
