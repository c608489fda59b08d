"""How one change's edits become the given files and the gold of each kind of task."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from goldtrace.index.roles import Role
from goldtrace.tasks.mine.edits import Edit


class Shape(NamedTuple):
    gold: list[Edit]
    given: Sequence[Edit] = ()
    anchor: Edit | None = None
    """The edit whose diff is part of the query."""


def _with_role(edits: Sequence[Edit], role: Role) -> list[Edit]:
    return [edit for edit in edits if edit.role == role]


def _of_code(edits: Sequence[Edit]) -> list[Edit]:
    """A comment touched in passing follows from nothing that a query says."""
    return [edit for edit in edits if not edit.is_comment_only]


def commit2code(edits: Sequence[Edit]) -> Shape | str:
    source = _with_role(edits, "source")
    # Where only comments changed, they are what the title is about.
    return Shape(_of_code(source) or source) if source else "no_source_file"


def code2test(edits: Sequence[Edit]) -> Shape | str:
    source, tests = (_with_role(_of_code(edits), role) for role in ("source", "test"))
    if not source:
        return "no_source_file"
    return Shape(tests, source) if tests else "no_existing_test"


def edit2ripple(edits: Sequence[Edit]) -> Shape | str:
    source = _with_role(_of_code(edits), "source")
    if not source:
        return "no_source_file"
    anchor = min(source, key=lambda edit: (-edit.size, edit.path))
    others = [edit for edit in _of_code(edits) if edit is not anchor]
    return Shape(others, [anchor], anchor) if others else "no_other_file"


# Each returns the task's shape, or the reason that the change cannot make one.
SHAPES: dict[str, Callable[[Sequence[Edit]], Shape | str]] = {
    "commit2code": commit2code,
    "code2test": code2test,
    "edit2ripple": edit2ripple,
}
