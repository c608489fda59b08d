"""Read the rankings that another tool made: TREC, or rows of JSON, CSV or Parquet."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from goldtrace.errors import InputError, stop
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
from goldtrace.io.text_files import read_text
from goldtrace.tasks.formats import trec
from goldtrace.tasks.formats.named_functions import dotted, split_function
from goldtrace.tasks.formats.plain_tasks import ID_KEYS

LIST_KEYS = (
    *("ranked_files", "top_files", "found_files", "predicted_files", "retrieved_files", "files"),
    *("ranking", "paths", "predictions", "results", "hits"),
)
FUNCTION_LIST_KEYS = ("ranked_functions", "found_functions", "predicted_functions", "found_entities")
_FUNCTION_KEYS = ("function", "definition", "qualified_name")
_SCORE_KEYS = ("score", "similarity", "similarity_score", "relevance_score", "rerank_score")
_DISTANCE_KEYS = ("distance", "dist", "cosine_distance", "l2_distance")
_ABSTAIN_KEYS = ("abstain", "abstained")
_SYSTEM_KEYS = ("arm", "system", "system_name", "run_name", "run_tag")
# These may as well say where one hit of a single ranking came from.
_LOOSE_SYSTEM_KEYS = (
    *(
        "retriever",
        "ranker",
        "model",
        "model_name",
        "model_name_or_path",
        "method",
        "engine",
        "tool",
        "agent",
    ),
    *("algorithm", "approach", "variant", "config", "experiment", "name", "version", "run", "run_id", "tag"),
)
_MAX_ERROR_CHARS = 200
_MIXED_HITS = "only some of the task's files have a score or a rank; give all of them one"


class ListedFile(NamedTuple):
    path: str
    score: float | None = None
    rank: float | None = None
    function: str = ""


@dataclass
class RunAnswer:
    """What a run says about one task."""

    hits: list[ListedFile] = field(default_factory=list)
    """Best first. A file may come twice."""
    abstain: bool = False
    confidence: float | None = None
    error: str | None = None
    """Why the tool has no ranking, where the row says."""
    functions: list[ListedFile] = field(default_factory=list)
    """A ranking of functions that the row has beside its files."""

    @property
    def named(self) -> list[ListedFile]:
        """The functions that it names, best first."""
        return [hit for hit in self.functions or self.hits if hit.function]


Answers = dict[str, RunAnswer]


class _Row(NamedTuple):
    line: int
    task_id: str
    cells: dict[str, Any]
    answer: RunAnswer
    is_hit: bool
    """It holds one file of a ranking, and not all of it."""


def read_run(path: Path) -> dict[str | None, Answers]:
    """Read a run file: the answers by task for each run's name, or for None if the file gives no name."""
    if not is_parquet(path) and not is_json(text := read_text(path)) and trec.is_run(text):
        return _runs(path, _parsed(path, trec.run_rows(path, text), _trec_row), ["arm"])
    headers: dict[str, Any] = {}
    read: set[str | None] = {"role"}  # goldtrace's own rankings have it, and scoring works it out again

    def table_row(line: int, raw: dict[str, Any]) -> _Row:
        row = _row(line, snake_keys(raw), read)
        headers.update(unread_cells(raw, read))
        return row

    rows = _parsed(path, _table_rows(path), table_row)
    runs = _runs(path, rows, system_keys := _system_keys(rows))
    warn(*unread_note(path, unread_cells(headers, read | {*system_keys})))
    return runs


def read_one_run(path: Path, name: str | None) -> Answers:
    """The run called `name`, or the file's only one."""
    runs = read_run(path)
    if name is None and len(runs) == 1:
        return next(iter(runs.values()))
    if name not in runs:
        names = ", ".join(sorted(filter(None, runs))) or "none with a name"
        raise InputError(f"{path}: holds these runs: {names}; pick one with the arm's `run`")
    return runs[name]


def _parsed(
    path: Path, raw_rows: Iterable[tuple[int, dict[str, Any]]], parse: Callable[[int, dict[str, Any]], _Row]
) -> list[_Row]:
    rows = []
    for line, raw in raw_rows:
        try:
            rows.append(parse(line, raw))
        except InputError as error:
            raise InputError(f"{path}:{line}: {error}") from None
    if not rows:
        raise InputError(f"{path}: has no rankings; write a row for each task, with its id and files")
    return rows


def _runs(path: Path, rows: Sequence[_Row], system_keys: Sequence[str]) -> dict[str | None, Answers]:
    by_name: dict[str | None, list[_Row]] = {}
    for row in rows:
        by_name.setdefault(_name(row, system_keys), []).append(row)
    return {name: _answers(path, own) for name, own in by_name.items()}


