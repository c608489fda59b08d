"""The limits on the size and focus of a diff that makes a task. Every miner applies the same ones."""

from goldtrace.index.roles import Role
from goldtrace.index.scope import Scope
from goldtrace.tasks.kinds import SHAPES, Shape
from goldtrace.tasks.mine.edits import Diff, Edit
from goldtrace.tasks.mine.settings import MineSettings

_MAX_OTHER_RATIO = 3  # other lines for each edited source line, past which the change is about those others


def size_fault(diff: Diff, settings: MineSettings) -> str | None:
    if diff.files > settings.max_files:
        return "too_many_files"
    if sum(edit.size for edit in diff.edits + diff.additions) > settings.max_lines:
        return "too_many_lines"
    return "reformat" if diff.reformatted and not diff.edits else None


def fit(kind: str, diff: Diff | None, settings: MineSettings, scope: Scope) -> Shape | str:
    """The shape of a task of `kind`, one of SHAPES, or the reason that there is none."""
    if diff is None:
        return "missing_blob"
    if fault := size_fault(diff, settings):
        return fault
    shape = SHAPES[kind]([e for e in diff.edits if e.path in scope and not _is_in_passing(e, diff)])
    if isinstance(shape, str):
        return shape
    bar = _MAX_OTHER_RATIO * _lines(diff.edits, "source")
    if _lines(diff.additions, "source") > bar:
        return "mostly_new_code"
    return "mostly_config" if _lines(diff.edits + diff.additions, "config") > bar else shape


def _is_in_passing(edit: Edit, diff: Diff) -> bool:
    """Whether `edit` only came along with the change, so that no query foretells it."""
    if edit.is_version_only:
        return True
    if edit.role == "fixture":
        return bool(diff.additions)  # mostly a list of the tests, which gains the new one
    # Beside the change's new tests, others are moved, lose a helper now shared, or have a line tidied.
    is_tidied = edit.role == "test" and (edit.growth < 0 or (edit.growth, edit.size) == (0, 2))
    return is_tidied and any(e.role == "test" and e.growth > 0 for e in diff.edits + diff.additions)


def _lines(edits: list[Edit], role: Role) -> int:
    return sum(edit.size for edit in edits if edit.role == role)
