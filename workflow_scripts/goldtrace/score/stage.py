"""The scoring stage: one value for each task and metric, from an arm's rankings and the gold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa

from goldtrace.index.functions import gold_functions
from goldtrace.index.reader import Index
from goldtrace.index.roles import Role
from goldtrace.io import schemas
from goldtrace.io.arrow import from_columns
from goldtrace.io.parquet import Row, group_rows
from goldtrace.score.case import Case
from goldtrace.score.catalog import NoFiles, measure, measure_in_view
from goldtrace.score.definitions import Function, named_functions, ranked_functions
from goldtrace.score.packing import Excerpt, file_excerpt
from goldtrace.score.returned import ReturnedFiles, TaskHits
from goldtrace.score.roles import view_of
from goldtrace.score.settings import ScoreSettings, View

_CACHED_FILES = 512
_TASK_COLUMNS = ["task_id", "base_commit", "kind", "origin", "was_mined"]


class Scored(NamedTuple):
    scores: pa.Table
    rankings: pa.Table
    """As they were returned, with each file's role."""
    definitions: pa.Table


def score(
    tasks: pa.Table,
    gold: pa.Table,
    rankings: pa.Table,
    outcomes: pa.Table,
    index: Index | None,
    settings: ScoreSettings,
    named: Mapping[str, Sequence[tuple[str, str]]] | None = None,
) -> Scored:
    """Score one arm's rankings. Without an index, the metrics that read files are left out.

    So are those of functions, unless the arm has `named` them: by task, their paths and names in order.
    A no-gold task gets no score here, so it enters no mean of these metrics. Nor does a task that was never
    put to the arm.
    """
    gold_by_task = group_rows(gold.to_pylist(), "task_id")
    returned = ReturnedFiles(rankings)
    outcome_by_task = {row["task_id"]: row for row in outcomes.to_pylist()}
    snapshot = _IndexedFiles(index, settings.max_file_chars) if index else None
    scores: list[tuple[object, ...]] = []
    definitions: list[tuple[object, ...]] = []
    for task in tasks.select(_TASK_COLUMNS).to_pylist():
        task_id = task["task_id"]
        outcome = outcome_by_task.get(task_id)
        if not outcome or outcome["status"] == "not_run":
            continue
        files = snapshot.at(task["base_commit"]) if snapshot else NoFiles()
        hits, gold_rows = returned.of_task(task_id), gold_by_task.get(task_id, [])
        returned.assign_roles(hits, snapshot.recast if snapshot else {})
        case = Case(gold_rows, hits, files, settings, outcome["status"] == "failed")
        ranked: Callable[[TaskHits], list[Function]] = partial(_named_among, [], hits)
        if snapshot:
            case.gold_functions = gold_functions(gold_rows, snapshot.functions)
            ranked = partial(ranked_functions, functions_of=snapshot.functions)
        elif named:
            case.gold_functions = gold_functions(gold_rows, None)
            functions = named_functions(named.get(task_id, ()), sorted(case.gold_functions))
            ranked = partial(_named_among, functions, hits)
        case.functions = ranked(hits)
        names = task_id, outcome["arm"]
        definitions += ((*names, rank, *one) for rank, one in enumerate(case.functions, start=1))
        if gold_rows:
            scores += (names + measured for measured in _in_views(case, hits, task, ranked))
    return Scored(
        _table(scores, schemas.SCORES), returned.with_roles(), _table(definitions, schemas.DEFINITIONS)
    )


def _table(rows: Sequence[tuple[object, ...]], schema: pa.Schema) -> pa.Table:
    return from_columns((list(map(itemgetter(place), rows)) for place in range(len(schema))), schema)


def _named_among(functions: Sequence[Function], returned: TaskHits, kept: TaskHits) -> list[Function]:
    """`functions`, less those of the `returned` files that a view has not `kept`."""
    if not functions:
        return []
    left_out = set(returned.paths).difference(kept.paths)
    return [one for one in functions if one.path not in left_out]


def _in_views(
    returned: Case, hits: TaskHits, task: Row, ranked: Callable[[TaskHits], list[Function]]
) -> Iterator[tuple[str, float]]:
    """Every metric in the task's own view, and then a few in each view by name."""
    view = view_of(task, returned.settings.roles)
    kept = hits.condensed(task["kind"], returned.gold)
    wanted = replace(returned, hits=kept)
    returned.gold_ranks, wanted.gold_ranks = hits.ranks_of(returned.gold), kept.ranks_of(returned.gold)
    if view == "wanted" and wanted.gold_functions:
        wanted.functions = ranked(kept)
    cases: dict[View, Case] = {"wanted": wanted, "all": returned}
    yield from measure(cases[view], returned)
    for name, case in cases.items():
        yield from measure_in_view(case, name).items()


class _IndexedFiles:
    """The files of one snapshot at a time, with a cache that carries over to the next snapshot."""

    def __init__(self, index: Index, max_chars: int | None) -> None:
        self._index, self._commit = index, ""
        self._rows: dict[str, int] = {}
        self.recast: dict[str, Role] = {}
        self._functions = lru_cache(4 * _CACHED_FILES)(index.functions)
        self._definitions = lru_cache(_CACHED_FILES)(index.definitions)
        self._excerpt = lru_cache(_CACHED_FILES)(
            lambda row: file_excerpt(str(index.paths[row]), index.text(row), max_chars)
        )

    def at(self, commit: str) -> "_IndexedFiles":
        if commit != self._commit:
            rows = self._index.files(commit)
            self._commit, self._rows = commit, dict(zip(self._index.paths[rows], rows.tolist(), strict=True))
            self.recast = self._index.recast(commit)
        return self

    def functions(self, path: str) -> list[tuple[str, int, int]]:
        return self._functions(self._rows[path]) if path in self._rows else []

    def text(self, path: str) -> str:
        return self._index.text(self._rows[path])

    def excerpt(self, path: str) -> Excerpt:
        return self._excerpt(self._rows[path])

    def definitions(self, path: str) -> list[Row]:
        return self._definitions(self._rows[path])