def _trec_row(line: int, cells: dict[str, Any]) -> _Row:
    # TREC's columns are fixed, so a long run is spared the search for each under its other names.
    path, function = _path(cells["path"])
    hit = ListedFile(path, _number(cells, "score"), _number(cells, "rank"), function)
    return _Row(line, cells["id"].strip(), cells, RunAnswer([hit]), True)


def _table_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, row in read_rows(path, (ID_KEYS, LIST_KEYS + FUNCTION_LIST_KEYS + HIT_KEYS), stop):
        if not isinstance(row, dict):
            raise InputError(f"{path}:{line}: a ranking must be a JSON object; write one object a line")
        is_keyed = snake_keys(row).keys().isdisjoint(ID_KEYS + LIST_KEYS)
        if is_keyed and row and all(isinstance(files, list | dict) for files in row.values()):
            yield from ((line, {"id": task_id, "files": files}) for task_id, files in row.items())
        else:
            yield line, row


def _row(line: int, cells: dict[str, Any], read: set[str | None]) -> _Row:
    """Parse a row of a table, and add the columns that it uses to `read`."""
    task_id = as_id(first_of(cells, ID_KEYS))
    if type(task_id) not in (str, int):
        raise InputError(f"the row has no task id; give it as one of {', '.join(ID_KEYS[:6])}")
    # Beside a path with a rank, a list of files is the task's gold.
    is_hit = bool(first_key(cells, HIT_KEYS)) and (cells.keys().isdisjoint(LIST_KEYS) or "rank" in cells)
    answer = RunAnswer([_listed(cells)]) if is_hit else _whole_answer(cells)
    used = (HIT_KEYS, *_order_keys(cells)) if is_hit else (LIST_KEYS, _ABSTAIN_KEYS, ("confidence",))
    read.add(_function_key(cells) if is_hit else _function_list_key(cells))
    read.add("error" if answer.error else None)
    read.update(first_key(cells, names) for names in (ID_KEYS, *used))
    return _Row(line, str(task_id).strip(), cells, answer, is_hit)


def _name(row: _Row, keys: Sequence[str]) -> str | None:
    parts = [str(row.cells[key]).strip() for key in keys if row.cells.get(key) not in (None, "")]
    return normalize("NFC", "-".join(parts)) or None


def _system_keys(rows: Sequence[_Row]) -> list[str]:
    """The columns that say whose ranking a row is."""
    present = {key for row in rows for key in row.cells}
    keys = [key for key in _SYSTEM_KEYS if key in present][:1]
    tasks = len({row.task_id for row in rows})
    for key in [key for key in _SYSTEM_KEYS + _LOOSE_SYSTEM_KEYS if key in present and key not in keys]:
        before, after = ({(row.task_id, _name(row, own)) for row in rows} for own in (keys, [*keys, key]))
        places = [(row.task_id, _name(row, keys), row.answer.hits[0].rank) for row in rows if row.is_hit]
        is_one_ranking = places and len(set(places)) == len(places) and places[0][2] is not None
        # A system answers most tasks, while the name of a method in the code turns up in few.
        answers_most = 2 * len(after) > tasks * len({name for _, name in after})
        if len(after) > len(before) and answers_most and not is_one_ranking:
            keys.append(key)
    return keys


def _answers(path: Path, rows: Sequence[_Row]) -> Answers:
    """Gather one run's rows into answers. Its scores are distances if they rise with its ranks."""
    answers: Answers = {}
    first_rows: dict[str, _Row] = {}
    for row in rows:
        first = first_rows.setdefault(row.task_id, row)
        if first is row:
            answers[row.task_id] = RunAnswer() if row.is_hit else row.answer
        answer = answers[row.task_id]
        if first.is_hit and row.is_hit:
            answer.hits += row.answer.hits
            if _has_score_and_rank(answer.hits[0]) != _has_score_and_rank(answer.hits[-1]):
                raise InputError(f"{path}:{row.line}: {_MIXED_HITS}")
        elif answer != row.answer:
            raise InputError(
                f"{path}:{row.line}: task '{row.task_id}' already has another ranking; keep one of them, "
                "or say whose each is in a column called 'system'"
            )
    trends: dict[int, str] = {}
    unsorted = 0
    for task_id, answer in answers.items():
        try:
            ranks = [hit.rank or 0 for hit in answer.hits]
            if first_rows[task_id].is_hit or (
                ranks != sorted(ranks) and all(_has_score_and_rank(h)[1] for h in answer.hits)
            ):
                answer.hits = _best_first(answer.hits, task_id, trends)
            else:
                unsorted += len(_trends(answer.hits)) > 1
        except InputError as error:
            raise InputError(f"{path}:{first_rows[task_id].line}: task '{task_id}': {error}") from None
    if 1 in trends:
        warn(f"{path}: scores rise with the ranks, so they were taken for distances")
    if unsorted:
        warn(
            f"{path}: lists that are not in the order of their scores, and were read as listed: {unsorted:,}"
        )
    return answers


