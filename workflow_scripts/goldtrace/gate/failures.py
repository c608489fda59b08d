"""Tell a version that broke from one that merely found nothing."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from goldtrace.arms.runner import is_failure
from goldtrace.tables.parquet import Row


class Failure(NamedTuple):
    arm: str
    status: str
    """failed, or not_run for an arm that was not ready."""
    error: str
    tasks: int


def failures_in(outcomes: Iterable[Row]) -> list[Failure]:
    """The commonest first."""
    counts = Counter((row["arm"], row["status"], row["error"] or "") for row in outcomes if is_failure(row))
    return [Failure(*cause, tasks) for cause, tasks in counts.most_common()]
