"""Paired comparisons of every arm with every other, for questions that have no baseline."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from goldtrace.io.parquet import Row
from goldtrace.score.compare import statistics
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import holm, rounded
from goldtrace.score.compare.statistics import Floats


def all_pairs(
    arms: Sequence[str], sums: Floats, sizes: Floats, settings: CompareSettings
) -> dict[tuple[str, str], Row]:
    """Each arm minus each other, given their summed scores by group of tasks and the groups' sizes.

    p is corrected for all pairs, so it holds for a pair that was picked after seeing the scores.
    """
    first, second = np.array(list(combinations(range(len(arms)), 2))).T
    differences = sums[:, first] - sums[:, second]
    delta = differences.sum(axis=0) / sizes.sum()
    low, high = statistics.bootstrap_interval(differences, sizes, settings.resamples, settings.seed)
    p = pd.Series(statistics.sign_flip_p(differences, settings.resamples, settings.seed))
    corrected = holm(p, pd.Series(0, p.index))
    pairs = {}
    for at, (one, other) in enumerate(zip(first, second, strict=True)):
        for key, figures in (
            ((arms[one], arms[other]), (delta[at], low[at], high[at])),
            ((arms[other], arms[one]), (-delta[at], -high[at], -low[at])),
        ):
            names = ("delta", "ci_low", "ci_high", "p_holm")
            pairs[key] = dict(zip(names, map(rounded, (*figures, corrected[at])), strict=True))
    return pairs


def clear_sign(pair: Row, alpha: float) -> int:
    """1 if the pair's first arm clearly has the higher score, -1 if clearly the lower, else 0."""
    is_clear = pair["ci_low"] is not None and pair["p_holm"] < alpha
    return int(np.sign(pair["delta"])) if is_clear else 0
