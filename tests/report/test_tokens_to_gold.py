import math
from statistics import median

import numpy as np

from goldtrace.report.tokens_to_gold import ratio_of_medians

NEVER = math.inf


def test_a_miss_ranks_last_and_half_of_them_leave_no_ratio():
    assert ratio_of_medians([1, NEVER, 3], [6, 6, 6], "abc", 100, 0) == (3, 6, 0.5, None, None)
    assert ratio_of_medians([1, NEVER], [6, 6], "ab", 100, 0) == (NEVER, 6, None, None, None)


def test_the_interval_is_that_of_drawing_whole_groups_one_by_one():
    random = np.random.default_rng(1)
    own, other = random.lognormal(6, 1, (2, 40))
    own[:5], groups = NEVER, random.integers(15, size=40)
    members = [np.flatnonzero(groups == group) for group in set(groups)]
    draws = (
        np.concatenate([members[at] for at in random.integers(len(members), size=len(members))])
        for _ in range(4000)
    )
    expected = np.percentile([median(own[rows]) / median(other[rows]) for rows in draws], [2.5, 97.5])
    found = ratio_of_medians(own, other, groups, 4000, 0)
    assert np.allclose([found.low, found.high], expected, rtol=0.1)
    assert found == ratio_of_medians(own, other, groups, 4000, 0)


def test_copies_of_a_task_in_its_group_do_not_narrow_the_interval():
    own, other, groups = [1, 2, 3, 5, 8, 13, 21], [4] * 7, list("abcdefg")
    assert ratio_of_medians(own * 9, other * 9, groups * 9, 500, 0) == ratio_of_medians(
        own, other, groups, 500, 0
    )


def test_many_misses_leave_the_interval_without_an_upper_limit():
    found = ratio_of_medians([1, 2, 3, 4, NEVER, NEVER, NEVER], [4] * 7, list("abcdefg"), 500, 0)
    assert (found.ratio, found.high) == (1, NEVER)
