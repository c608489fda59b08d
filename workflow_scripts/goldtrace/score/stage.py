"""The scoring stage: one value for each task and metric, from an arm's rankings and the gold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import pyarrow as pa

from goldtrace.index.functions import gold_functions
from goldtrace.index.reader import Index
from goldtrace.index.roles import Role, role_of
from goldtrace.io import schemas
from goldtrace.io.arrow import empty_table, from_columns, to_arrow
from goldtrace.io.parquet import Row, from_rows, group_rows
from goldtrace.score.case import Case
from goldtrace.score.catalog import NoFiles, measure, measure_in_view
from goldtrace.score.definitions import Function, named_functions, ranked_functions
from goldtrace.score.packing import Excerpt, file_excerpt
from goldtrace.score.roles import condensed, view_of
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
    returned = rankings.select(["task_id", "path", "spans", "places"]).to_pylist()
    hits_by_task = group_rows(returned, "task_id")
    outcome_by_task = {row["task_id"]: row for row in outcomes.to_pylist()}
    snapshot = _IndexedFiles(index, settings.max_file_chars) if index else None
    scores: list[Row] = []
    definitions: list[tuple[object, ...]] = []
    for task in tasks.select(_TASK_COLUMNS).to_pylist():
        task_id = task["task_id"]
        outcome = outcome_by_task.get(task_id)
        if not outcome or outcome["status"] == "not_run":
            continue
        files = snapshot.at(task["base_commit"]) if snapshot else NoFiles()
        hits, gold_rows = hits_by_task.get(task_id, []), gold_by_task.get(task_id, [])
        for hit in hits:
            hit["role"] = snapshot.role(hit["path"]) if snapshot else role_of(hit["path"])
        case = Case(gold_rows, hits, files, settings, outcome["status"] == "failed")
        ranked: Callable[[Sequence[Row]], list[Function]] = partial(_named_among, [], hits)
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
            scores += (
                {"task_id": task_id, "arm": outcome["arm"], "metric": metric, "value": value}
                for metric, value in _in_views(case, task, ranked)
            )
    roles = to_arrow([hit.get("role") for hit in returned], pa.string())
    return Scored(
        from_rows(scores, schemas.SCORES),
        rankings.set_column(rankings.schema.get_field_index("role"), "role", roles),
        from_columns(zip(*definitions, strict=True), schemas.DEFINITIONS)
        if definitions
        else empty_table(schemas.DEFINITIONS),
    )


def _named_among(
    functions: Sequence[Function], returned: Sequence[Row], kept: Sequence[Row]
) -> list[Function]:
    """`functions`, less those of the `returned` files that a view has not `kept`."""
    left_out = {hit["path"] for hit in returned} - {hit["path"] for hit in kept}
    return [one for one in functions if one.path not in left_out]


def _in_views(
    returned: Case, task: Row, ranked: Callable[[Sequence[Row]], list[Function]]
) -> Iterator[tuple[str, float]]:
    """Every metric in the task's own view, and then a few in each view by name."""
    view = view_of(task, returned.settings.roles)
    wanted = replace(returned, hits=condensed(returned.hits, task["kind"], returned.gold))
    if view == "wanted" and wanted.gold_functions:
        wanted.functions = ranked(wanted.hits)
    cases: dict[View, Case] = {"wanted": wanted, "all": returned}
    yield from measure(cases[view], returned)
    for name, case in cases.items():
        yield from measure_in_view(case, name).items()


class _IndexedFiles:
    """The files of one snapshot at a time, with a cache that carries over to the next snapshot."""

    def __init__(self, index: Index, max_chars: int | None) -> None:
        self._index, self._commit = index, ""
        self._rows: dict[str, int] = {}
        self._recast: dict[str, Role] = {}
        self._functions = lru_cache(4 * _CACHED_FILES)(index.functions)
        self._definitions = lru_cache(_CACHED_FILES)(index.definitions)
        self._excerpt = lru_cache(_CACHED_FILES)(
            lambda row: file_excerpt(str(index.paths[row]), index.text(row), max_chars)
        )

    def at(self, commit: str) -> "_IndexedFiles":
        if commit != self._commit:
            rows = self._index.files(commit)
            self._commit, self._rows = commit, dict(zip(self._index.paths[rows], rows.tolist(), strict=True))
            self._recast = self._index.recast(commit)
        return self

    def role(self, path: str) -> Role:
        return self._recast.get(path) or role_of(path)

    def functions(self, path: str) -> list[tuple[str, int, int]]:
        return self._functions(self._rows[path]) if path in self._rows else []

    def text(self, path: str) -> str:
        return self._index.text(self._rows[path])

    def excerpt(self, path: str) -> Excerpt:
        return self._excerpt(self._rows[path])

    def definitions(self, path: str) -> list[Row]:
        return self._definitions(self._rows[path])
