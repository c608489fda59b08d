"""Read task files in whichever layout each row has."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.git.patches import Hunk
from goldtrace.io.rows import is_parquet, read_rows, snake_keys, unread_cells, unread_note, warn
from goldtrace.io.text_files import read_text
from goldtrace.tasks.candidate import NO_GOLD, Candidate
from goldtrace.tasks.formats import trec
from goldtrace.tasks.formats.arb import arb_candidate
from goldtrace.tasks.formats.judgments import add_judgment
from goldtrace.tasks.formats.named_functions import with_named_functions
from goldtrace.tasks.formats.plain_tasks import (
    FILE_KEYS,
    ID_KEYS,
    OWN_ID_KEYS,
    QUERY_KEYS,
    UNSTATED,
    may_be_commit,
    plain_row,
)
from goldtrace.tasks.formats.swebench import SWEBENCH_KEYS, swebench_candidate

ARB, SWEBENCH, PLAIN, QRELS = "Agent Retrieval Bench", "SWE-bench", "plain", "qrels"

_CSV_COLUMNS = ((*QUERY_KEYS, "query_id", "qid", "instance_id"), (*FILE_KEYS, "patch"))
_IN_A_FOLDER = ("benchmark/*/samples.jsonl", "*/samples.jsonl", "samples.jsonl")
_FIELD_NAMES = dict.fromkeys(("title", "body", "diff", "source_query"), "query")
_FIELD_NAMES |= {"repo": "repository", "base_commit": "base commit", "change": "fix commit"}


class Sample(NamedTuple):
    file: Path
    line: int
    candidate: Candidate
    layout: str
    hunks: Mapping[str, Sequence[Hunk]] = {}
    """By gold file, where the row came with a patch."""
    judged: Mapping[str, bool] = {}
    """In a plain table, whether each listed file is gold."""
    unread: Mapping[str, Any] = {}
    """The row's cells that were not used, by header."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class Checked(NamedTuple):
    samples: list[Sample]
    errors: list[InputError]
    notes: list[str]
    """What was passed over."""


def read_samples(files: Iterable[Path], to_run: bool = True) -> list[Sample]:
    """Every task of `files`. A row repeated exactly counts once; any bad row stops the read.

    Tasks that are only scored, and not `to_run`, need no query and no commit.
    """
    samples, errors, notes = check_samples(files)
    if to_run and (bare := next((sample for sample in samples if sample.layout == QRELS), None)):
        errors.append(InputError(f"{bare.place}: has judgments but no query to run; add a 'query' column"))
    errors += unread_commits(samples) if to_run else []
    if errors:
        more = f" ({len(errors) - 1:,} more: `goldtrace validate` lists them)" if errors[1:] else ""
        raise InputError(f"{errors[0]}{more}")
    warn(*notes)
    return samples


def check_samples(files: Iterable[Path]) -> Checked:
    """The good rows of `files`, and an error for each bad row or file."""
    by_id: dict[str, Sample] = {}
    errors: list[InputError] = []
    notes: list[str] = []
    for given in files:
        for file in _files_of(given, errors):
            try:
                notes += _read(file, by_id, errors)
            except InputError as error:
                errors.append(error)
    samples = [one._replace(candidate=with_named_functions(one.candidate)) for one in by_id.values()]
    return Checked(samples, errors, notes)


def unread_commits(samples: Iterable[Sample]) -> list[InputError]:
    """An error for each column that seems to hold the commit of tasks that would otherwise run at HEAD."""
    errors: dict[tuple[Path, str], InputError] = {}
    for sample in samples:
        for header, cell in sample.unread.items() if sample.candidate.base_commit == UNSTATED else ():
            if (sample.file, header) not in errors and may_be_commit(header, cell):
                errors[sample.file, header] = InputError(
                    f"{sample.place}: the task has no base commit, but {header!r:.60} holds {cell!r:.60}; "
                    "give one commit under 'base_commit' or 'fix_commit', or remove that column"
                )
    return list(errors.values())


def _files_of(path: Path, errors: list[InputError]) -> list[Path]:
    if path.is_file():
        return [path]
    for pattern in _IN_A_FOLDER:
        if found := sorted(path.glob(pattern)):
            return found
    errors.append(
        InputError(
            f"{path}: holds no samples.jsonl; give a task file, or a folder that `goldtrace download` made"
            if path.is_dir()
            else f"{path}: no such task file; check the path"
        )
    )
    return []


