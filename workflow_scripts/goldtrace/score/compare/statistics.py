"""Paired statistics in which a group of tasks, not a task, is the independent unit.

Every function takes `sums`, an array of groups by comparisons that holds each group's summed
differences, and where it needs them `sizes`, each group's task count. All comparisons share the same
draws, so none depends on which others are computed beside it. NaN means undefined.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Draw = Callable[[int, int, int], Iterator[Floats]]

MIN_GROUPS = 6  # with fewer, no outcome at all can reach p < .05, and a bootstrap has nothing to draw on
MAX_EXACT_GROUPS = 16
POWER = 0.8
TIE = 1e-12

_CELLS_PER_BLOCK = 2_000_000


def bootstrap_interval(sums: Floats, sizes: Floats, resamples: int, seed: int) -> tuple[Floats, Floats]:
    """The percentile 95% interval of the mean difference."""
    groups, width = sums.shape
    if groups < MIN_GROUPS:
        return np.full(width, np.nan), np.full(width, np.nan)
    draws = _drawn(_counts, groups, resamples, seed)
    means = np.hstack([sums.T @ (counts.T / (counts @ sizes)) for counts in draws])
    means.sort()  # vectorised, and so quicker than the selection that percentile would make
    low, high = np.percentile(means, [2.5, 97.5], axis=1, overwrite_input=True)
    return low, high


def bootstrap_counts(
    groups: int, resamples: int, random: "np.random.Generator", width: int
) -> Iterator[Floats]:
    """How often each group is drawn, with a row for each draw, in blocks sized for rows of `width` cells."""
    for rows in _blocks(resamples, width):
        picks = random.integers(groups, size=(rows, groups)) + groups * np.arange(rows)[:, None]
        yield np.bincount(picks.ravel(), minlength=rows * groups).reshape(rows, groups).astype(float)


def sign_flip_p(sums: Floats, resamples: int, seed: int) -> Floats:
    """The two-sided p-value of a sign-flip test on groups: exact where few differ, and never zero."""
    groups, width = sums.shape
    p = np.full(width, np.nan)
    if groups < 2:
        return p
    bar = np.abs(sums.sum(axis=0)) - TIE * np.maximum(np.abs(sums).sum(axis=0), 1)
    differs = np.abs(sums) > TIE
    exact = differs.sum(axis=0) <= MAX_EXACT_GROUPS
    for column in np.flatnonzero(exact):
        totals = np.zeros(1)
        for value in sums[differs[:, column], column]:
            totals = np.concatenate([totals + value, totals - value])
        p[column] = np.mean(np.abs(totals) >= bar[column])
    if not exact.all():
        sampled = sums[:, ~exact]
        extreme = np.zeros(sampled.shape[1])
        for signs in _drawn(_signs, groups, resamples, seed):
            extreme += (np.abs(signs @ sampled) >= bar[~exact]).sum(axis=0)
        p[~exact] = (extreme + 1) / (resamples + 1)
    return p


def detectable_difference(sums: Floats, sizes: Floats, alpha: float) -> Floats:
    """The minimum detectable difference at 80% power, given the number of groups and their variance."""
    # Imported late: the report uses this module for its constants, and SciPy is slow to load.
    from scipy.special import stdtrit

    groups, width = sums.shape
    if groups < MIN_GROUPS:
        return np.full(width, np.nan)
    residuals = sums - np.outer(sizes, sums.sum(axis=0) / sizes.sum())
    error = np.sqrt((residuals**2).sum(axis=0) * groups / (groups - 1)) / sizes.sum()
    return np.where(
        error > TIE, error * (stdtrit(groups - 1, 1 - alpha / 2) + stdtrit(groups - 1, POWER)), np.nan
    )


def groups_needed(arms: int, alpha: float) -> int:
    """The fewest groups at which winning every one has a p below `alpha`, corrected for `arms`."""
    groups = MIN_GROUPS
    while arms * 2.0 ** (1 - groups) >= alpha:
        groups += 1
    return groups


def _counts(groups: int, resamples: int, seed: int) -> Iterator[Floats]:
    return bootstrap_counts(groups, resamples, np.random.default_rng([seed, 0]), width=groups)


def _signs(groups: int, resamples: int, seed: int) -> Iterator[Floats]:
    random = np.random.default_rng([seed, 1])
    for rows in _blocks(resamples, groups):
        yield random.integers(2, size=(rows, groups), dtype=np.int8) * 2.0 - 1


def _drawn(draw: Draw, groups: int, resamples: int, seed: int) -> Iterable[Floats]:
    """Blocks of draws. Many strata have as many groups as another, so a single block is kept for those."""
    is_small = groups * resamples <= _CELLS_PER_BLOCK
    return _kept(draw, groups, resamples, seed) if is_small else draw(groups, resamples, seed)


@lru_cache(maxsize=8)
def _kept(draw: Draw, groups: int, resamples: int, seed: int) -> list[Floats]:
    return list(draw(groups, resamples, seed))


def _blocks(resamples: int, groups: int) -> Iterator[int]:
    step = max(_CELLS_PER_BLOCK // groups, 1)
    return (min(step, resamples - start) for start in range(0, resamples, step))
