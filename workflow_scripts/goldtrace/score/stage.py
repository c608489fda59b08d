"""Rankings and gold in; one value for each task and metric out."""

from functools import lru_cache
from typing import Any

import pyarrow as pa

from goldtrace.index.reader import Index
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows, group_rows
from goldtrace.score.case import Case
from goldtrace.score.catalog import measure
from goldtrace.score.packing import Excerpt, file_excerpt
from goldtrace.score.settings import ScoreSettings

_CACHED_FILES = 512


def score(
    tasks: pa.Table,
    gold: pa.Table,
    rankings: pa.Table,
    outcomes: pa.Table,
    index: Index,
    settings: ScoreSettings,
) -> pa.Table:
    """One arm on one repository. No-gold tasks get no row here, so they enter no mean of these metrics.

    Nor does a task that was never put to the arm.
    """
    gold_by_task = group_rows(gold.to_pylist(), "task_id")
    hits = group_rows(rankings.select(["task_id", "path", "spans"]).to_pylist(), "task_id")
    outcome_by_task = {row["task_id"]: row for row in outcomes.to_pylist()}
    files = _SnapshotFiles(index, settings.max_file_chars)
    rows: list[dict[str, Any]] = []
    for task in tasks.select(["task_id", "base_commit"]).to_pylist():
        task_id = task["task_id"]
        if task_id in gold_by_task and outcome_by_task[task_id]["status"] != "not_run":
            outcome = outcome_by_task[task_id]
            files.move_to(task["base_commit"])
            case = Case(
                gold_by_task[task_id], hits.get(task_id, []), files, settings, outcome["status"] == "failed"
            )
            rows += [
                {"task_id": task_id, "arm": outcome["arm"], "metric": m, "value": v} for m, v in measure(case)
            ]
    return from_rows(rows, schemas.SCORES)


class _SnapshotFiles:
    """One snapshot at a time, with what was worked out for a file kept for the next that has it."""

    def __init__(self, index: Index, max_chars: int | None) -> None:
        self._index, self._commit = index, ""
        self._rows: dict[str, int] = {}
        self._definitions = lru_cache(_CACHED_FILES)(index.definitions)
        self._excerpt = lru_cache(_CACHED_FILES)(
            lambda row: file_excerpt(str(index.paths[row]), index.text(row), max_chars)
        )

    def move_to(self, commit: str) -> None:
        if commit != self._commit:
            rows = self._index.files(commit)
            self._commit, self._rows = commit, dict(zip(self._index.paths[rows], rows.tolist(), strict=True))

    def text(self, path: str) -> str:
        return self._index.text(self._rows[path])

    def excerpt(self, path: str) -> Excerpt:
        return self._excerpt(self._rows[path])

    def definitions(self, path: str) -> list[Row]:
        return self._definitions(self._rows[path])
