"""Read which tasks an agent solved, from a table or from the report of SWE-bench's harness."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError, stop
from goldtrace.io.rows import as_flag, as_id, first_key, first_of, read_rows, snake_keys
from goldtrace.tasks.formats.plain_tasks import ID_KEYS

_KEYS = (
    "solved",
    "resolved",
    "passed",
    "pass",
    "success",
    "is_resolved",
    "result",
    "status",
    "outcome",
    "reward",
)
_WORDS = {
    **dict.fromkeys(("pass", "passed", "solved", "resolved", "success", "1.0"), True),
    **dict.fromkeys(("fail", "failed", "unsolved", "unresolved", "failure", "error", "0.0"), False),
}
_LISTS = {"resolved_ids": True, "resolved": True, "unresolved_ids": False, "empty_patch_ids": False}
OTHERS = "*"
"""Stands for every task that is not listed, where a file lists only those that were solved."""


def read_solved(path: Path) -> dict[str, bool]:
    solved: dict[str, bool] = {}
    for line, row in read_rows(path, (ID_KEYS, _KEYS), stop):
        try:
            for task_id, result in _results(row):
                if solved.setdefault(str(as_id(task_id)).strip(), result) != result:
                    raise InputError(f"{task_id!r:.80} both passes and fails; give one result for each task")
        except InputError as error:
            raise InputError(f"{path}:{line}: {error}") from None
    if not solved:
        raise InputError(f"{path}: has no results; write a row for each task, with its id and `solved`")
    return solved


def _results(row: Any) -> Iterator[tuple[Any, bool]]:
    if not isinstance(row, dict):
        raise InputError("a result must be a JSON object; write one object a line")
    cells = snake_keys(row)
    if lists := [key for key in _LISTS if isinstance(cells.get(key), list)]:
        yield from ((task_id, _LISTS[key]) for key in lists for task_id in cells[key])
        yield from [(OTHERS, False)] * ("unresolved_ids" not in lists)
    elif first_key(cells, ID_KEYS):
        yield first_of(cells, ID_KEYS), _passed(cells)
    else:
        yield from (
            (key, _passed(snake_keys(own) if isinstance(own, dict) else {"solved": own}))
            for key, own in row.items()
        )


def _passed(cells: dict[str, Any]) -> bool:
    if not (key := next((key for key in _KEYS if cells.get(key) not in (None, "")), None)):
        raise InputError("the row has no result; give `solved` as true or false")
    word = str(cells[key]).strip().lower()
    return _WORDS[word] if word in _WORDS else as_flag(cells[key], key)
