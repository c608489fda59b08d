"""Read the rankings that another tool made: TREC, or rows of JSON, CSV or Parquet."""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from goldtrace.errors import InputError, stop
from goldtrace.io.arrow import encoded, to_numpy
from goldtrace.io.rows import (
    HIT_KEYS,
    as_flag,
    as_id,
    as_list,
    as_number,
    first_key,
    first_of,
    is_json,
    is_parquet,
    read_rows,
    snake_keys,
    tidy_path,
    unread_cells,
    unread_note,
    warn,
)
from goldtrace.io.text_files import read_text_blocks
from goldtrace.tasks.formats import trec
from goldtrace.tasks.formats.named_functions import dotted, split_function
from goldtrace.tasks.formats.plain_tasks import ID_KEYS
from goldtrace.tasks.formats.run_answers import MIXED_HITS, Answers, Hits, ListedFile, RunAnswer
from goldtrace.tasks.formats.run_rows import LOOSE_SYSTEM_KEYS, SYSTEM_KEYS, Label, RunRows, RunTable

LIST_KEYS = (
    *("ranked_files", "top_files", "found_files", "predicted_files", "retrieved_files", "files"),
    *("ranking", "paths", "predictions", "results", "hits"),
)
FUNCTION_LIST_KEYS = ("ranked_functions", "found_functions", "predicted_functions", "found_entities")
_FUNCTION_KEYS = ("function", "definition", "qualified_name")
_SCORE_KEYS = ("score", "similarity", "similarity_score", "relevance_score", "rerank_score")
_DISTANCE_KEYS = ("distance", "dist", "cosine_distance", "l2_distance")
_ABSTAIN_KEYS = ("abstain", "abstained")
_LABEL_KEYS = frozenset(SYSTEM_KEYS + LOOSE_SYSTEM_KEYS)
_MAX_ERROR_CHARS = 200
_START_BYTES = 2**17
_BLOCK_BYTES = 2**22
_BATCH_ROWS = 256
_CACHED_PATHS = 2**17

_Numbered = tuple[int, dict[str, Any]]


def read_run(path: Path) -> dict[str | None, Answers]:
    """Read a run file: the answers by task for each run's name, or for None if the file gives no name."""
    if not is_json(start := _start(path)) and trec.is_run(start):
        return RunTable(path, _trec_rows(path)).runs(["arm"])
    rows, headers = RunRows(), dict[str, Any]()
    read: set[str | None] = {"role"}  # goldtrace's own rankings have it, and scoring works it out again
    for batch in _batches(_table_rows(path)):
        _add_batch(path, batch, rows, read)
        headers.update(unread_cells(batch[0][1], read))
    table = RunTable(path, rows)
    runs = table.runs(system_keys := table.system_keys())
    warn(*unread_note(path, unread_cells(headers, read | {*system_keys})))
    return runs


def is_plainly_trec(path: Path) -> bool:
    """Whether a file starts with nothing but the lines of a TREC run, so that it can be nothing else."""
    try:
        return trec.is_only_run(_start(path))
    except InputError:
        return False


def read_one_run(path: Path, name: str | None) -> Answers:
    """The run called `name`, or the file's only one."""
    runs = read_run(path)
    if name is None and len(runs) == 1:
        return next(iter(runs.values()))
    if name not in runs:
        names = ", ".join(sorted(filter(None, runs))) or "none with a name"
        raise InputError(f"{path}: holds these runs: {names}; pick one with the arm's `run`")
    return runs[name]


def _start(path: Path) -> str:
    return "" if is_parquet(path) else next(read_text_blocks(path, _START_BYTES))


@contextmanager
def _at(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}:{line}: {error}") from None


@contextmanager
def _finding_the_row(path: Path, rows: Iterable[_Numbered], check: Callable[[Any], object]) -> Iterator[None]:
    """Where a column cannot be read, `check` the rows in turn, to report the first fault with its line."""
    try:
        yield
    except InputError:
        for line, row in rows:
            with _at(path, line):
                check(row)
        raise


def _trec_rows(path: Path) -> RunRows:
    rows = RunRows()
    task = cache(lambda field: rows.tasks[trec.unescape(field).strip()])
    label = cache(lambda tag: rows.labels[(("arm", tag),)])
    file = cache(lambda field: rows.files[_path(trec.unescape(field))])
    for lines, columns in trec.run_columns(path, read_text_blocks(path, _BLOCK_BYTES)):
        ids, paths, ranks, scores, tags = columns
        each = (
            (line, {"path": trec.unescape(field.as_py()), "rank": rank.as_py(), "score": score.as_py()})
            for line, field, rank, score in zip(lines, paths, ranks, scores, strict=True)
        )
        with _finding_the_row(path, each, _listed):
            codes = _coded(ids, task), _coded(tags, label), _coded(paths, file)
            rows.add_hits(lines, *codes, _trec_numbers(scores, "score"), _trec_numbers(ranks, "rank"))
    return rows


