"""What the forge's records suggest, before any diff is read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from goldtrace.io.parquet import Row
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.mine.edits import Diff
from goldtrace.tasks.mine.kinds import Shape


class Dropped(NamedTuple):
    label: str
    reason: str


@dataclass
class TaskLead:
    label: str
    """What rejects.parquet calls it, such as `pull/12`."""
    time: int
    task: Candidate
    """Complete but for its gold."""
    evidence: list[Row] = field(default_factory=list)
    end: str | None = None
    """The commit whose diff against the base has the gold. A task with no gold has none."""
    shape: Callable[[Diff], Shape | str] | None = None
    """The gold in that diff, or the reason that there is none."""