def _read(file: Path, by_id: dict[str, Sample], errors: list[InputError]) -> list[str]:
    """Add the file's tasks to `by_id`, and give notes on what was passed over."""
    known, samples = len(errors), []
    numbered: list[Sample] = []
    for line, row in _rows(file, errors.append):
        try:
            samples.append(sample := _sample(file, line, row))
            if sample.layout == PLAIN and snake_keys(row).keys().isdisjoint(OWN_ID_KEYS):
                numbered.append(sample)
        except InputError as error:
            errors.append(InputError(f"{file}:{line}: {error}"))
    if not samples and len(errors) == known:
        raise InputError(f"{file}: has no tasks; write one row for each")
    _qualify_ids([sample.candidate for sample in numbered])
    for sample in samples:
        try:
            task_id = sample.candidate.task_id
            by_id[task_id] = _joined(by_id[task_id], sample) if task_id in by_id else sample
        except InputError as error:
            errors.append(InputError(f"{sample.place}: {error}"))
    errors[known:] = sorted(errors[known:], key=_line_of)
    notes = unread_note(file, (header for sample in samples for header in sample.unread))
    own = [sample.candidate for sample in by_id.values() if sample.file == file]
    if goldless := [task.task_id for task in own if not task.gold and task.kind != NO_GOLD]:
        for task_id in goldless:
            del by_id[task_id]
        if len(goldless) == len(own):
            raise InputError(f"{file}: no file is judged relevant; give gold files a grade above 0")
        notes.append(
            f"{file}: tasks left out with no relevant file: {len(goldless):,}, such as '{goldless[0]}'"
        )
    return notes


def _line_of(error: InputError) -> int:
    place = re.search(r":(\d+): ", str(error))
    return int(place[1]) if place else 0


def _rows(file: Path, on_error: Callable[[InputError], None]) -> Iterator[tuple[int, Any]]:
    if not is_parquet(file) and trec.is_qrels(text := read_text(file)):
        yield from trec.qrel_rows(file, text)
        return
    for line, row in read_rows(file, _CSV_COLUMNS, on_error):
        is_keyed = isinstance(row, dict) and snake_keys(row).keys().isdisjoint(
            ID_KEYS + QUERY_KEYS + FILE_KEYS
        )
        if is_keyed and row and all(isinstance(grades, dict) for grades in row.values()):
            for task_id, grades in row.items():
                yield line, {"id": task_id, "path": list(grades), "relevance": list(grades.values())}
        else:
            yield line, row


def _qualify_ids(tasks: Sequence[Candidate]) -> None:
    """Prefix ids with their repository's name, if two repositories have issues of the same number."""
    if len({task.task_id for task in tasks}) < len({(task.repo, task.task_id) for task in tasks}):
        for task in tasks:
            name = f"{task.repo}#{task.task_id}"
            task.task_id, task.group_id = name, name if task.group_id == task.task_id else task.group_id


def _sample(file: Path, line: int, row: Any) -> Sample:
    if not isinstance(row, dict):
        raise InputError("a task must be a JSON object; write one object a line")
    flat = snake_keys(row)
    nested = "goldtrace_format" in row or any(isinstance(row.get(key), dict) for key in ("query", "gold"))
    patched = "patch" in flat or ("problem_statement" in flat and flat.keys().isdisjoint(FILE_KEYS))
    if patched and not nested and "query" not in flat:
        candidate, hunks = swebench_candidate(flat)
        return Sample(file, line, candidate, SWEBENCH, hunks, unread=unread_cells(row, {*SWEBENCH_KEYS}))
    if nested or flat.keys().isdisjoint(QUERY_KEYS + FILE_KEYS):
        return Sample(file, line, arb_candidate(row), ARB)
    candidate, judged, read = plain_row(flat)
    layout = PLAIN if candidate.source_query else QRELS
    return Sample(file, line, candidate, layout, judged=judged, unread=unread_cells(row, read))


def _joined(first: Sample, later: Sample) -> Sample:
    """One task from two rows with its id. A plain table may give each of a query's files a row."""
    one, other, judged = first.candidate, later.candidate, dict(first.judged)
    if first.file == later.file and first.layout == later.layout and first.layout in (PLAIN, QRELS):
        for path, is_gold in later.judged.items():
            add_judgment(judged, path, is_gold)
        gold = [path for path, is_gold in judged.items() if is_gold]
        one, other = replace(one, gold=gold), replace(other, gold=gold)
    differing = [name for name, value in vars(one).items() if vars(other)[name] != value]
    if differing or first.hunks != later.hunks:
        what = min(differing or ["patch"], key=lambda name: name not in _FIELD_NAMES)
        raise InputError(
            f"id '{one.task_id}' is already that of another task, at {first.place}, with a different "
            f"{_FIELD_NAMES.get(what, repr(what))}; make the rows agree, or give each task its own id"
        )
    return first._replace(candidate=one, judged=judged)
