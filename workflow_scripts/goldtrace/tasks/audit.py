"""The audit spreadsheet: write tasks to CSV for review, and read back the keep or drop verdicts."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.csv_rows import read_csv_rows
from goldtrace.io.parquet import Row, group_rows

# Without it a spreadsheet would turn an id such as 0123e456 into a number.
_ID_MARK = "id:"
_MAX_CELL = 4000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_DROPS = {"keep": False, "k": False, "drop": True, "d": True}


class Mark(NamedTuple):
    task_id: str
    """In lower case, as a spreadsheet may have changed it."""
    repo: str
    drop: bool
    note: str
    line: int


def audit_csv(tasks: Sequence[Row], gold: Sequence[Row]) -> str:
    """The tasks as CSV text, with a byte order mark so that Excel reads it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        ["task_id", "verdict", "note", "repo", "kind", "split", "query", "given", "gold", "change"]
    )
    gold_by_task = group_rows(gold, "task_id")
    for task in tasks:
        files = dict.fromkeys(row["path"] for row in gold_by_task.get(task["task_id"], []))
        query = task["query"][:_MAX_CELL] + ("\n...[truncated]" if len(task["query"]) > _MAX_CELL else "")
        shown = [task["repo"], task["kind"], task["split"], query, "\n".join(task["given"]), "\n".join(files)]
        cells = [_ID_MARK + task["task_id"], "", "", *shown, task["change"] or ""]
        writer.writerow(
            [f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell for cell in cells]
        )
    return "\ufeff" + text.getvalue()


def read_marks(path: Path) -> list[Mark]:
    """The rows that have a verdict. One that is left blank is unreviewed, and its task is kept."""
    marks: dict[str, Mark] = {}
    for line, row in read_csv_rows(path, [["task_id"], ["verdict"]]):
        verdict, task_id = row["verdict"].lower().rstrip("."), row["task_id"].lower().removeprefix(_ID_MARK)
        if not verdict:
            continue
        if verdict not in _DROPS:
            raise InputError(
                f"{path}:{line}: verdict '{row['verdict']}' is unknown; write keep or drop, or nothing"
            )
        if not task_id:
            raise InputError(f"{path}:{line}: a verdict has no task_id; restore it from a fresh sheet")
        mark = Mark(task_id, row.get("repo", ""), _DROPS[verdict], row.get("note", ""), line)
        if (first := marks.setdefault(task_id, mark)).drop != mark.drop:
            raise InputError(
                f"{path}:{line}: this task has the other verdict on line {first.line}; choose one"
            )
    return list(marks.values())
