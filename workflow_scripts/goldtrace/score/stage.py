"""The scoring stage: one value for each task and metric, from an arm's rankings and the gold."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import pyarrow as pa

from goldtrace.index.reader import Index
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows, group_rows
from goldtrace.score.case import Case
from goldtrace.score.catalog import NoFiles, measure, measure_in_view
from goldtrace.score.packing import Excerpt, file_excerpt
from goldtrace.score.roles import condensed, view_of
from goldtrace.score.settings import ScoreSettings, View

_CACHED_FILES = 512
_TASK_COLUMNS = ["task_id", "base_commit", "kind", "origin", "was_mined"]


def score(
    tasks: pa.Table,
    gold: pa.Table,
    rankings: pa.Table,
    outcomes: pa.Table,
    index: Index | None,
    settings: ScoreSettings,
) -> pa.Table:
    """Score one arm's rankings. Without an index, the metrics that read files are left out.

    A no-gold task gets no row here, so it enters no mean of these metrics. Nor does a task that was never
    put to the arm.
    """
    gold_by_task = group_rows(gold.to_pylist(), "task_id")
    hits = group_rows(rankings.select(["task_id", "path", "spans"]).to_pylist(), "task_id")
    outcome_by_task = {row["task_id"]: row for row in outcomes.to_pylist()}
    snapshot = _IndexedFiles(index, settings.max_file_chars) if index else None
    rows: list[Row] = []
    for task in tasks.select(_TASK_COLUMNS).to_pylist():
        task_id = task["task_id"]
        if task_id in gold_by_task and (outcome := outcome_by_task[task_id])["status"] != "not_run":
            files = snapshot.at(task["base_commit"]) if snapshot else NoFiles()
            failed = outcome["status"] == "failed"
            case = Case(gold_by_task[task_id], hits.get(task_id, []), files, settings, failed)
            rows += [
                {"task_id": task_id, "arm": outcome["arm"], "metric": metric, "value": value}
                for metric, value in _in_views(case, task)
            ]
    return from_rows(rows, schemas.SCORES)


def _in_views(returned: Case, task: Row) -> Iterator[tuple[str, float]]:
    """Every metric in the task's own view, and then a few in each view by name."""
    wanted = replace(returned, hits=condensed(returned.hits, task["kind"], returned.gold))
    cases: dict[View, Case] = {"wanted": wanted, "all": returned}
    yield from measure(cases[view_of(task, returned.settings.roles)], returned)
    for view, case in cases.items():
        yield from measure_in_view(case, view).items()


class _IndexedFiles:
    """The files of one snapshot at a time, with a cache that carries over to the next snapshot."""

    def __init__(self, index: Index, max_chars: int | None) -> None:
        self._index, self._commit = index, ""
        self._rows: dict[str, int] = {}
        self._definitions = lru_cache(_CACHED_FILES)(index.definitions)
        self._excerpt = lru_cache(_CACHED_FILES)(
            lambda row: file_excerpt(str(index.paths[row]), index.text(row), max_chars)
        )

    def at(self, commit: str) -> "_IndexedFiles":
        if commit != self._commit:
            rows = self._index.files(commit)
            self._commit, self._rows = commit, dict(zip(self._index.paths[rows], rows.tolist(), strict=True))
        return self

    def text(self, path: str) -> str:
        return self._index.text(self._rows[path])

    def excerpt(self, path: str) -> Excerpt:
        return self._excerpt(self._rows[path])

    def definitions(self, path: str) -> list[Row]:
        return self._definitions(self._rows[path])
