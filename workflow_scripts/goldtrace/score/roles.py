"""The two views of a ranking: `all` of it, or only the `wanted` files, whose role could be gold.

Mining picks gold by role, so a file of another role is unjudged, not wrong. Leaving those out of every arm's
ranking means that no arm gains by knowing how the gold was chosen.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from goldtrace.index.roles import ROLES
from goldtrace.io.parquet import Row
from goldtrace.score.settings import View
from goldtrace.tasks.candidate import is_mined
from goldtrace.tasks.kinds import ROLES_BY_KIND

VIEWS: tuple[View, ...] = ("wanted", "all")
IN_BOTH_VIEWS = ("mrr", "recall@20", "bcy@8k")


def view_of(task: Row, roles: View | None) -> View:
    """The view that a row of the tasks table is scored in, given the setting `score.roles`."""
    return roles or ("wanted" if is_mined(task) else "all")


def view_of_all(tasks: Iterable[Row], roles: View | None) -> View | None:
    """The view that these tasks share, or None if some are scored in each."""
    views = {view_of(task, roles) for task in tasks}
    return views.pop() if len(views) == 1 else None


def are_wanted(roles: NDArray[np.int8], are_gold: NDArray[np.bool_], kind: str) -> NDArray[np.bool_]:
    """Which files of a task's ranking are in the `wanted` view. Each role is a position in `ROLES`."""
    could_be_gold = np.array([role in ROLES_BY_KIND[kind] for role in ROLES])
    return np.asarray(are_gold | could_be_gold[roles])


def in_view(metric: str, view: View) -> str:
    """The name of one of `IN_BOTH_VIEWS` in a given view, such as `mrr_all` or `recall_wanted@20`."""
    name, at, cutoff = metric.partition("@")
    return f"{name}_{view}{at}{cutoff}"


def recorded_roles(score_section: Row) -> View | None:
    """`score.roles` of a finished run or a frozen plan. One from before the setting was scored as `all`."""
    roles: View | None = score_section.get("roles", "all")
    return roles
