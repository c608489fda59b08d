"""Whether an arm's difference from its baseline is the same story on every kind of task."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from goldtrace.io.parquet import Row
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.statistics import TIE, sign_flip_p

SIZEABLE = 0.5
"""A difference that points the other way matters from this share of the one that it is set against."""


class KindResult(NamedTuple):
    """An arm against its baseline on one kind of task."""

    kind: str
    comparison: Row
    """Its row of the comparisons table."""
    lean: int
    """1 if the arm is ahead, -1 if it is behind, and 0 if it is level."""
    p: float
    """Corrected for the number of kinds and of arms."""
    side: int
    """`lean` where that is clear, and else 0."""

    @property
    def size(self) -> float:
        return float(abs(self.comparison["delta"]))


class ByKind(NamedTuple):
    """An arm's results on each kind of task. With fewer than two kinds there are none."""

    kinds: Sequence[KindResult] = ()
    disagree: bool = False
    """The arm is ahead on one kind and behind on another, beyond chance, so nothing may be pooled."""
    exceptions: Sequence[KindResult] = ()
    """Short of that, the kinds that a pooled result would hide: clear where it is not, or far against it."""


class Difference(NamedTuple):
    """An arm's score on one task, less its baseline's."""

    kind: str
    group: str
    value: float


def by_kind(
    comparisons: Mapping[str, Row],
    pooled: Row,
    pooled_side: int,
    direction: int,
    rivals: int,
    differences: Callable[[], Sequence[Difference]],
    settings: CompareSettings,
) -> ByKind:
    """Judge an arm's `comparisons`, which are by kind. `differences` is called only if a test needs them."""
    alpha, kinds = settings.alpha, []
    for kind, row in comparisons.items():
        lean = direction * int(np.sign(row["delta"])) * (abs(row["delta"]) > TIE)
        p = 1.0 if row["ci_low"] is None else min(row["p"] * len(comparisons) * rivals, 1.0)
        kinds.append(KindResult(kind, row, lean, p, lean * (p < alpha)))
    if {1, -1} <= {pooled_side, *(one.side for one in kinds)}:
        return ByKind(kinds, True)
    ahead, behind = ([one for one in kinds if one.lean == lean] for lean in (1, -1))
    level = alpha / (len(kinds) - 1)  # any kind but the strongest could be the one that opposes it
    if pairs := [(a.kind, b.kind) for a, b in product(ahead, behind) if _are_both_notable(a, b, level)]:
        looks = rivals * len(kinds) * (len(kinds) - 1) // 2
        if _least_contrast_p(differences(), pairs, settings) * looks < alpha:
            return ByKind(kinds, True)
    if not pooled_side:
        return ByKind(kinds, exceptions=[one for one in kinds if one.side])
    against = behind if pooled_side > 0 else ahead
    return ByKind(kinds, exceptions=[one for one in against if one.size >= SIZEABLE * abs(pooled["delta"])])


def _are_both_notable(one: KindResult, other: KindResult, level: float) -> bool:
    """Whether the smaller of two opposed differences is more than a tie that fell on the other side of 0."""
    smaller, larger = sorted((one, other), key=lambda result: result.size)
    one_sided_p = (smaller.comparison["p"] or 1) / 2
    return one_sided_p < level or smaller.size >= SIZEABLE * larger.size


def _least_contrast_p(
    differences: Sequence[Difference], pairs: Sequence[tuple[str, str]], settings: CompareSettings
) -> float:
    """The least p, among pairs of kinds, of the hypothesis that both have the same mean difference.

    The differences are centred on the pair's common mean, and the signs of whole groups are flipped, since
    one change often gives a task of each kind.
    """
    kinds, groups, values = map(np.array, zip(*differences, strict=True))
    group, columns = np.unique(groups, return_inverse=True)[1], []
    for pair in pairs:
        first, second = (kinds == kind for kind in pair)
        weights = first / first.sum() - second / second.sum()
        columns.append(np.bincount(group, weights * (values - values[first | second].mean())))
    p = sign_flip_p(np.column_stack(columns), settings.resamples, settings.seed)
    return float(np.nan_to_num(p, nan=1).min())