def _best_first(hits: Sequence[ListedFile], task_id: str, trends: dict[int, str]) -> list[ListedFile]:
    """Sort hits by rank, then by score, then as written.

    `trends` records a task in which scores fell along the ranks, and one in which they rose.
    """
    hits = sorted(dict.fromkeys(hits), key=lambda hit: (hit.rank or 0, -(hit.score or 0)))
    has_scores, has_ranks = _has_score_and_rank(hits[0])
    if not has_ranks or (has_scores and hits[0].rank == hits[-1].rank):
        return hits
    for one, other in pairwise(hits):
        if one.rank == other.rank and one.path != other.path and (not has_scores or one.score != other.score):
            raise InputError(
                f"{one.path} and {other.path} both have rank {one.rank:g}; give each its own, or if they "
                "are of two systems, say whose each is in a column called 'system'"
            )
    own = _trends(hits)
    for trend in own:
        trends.setdefault(trend, task_id)
    if len(trends) > 1:
        where = "" if len(own) > 1 else f" here and the other way in task '{trends[-own.pop()]}'"
        how = f"run one way{where}" if where else "both rise and fall"
        raise InputError(f"ranks contradict scores, which {how} along them; remove the one that is wrong")
    return hits


def _trends(hits: Sequence[ListedFile]) -> set[int]:
    """The directions that the scores take along `hits`: 1 if they ever rise, and -1 if they ever fall."""
    scores = [hit.score for hit in hits if hit.score is not None]
    return {1 if later > first else -1 for first, later in pairwise(scores) if later != first}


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
        return RunAnswer([], True, confidence)
    if row.get("error") and not first_of(row, LIST_KEYS):
        return RunAnswer(error=" ".join(str(row["error"]).split())[:_MAX_ERROR_CHARS])
    functions = _hits(row[key]) if (key := _function_list_key(row)) else []
    if row.keys().isdisjoint(LIST_KEYS) and key:
        return RunAnswer(functions, False, confidence)
    if row.keys().isdisjoint(LIST_KEYS):
        raise InputError(f"the row has no ranked files; give them as one of {', '.join(LIST_KEYS)}")
    key = first_key(row, LIST_KEYS)
    hits = _hits(row[key] if key else [])
    for other in LIST_KEYS[LIST_KEYS.index("files") + 1 :] if key == "files" else ():
        # `files` is also what a task file calls its gold.
        if as_number(row.get(other)) is None and first_key(row, (other,)) and _differ(hits, row[other]):
            raise InputError(f"'files' and '{other}' list different files; call the ranking 'ranked_files'")
    return RunAnswer(hits, False, confidence, functions=functions)


def _differ(hits: Sequence[ListedFile], files: Any) -> bool:
    try:
        return list(Counter(hit.path for hit in hits)) != list(Counter(hit.path for hit in _hits(files)))
    except InputError:
        return False


def _hits(files: Any) -> list[ListedFile]:
    if not isinstance(files, dict):
        return [_listed(snake_keys(e) if isinstance(e, dict) else {"path": e}) for e in as_list(files)]
    hits = [_listed({"path": path, "score": score}) for path, score in files.items()]
    if len(set(map(_has_score_and_rank, hits))) > 1:
        raise InputError(_MIXED_HITS)
    return sorted(hits, key=lambda hit: -(hit.score or 0))


def _order_keys(row: dict[str, Any]) -> tuple[Sequence[str], Sequence[str]]:
    """The names of a hit's score and of its rank. Beside a score, a position may be one in the file."""
    scores = _SCORE_KEYS + _DISTANCE_KEYS
    return scores, ("rank", "position") if row.keys().isdisjoint(scores) else ("rank",)


def _listed(row: dict[str, Any]) -> ListedFile:
    path, function = _path(first_of(row, HIT_KEYS))
    if not function and (key := _function_key(row)):
        function = dotted(str(row[key]))
    score_key, rank_key = (first_key(row, names) for names in _order_keys(row))
    score = _number(row, score_key)
    score = -score if score and score_key in _DISTANCE_KEYS else score
    return ListedFile(path, score, _number(row, rank_key), function)


def _path(cell: Any) -> tuple[str, str]:
    """A listed file, and the function that the entry names, if any."""
    if not isinstance(cell, str) or not cell.strip():
        raise InputError("a ranked file is not a path; use strings, or objects with 'path'")
    return split_function(tidy_path(cell))


def _number(row: dict[str, Any], key: str | None) -> float | None:
    if key is None:
        return None
    if (number := as_number(row[key])) is None:
        raise InputError(f"'{key}' is {row[key]!r:.40}, not a number; write it as in 0.5")
    return number


def _has_score_and_rank(hit: ListedFile) -> tuple[bool, bool]:
    return hit.score is not None, hit.rank is not None
