"""Top-k selection over arrays of scores, with deterministic ties."""

import math

import numpy as np

from goldtrace.index.arrays import Floats, Ints

DECIMALS = 9  # scores equal on paper must tie, however their sums were rounded
_GROUPS_A_LEADER = 4  # the best of each group stands for it; with this many, few leaders share a group


def runs(starts: Ints, sizes: Ints) -> Ints:
    """The concatenated index ranges that begin at `starts` and have these `sizes`."""
    return np.asarray(np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes))


def leaders(scores: Floats, count: int, floor: float = 0.0) -> Ints:
    """The indices of the best `count` scores above `floor`, best first, ties going to the earlier."""
    found = np.flatnonzero(scores > floor)
    if len(found) > count:
        found = found[scores[found] >= np.partition(scores[found], -count)[-count]]
    return found[np.argsort(-scores[found], kind="stable")[:count]]


def rounded_leaders(scores: Floats, count: int, floor: float, decimals: int) -> tuple[Ints, Floats]:
    """The `leaders` of the rounded scores, with those scores. Only likely leaders are rounded."""
    bar = _reached_by(scores, count)
    if math.isfinite(bar):
        bar -= 2 * 10.0**-decimals * max(1, abs(bar))  # a score just under it may round to a tie
    found = (scores > (bar if floor < bar < math.inf else floor)).nonzero()[0]
    rounded = scores[found].round(decimals)
    order = (-rounded).argsort(kind="stable")[:count]
    if len(order) and rounded[order[-1]] <= floor:
        order = order[rounded[order] > floor]
    return found[order], rounded[order]


def _reached_by(scores: Floats, count: int) -> float:
    """A value that at least `count` scores reach, and not many more."""
    if not 0 < count < len(scores):
        return -math.inf
    groups = _GROUPS_A_LEADER * count
    if size := len(scores) // groups:
        scores = scores[: size * groups].reshape(size, groups).max(axis=0)
    negated = -scores  # so that NaN comes last
    negated.partition(count - 1)
    return -float(negated[count - 1])
