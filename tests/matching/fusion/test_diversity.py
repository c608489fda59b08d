from goldtrace.matching.fusion.diversity import distinct, marginal_order, simhash

LONG = [f"word{n}" for n in range(600)]
EDITED = [*LONG[:-1], "changed"]
OTHER = [f"other{n}" for n in range(600)]


def test_of_near_duplicates_the_earlier_stays():
    assert (simhash(LONG) ^ simhash(OTHER)).bit_count() > 20
    assert distinct([EDITED, OTHER, LONG, OTHER], 3) == [0, 1]


def test_short_texts_are_never_duplicates():
    assert distinct([[], [], ["pass"], ["pass"]], 3) == [0, 1, 2, 3]


def test_mmr_puts_off_what_repeats_an_earlier_pick():
    scores, texts = [1, 0.9, 0.8], [LONG, EDITED, OTHER]
    assert marginal_order(scores, texts, 0.7) == [0, 2, 1]
    assert marginal_order(scores, texts, 1) == [0, 1, 2]


def test_mmr_gives_ties_to_the_earlier_item():
    assert marginal_order([0.3, 0.1 + 0.2, 0.3], [["c"], ["b"], ["a"]], 0.7) == [0, 1, 2]