def _coded(fields: pa.Array, code: Callable[[str], int]) -> NDArray[np.int32]:
    distinct, places = encoded(pa.chunked_array([fields]))
    return np.fromiter(map(code, distinct), np.int32)[places]


def _trec_numbers(fields: pa.Array, key: str) -> NDArray[np.float64]:
    with suppress(pa.ArrowInvalid):  # such as a decimal comma
        if not np.isnan(numbers := to_numpy(fields.cast(pa.float64()))).any():
            return numbers
    return _numbers(fields.to_pylist(), key)


def _table_rows(path: Path) -> Iterator[_Numbered]:
    for line, row in read_rows(path, (ID_KEYS, LIST_KEYS + FUNCTION_LIST_KEYS + HIT_KEYS), stop):
        if not isinstance(row, dict):
            raise InputError(f"{path}:{line}: a ranking must be a JSON object; write one object a line")
        has_only_lists = row and all(isinstance(files, (list, dict)) for files in row.values())
        if has_only_lists and snake_keys(row).keys().isdisjoint(ID_KEYS + LIST_KEYS):
            yield from ((line, {"id": task_id, "files": files}) for task_id, files in row.items())
        else:
            yield line, row


def _batches(rows: Iterable[_Numbered]) -> Iterator[list[_Numbered]]:
    """Batches of rows that have the same columns and fill the same ones, and so are read alike."""
    batch: list[_Numbered] = []
    shape = None
    try:
        for line, row in rows:
            own = [*row], [cell if cell is None or cell in ("", []) else 0 for cell in row.values()]
            if batch and (own != shape or len(batch) == _BATCH_ROWS):
                yield batch
                batch = []
            shape = own
            batch.append((line, row))
    except InputError:
        yield from filter(None, [batch])  # a fault on an earlier line is the one to report
        raise
    yield from filter(None, [batch])


def _add_batch(path: Path, batch: Sequence[_Numbered], rows: RunRows, read: set[str | None]) -> None:
    """Add a batch to `rows`, and the columns that it uses to `read`."""
    first = snake_keys(batch[0][1])
    # Beside a path with a rank, a list of files is the task's gold.
    is_hit = bool(first_key(first, HIT_KEYS)) and (first.keys().isdisjoint(LIST_KEYS) or "rank" in first)
    used = (HIT_KEYS, *_order_keys(first)) if is_hit else (LIST_KEYS, _ABSTAIN_KEYS, ("confidence",))
    read.add(_function_key(first) if is_hit else _function_list_key(first))
    read.update(first_key(first, names) for names in (ID_KEYS, *used))
    each = ((line, snake_keys(row)) for line, row in batch)
    if is_hit:
        with _finding_the_row(path, each, lambda row: (_task_id(first_of(row, ID_KEYS)), _listed(row))):
            _add_hits(batch, first, rows)
        return
    for line, row in each:
        with _at(path, line):
            task_id, answer = _task_id(first_of(row, ID_KEYS)), _whole_answer(row)
        rows.add_answer(
            line, task_id, tuple(_label(key, row[key]) for key in row if key in _LABEL_KEYS), answer
        )
        read.add("error" if answer.error else None)


def _add_hits(batch: Sequence[_Numbered], first: dict[str, Any], rows: RunRows) -> None:
    """Add a batch of rows with one hit each, by column. `first` is its first row, in snake_case."""
    lines, cells = zip(*batch, strict=True)
    columns = snake_keys(dict(zip(cells[0], zip(*map(dict.values, cells), strict=True), strict=True)))

    def column(key: str | None) -> Sequence[Any]:
        return columns[key] if key else [None] * len(lines)

    score_key, rank_key = (first_key(first, names) for names in _order_keys(first))
    scores = _numbers(column(score_key), score_key)
    if score_key in _DISTANCE_KEYS:
        scores = np.where(scores == 0, scores, -scores)
    files = map(_named_path, column(first_key(first, HIT_KEYS)), column(_function_key(first)))
    parts = [map(_label, repeat(key), columns[key]) for key in columns if key in _LABEL_KEYS]
    labels: Iterable[Label] = zip(*parts, strict=True) if parts else [()] * len(lines)
    rows.add_hits(
        lines,
        [rows.tasks[_task_id(cell)] for cell in column(first_key(first, ID_KEYS))],
        [rows.labels[label] for label in labels],
        [rows.files[file] for file in files],
        scores,
        _numbers(column(rank_key), rank_key),
    )


def _task_id(cell: Any) -> str:
    if type(task_id := as_id(cell)) not in (str, int):
        raise InputError(f"the row has no task id; give it as one of {', '.join(ID_KEYS[:6])}")
    return str(task_id).strip()


def _label(key: str, cell: Any) -> tuple[str, str | None]:
    return key, None if cell in (None, "") else str(cell).strip()


