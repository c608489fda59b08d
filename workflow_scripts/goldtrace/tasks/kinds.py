"""The kinds of task. The config, the miners, the task formats and the report all read `KINDS`.

A kind that is mined from history needs only an entry there and a function that gives its `Shape`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from goldtrace.index.roles import NEVER_GOLD, Role
from goldtrace.tasks.candidate import NO_GOLD, Want

if TYPE_CHECKING:
    from goldtrace.tasks.mine.edits import Edit

KindSource = Literal["history", "forge", "test_runs", "other_repository", "sessions"]

GOLD_ROLES: dict[Want, frozenset[Role]] = {
    "source": frozenset({"source"}),
    "tests": frozenset({"test"}),
    # Manifests, CI and linters' settings are edited in passing, which no query foretells.
    "related": frozenset(get_args(Role)) - NEVER_GOLD - {"config"},
}
"""The roles that mining picks gold from, and so those that scoring condenses a ranking to."""


class Shape(NamedTuple):
    """Which of a change's edits are a task's gold, and which are given with its query."""

    gold: list[Edit]
    given: Sequence[Edit] = ()
    anchor: Edit | None = None
    """The edit whose diff is part of the query."""


class TaskKind(NamedTuple):
    name: str
    """As `mine.kinds` and `--kinds` take it."""
    source: KindSource
    want: Want
    description: str
    """For the report."""
    job: str
    """For a headline, after "better at"."""
    shape: Callable[[Sequence[Edit]], Shape | str] | None = None
    """Gives the shape of a change's task, or else the reason in `tasks.reasons` that it makes none.

    It is first called on edits without hunks, to pass over changes whose diffs need not be read.
    """
    is_prose: bool = False
    """Whether no file, diff or output ties its query to the repository, so that another can be asked it."""
    stored_as: str = ""
    """The `kind` column of its tasks, if that is not its name."""
    gold_roles: frozenset[Role] = frozenset()
    """The roles that its gold may have, if they are not those of what it wants."""


def _wanted(edits: Sequence[Edit], want: Want) -> list[Edit]:
    return [edit for edit in edits if edit.role in GOLD_ROLES[want]]


def _code_edits(edits: Sequence[Edit]) -> list[Edit]:
    """The edits that change code: a comment touched in passing follows from nothing that a query says."""
    return [edit for edit in edits if not edit.is_comment_only]


def _changed_source(edits: Sequence[Edit]) -> Shape | str:
    source = _wanted(edits, "source")
    # Where only comments changed, they are what the title is about.
    return Shape(_code_edits(source) or source) if source else "no_source_file"


def _changed_tests(edits: Sequence[Edit]) -> Shape | str:
    source, tests = _wanted(_code_edits(edits), "source"), _wanted(_code_edits(edits), "tests")
    if not source:
        return "no_source_file"
    return Shape(tests, source) if tests else "no_existing_test"


def _other_changed_files(edits: Sequence[Edit]) -> Shape | str:
    source = _wanted(_code_edits(edits), "source")
    if not source:
        return "no_source_file"
    anchor = min(source, key=lambda edit: (-edit.size, edit.path))
    others = [edit for edit in _wanted(_code_edits(edits), "related") if edit is not anchor]
    return Shape(others, [anchor], anchor) if others else "no_other_file"


_ABSTAIN = "nothing in the repository answers the query, so the arm should abstain"

KINDS = (
    TaskKind(
        "commit2code",
        "history",
        "source",
        "from a change's title, find the source files that it changed",
        "finding code from a title",
        _changed_source,
        is_prose=True,
    ),
    TaskKind(
        "code2test",
        "history",
        "tests",
        "from a title and the changed source files, find the tests that changed with them",
        "finding tests",
        _changed_tests,
    ),
    TaskKind(
        "edit2ripple",
        "history",
        "related",
        "from a title and one file's diff, find the other files that changed",
        "finding related files",
        _other_changed_files,
    ),
    TaskKind(
        "issue2code",
        "forge",
        "source",
        "from an issue, find the source files that its fix changed",
        "finding code from an issue",
        _changed_source,
        is_prose=True,
    ),
    TaskKind(
        "comment2context",
        "forge",
        "related",
        "from a review comment, find the other files that changed in answer",
        "finding files from a review comment",
    ),
    TaskKind(
        "trace2code",
        "test_runs",
        "source",
        "from a failing test's output, find the source files that the fix changed",
        "finding code from a failing test",
        _changed_source,
    ),
    TaskKind(
        "prompt2code",
        "sessions",
        "source",
        "from a request to an agent, find the files that it then edited",
        "finding code from a prompt",
        gold_roles=frozenset(get_args(Role)) - NEVER_GOLD,
    ),
    TaskKind("natural_no_gold", "forge", "source", _ABSTAIN, "abstaining", stored_as=NO_GOLD),
    TaskKind(
        "counterfactual_no_gold", "other_repository", "source", _ABSTAIN, "abstaining", stored_as=NO_GOLD
    ),
)

# By the `kind` column.
WANT_BY_KIND: dict[str, Want] = {kind.stored_as or kind.name: kind.want for kind in KINDS}
ROLES_BY_KIND = {kind.stored_as or kind.name: kind.gold_roles or GOLD_ROLES[kind.want] for kind in KINDS}
DESCRIPTIONS = {kind.stored_as or kind.name: kind.description for kind in KINDS}
JOBS = {kind.stored_as or kind.name: kind.job for kind in KINDS}
SHAPES = {kind.name: kind.shape for kind in KINDS if kind.shape}


def kinds_from(source: KindSource) -> list[str]:
    return [kind.name for kind in KINDS if kind.source == source]
