"""The metrics that can be had from paths alone, for rankings that come without a repository."""

import importlib
from collections.abc import Callable
from typing import NoReturn

import pyarrow as pa

from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows, group_rows
from goldtrace.score.case import Case
from goldtrace.score.catalog import module_names
from goldtrace.score.settings import ScoreSettings


class _NeedsText(Exception):
    """A metric asked for a file."""


class _AbsentFiles:
    def text(self, path: str) -> NoReturn:
        raise _NeedsText

    excerpt = definitions = text


class TextlessScorer:
    """Tries each metric on a right answer, and leaves out those that ask for a file."""

    def __init__(self, settings: ScoreSettings) -> None:
        self._settings = settings
        self._measures: list[Callable[[Case], dict[str, float]]] = []
        self.metrics: list[str] = []
        gold = [{"path": "any", "start_line": 1, "end_line": 1, "definition": "any"}]
        for name in module_names():
            measure = importlib.import_module(name).measure
            try:
                self.metrics += measure(Case(gold, [{"path": "any", "spans": []}], _AbsentFiles(), settings))
            except _NeedsText:
                continue
            self._measures.append(measure)

    def score(self, gold: pa.Table, rankings: pa.Table, outcomes: pa.Table) -> pa.Table:
        """One arm's rows, for each task that has gold."""
        gold_by_task, hits = (group_rows(table.to_pylist(), "task_id") for table in (gold, rankings))
        rows = []
        for outcome in outcomes.to_pylist():
            if (task_id := outcome["task_id"]) in gold_by_task:
                failed = outcome["status"] == "failed"
                case = Case(
                    gold_by_task[task_id], hits.get(task_id, []), _AbsentFiles(), self._settings, failed
                )
                rows += [
                    {"task_id": task_id, "arm": outcome["arm"], "metric": metric, "value": value}
                    for measure in self._measures
                    for metric, value in measure(case).items()
                ]
        return from_rows(rows, schemas.SCORES)