def _function_list_key(row: dict[str, Any]) -> str | None:
    """The column with a ranking of functions. A tool's name may come first, as in `tool_found_entities`."""
    return next(
        (key for key in row if f"_{key}".endswith(tuple(f"_{own}" for own in FUNCTION_LIST_KEYS))), None
    )


def _function_key(row: dict[str, Any]) -> str | None:
    # With lines beside it, a `name` is the function's, as in goldtrace's own table, and not a system's.
    return first_key(row, _FUNCTION_KEYS + ("name",) * ("start_line" in row))


def _whole_answer(row: dict[str, Any]) -> RunAnswer:
    confidence = _number(row, first_key(row, ("confidence",)))
    if as_flag(first_of(row, _ABSTAIN_KEYS), "abstain"):
        return RunAnswer(abstain=True, confidence=confidence)
    if row.get("error") and not first_of(row, LIST_KEYS):
        return RunAnswer(error=" ".join(str(row["error"]).split())[:_MAX_ERROR_CHARS])
    functions = _hits(row[key]) if (key := _function_list_key(row)) else []
    if row.keys().isdisjoint(LIST_KEYS) and key:
        return RunAnswer(Hits.of(functions), False, confidence)
    if row.keys().isdisjoint(LIST_KEYS):
        raise InputError(f"the row has no ranked files; give them as one of {', '.join(LIST_KEYS)}")
    key = first_key(row, LIST_KEYS)
    hits = _hits(row[key] if key else [])
    for other in LIST_KEYS[LIST_KEYS.index("files") + 1 :] if key == "files" else ():
        # `files` is also what a task file calls its gold.
        if as_number(row.get(other)) is None and first_key(row, (other,)) and _differ(hits, row[other]):
            raise InputError(f"'files' and '{other}' list different files; call the ranking 'ranked_files'")
    return RunAnswer(Hits.of(hits), False, confidence, functions=Hits.of(functions) if functions else None)


def _differ(hits: Sequence[ListedFile], files: Any) -> bool:
    try:
        return list(Counter(hit.path for hit in hits)) != list(Counter(hit.path for hit in _hits(files)))
    except InputError:
        return False


def _hits(files: Any) -> list[ListedFile]:
    if not isinstance(files, dict):
        return [_listed(snake_keys(e)) if isinstance(e, dict) else _bare(e) for e in as_list(files)]
    hits = [_bare(path, score) for path, score in files.items()]
    if len({hit.score is None for hit in hits}) > 1:
        raise InputError(MIXED_HITS)
    return sorted(hits, key=lambda hit: -(hit.score or 0))


def _order_keys(row: dict[str, Any]) -> tuple[Sequence[str], Sequence[str]]:
    """The names of a hit's score and of its rank. Beside a score, a position may be one in the file."""
    scores = _SCORE_KEYS + _DISTANCE_KEYS
    return scores, ("rank", "position") if row.keys().isdisjoint(scores) else ("rank",)


def _bare(entry: Any, score: Any = None) -> ListedFile:
    path, function = _path(entry)
    return ListedFile(path, None if score in (None, "") else _as_number(score, "score"), None, function)


def _listed(row: dict[str, Any]) -> ListedFile:
    path, function = _named_path(first_of(row, HIT_KEYS), row[key] if (key := _function_key(row)) else None)
    score_key, rank_key = (first_key(row, names) for names in _order_keys(row))
    score = _number(row, score_key)
    score = -score if score and score_key in _DISTANCE_KEYS else score
    return ListedFile(path, score, _number(row, rank_key), function)


def _named_path(cell: Any, function: Any) -> tuple[str, str]:
    """`_path`, given the row's cell for a function too."""
    entry = _path(cell)
    return entry if entry[1] or function is None else (entry[0], dotted(str(function)))


def _path(cell: Any) -> tuple[str, str]:
    """A listed file, and the function that the entry names, if any."""
    if not isinstance(cell, str) or not cell.strip():
        raise InputError("a ranked file is not a path; use strings, or objects with 'path'")
    return _split(cell)


@lru_cache(_CACHED_PATHS)
def _split(entry: str) -> tuple[str, str]:
    path, function = split_function(tidy_path(entry))
    return sys.intern(path), function


def _numbers(cells: Sequence[Any], key: str | None) -> NDArray[np.float64]:
    """The column called `key` as numbers, or NaN if there is no such column."""
    if key is None:
        return np.full(len(cells), math.nan)
    with suppress(TypeError, ValueError, OverflowError):
        if not np.isnan(numbers := np.fromiter(map(float, cells), float, len(cells))).any():
            return numbers
    return np.array([_as_number(cell, key) for cell in cells])


def _number(row: dict[str, Any], key: str | None) -> float | None:
    return None if key is None else _as_number(row[key], key)


def _as_number(cell: Any, key: str) -> float:
    if (number := as_number(cell)) is None:
        raise InputError(f"'{key}' is {cell!r:.40}, not a number; write it as in 0.5")
    return number
