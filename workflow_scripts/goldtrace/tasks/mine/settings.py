"""The `mine` section of the config."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

from annotated_types import Ge

from goldtrace.tasks.kinds import KINDS

if TYPE_CHECKING:
    MinedKind = str
else:
    MinedKind = Literal[tuple(kind.name for kind in KINDS if kind.source != "sessions")]


@dataclass(frozen=True)
class MineSettings:
    """Which changes become tasks."""

    kinds: Sequence[MinedKind] = ("commit2code", "code2test", "edit2ripple")
    """The kinds of task to mine. The first three need only git; docs/tasks.md has the others."""
    per_kind: Annotated[int, Ge(0)] = 60
    """At most this many tasks of each kind from each repository; 0 mines none."""
    sample: Literal["recent", "random"] = "recent"
    """Take the newest eligible changes, or a seeded draw from all of them."""
    seed: int = 0
    """The seed of `sample: random`."""
    max_files: Annotated[int, Ge(1)] = 8
    """The most files a change may touch, less those named like changelogs, lock, generated or vendored."""
    max_lines: Annotated[int, Ge(1)] = 500
    """The most lines a change may add and remove in those files."""
    since: date | None = None
    """Only changes committed on or after this day (UTC), written 2025-01-31."""
    until: date | None = None
    """Only changes committed on or before this day (UTC)."""
    skip_commits_touching: Sequence[str] = ()
    """Patterns of paths, such as a project's own evaluation set, whose commits make no task."""
    max_diff_chars: Annotated[int, Ge(100)] = 6000
    """Where an edit2ripple query's diff is cut."""
