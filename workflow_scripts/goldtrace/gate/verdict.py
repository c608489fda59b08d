"""From the paired comparison on the primary metric to better, worse or inconclusive."""

import math
from typing import NamedTuple

from goldtrace.compare.statistics import TIE, groups_needed
from goldtrace.tables.parquet import Row


class Verdict(NamedTuple):
    outcome: str
    """better, worse or inconclusive; or failed, when a version did not answer."""
    regression: bool = False
    """Worse, and by more than the margin."""
    identical: bool = False
    """Every task scored the same."""
    more_tasks: int | None = None
    """About how many more would settle an inconclusive result. With too few changes, the least."""
    settles: float | None = None
    """The size of difference that `more_tasks` is for."""
    changes_needed: int | None = None
    """If the tasks come from too few changes for any verdict, how many it takes."""


def decide(comparison: Row, side: int, margin: float, alpha: float) -> Verdict:
    """`side` is 1 if the candidate is clearly better, -1 if clearly worse, and else 0."""
    size, tasks, groups = abs(comparison["delta"]), comparison["n"], comparison["groups"]
    if side:
        return Verdict("better" if side > 0 else "worse", regression=side < 0 and size > margin)
    identical = not comparison["wins"] and not comparison["losses"]
    if groups < (needed := groups_needed(1, alpha)):
        more = math.ceil((needed - groups) * tasks / groups)
        return Verdict("inconclusive", False, identical, more, changes_needed=needed)
    # Nobody needs to resolve a difference that is inside the margin.
    target = max(size, margin)
    if identical or target <= TIE:
        return Verdict("inconclusive", identical=identical)
    # The detectable difference shrinks with the square root of the number of tasks.
    more = math.ceil(tasks * ((comparison["detectable"] or 0) / target) ** 2) - tasks
    # That rule is too hopeful where so few groups differ that the exact test cannot reach alpha.
    least = math.ceil(tasks / groups) if size > margin else 0
    return Verdict("inconclusive", more_tasks=max(more, least), settles=target)
