"""The rows of a run file, in any layout, held by column and gathered into each system's answers.

A row is one hit or a task's whole answer. What repeats, such as a path, is stored once and given a code.
"""

from array import array
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goldtrace.errors import InputError
from goldtrace.io.arrow import Positions, positions_by_code
from goldtrace.io.rows import warn
from goldtrace.tasks.formats.run_answers import (
    MIXED_HITS,
    Answers,
    Hits,
    RunAnswer,
    best_first,
    is_against_its_ranks,
    score_trends,
)

SYSTEM_KEYS = ("arm", "system", "system_name", "run_name", "run_tag")
# These may as well say where one hit of a single ranking came from.
LOOSE_SYSTEM_KEYS = (
    *("retriever", "ranker", "model", "model_name", "model_name_or_path", "method", "engine", "tool"),
    *("agent", "algorithm", "approach", "variant", "config", "experiment", "name", "version", "run"),
    *("run_id", "tag"),
)

Label = tuple[tuple[str, str | None], ...]
"""A row's cells that may name its system, each after its column's name. An empty one is None."""

_Key = TypeVar("_Key", bound=Hashable)
_WHOLE = -1  # in place of a file's code


class Codes(dict[_Key, int]):
    """Numbers each key as it is first looked up."""

    def __missing__(self, key: _Key) -> int:
        self[key] = code = len(self)
        return code


class RunRows:
    """Rows as they are read. `tasks`, `labels` and `files` give the codes that `add_hits` takes."""

    def __init__(self) -> None:
        self.tasks, self.labels = Codes[str](), Codes[Label]()
        self.files = Codes[tuple[str, str]]()
        """By path and function."""
        self.columns: list[array[Any]] = [array(kind) for kind in "iiiidd"]
        """Line, task, label, file, score and rank."""
        self.wholes: dict[int, RunAnswer] = {}
        """By position, the rows that hold all of a task's answer."""

    def add_hits(self, *columns: ArrayLike) -> None:
        for column, values in zip(self.columns, columns, strict=True):
            column.frombytes(np.asarray(values, column.typecode).tobytes())

    def add_answer(self, line: int, task_id: str, label: Label, answer: RunAnswer) -> None:
        self.wholes[len(self.columns[0])] = answer
        cells = (line, self.tasks[task_id], self.labels[label], _WHOLE, np.nan, np.nan)
        for column, cell in zip(self.columns, cells, strict=True):
            column.append(cell)


class RunTable:
    """All the rows of a file."""

    def __init__(self, path: Path, rows: RunRows) -> None:
        if not rows.tasks:
            raise InputError(f"{path}: has no rankings; write a row for each task, with its id and files")
        self._path, self._wholes = path, rows.wholes
        self._line, self._task, self._label, self._file, self._score, self._rank = map(
            np.asarray, rows.columns
        )
        self._task_ids, self._labels = list(rows.tasks), list(map(dict, rows.labels))
        self._paths, self._functions = np.array(list(rows.files), object).reshape(-1, 2).T

    def system_keys(self) -> list[str]:
        """The columns that say whose ranking a row is."""
        present = {key for label in self._labels for key in label}
        keys = [key for key in SYSTEM_KEYS if key in present][:1]
        for key in [key for key in SYSTEM_KEYS + LOOSE_SYSTEM_KEYS if key in present and key not in keys]:
            (_, old), (names, new) = self._names(keys), self._names([*keys, key])
            before, after = _distinct(self._task, old), _distinct(self._task, new)
            # A system answers most tasks, while the name of a method in the code turns up in few.
            answers_most = 2 * after > len(self._task_ids) * len(names)
            if after > before and answers_most and not self._is_one_ranking(old):
                keys.append(key)
        return keys

    def runs(self, system_keys: Sequence[str]) -> dict[str | None, Answers]:
        names, codes = self._names(system_keys)
        return {names[code]: self._answers(rows) for code, rows in positions_by_code(codes).items()}

    def _names(self, keys: Sequence[str]) -> tuple[list[str | None], NDArray[np.int32]]:
        """The systems' names by these columns, and each row's position among them."""
        names = Codes[str | None]()
        parts = ((part for part in map(label.get, keys) if part is not None) for label in self._labels)
        codes = np.array([names[normalize("NFC", "-".join(own)) or None] for own in parts], np.int32)
        return list(names), codes[self._label]

    def _is_one_ranking(self, systems: NDArray[np.int32]) -> bool:
        """Whether the hits have ranks, and none comes twice for a task and system."""
        hits = np.flatnonzero(self._file != _WHOLE)
        if not len(hits) or np.isnan(self._rank[hits[0]]):
            return False
        ranks = np.unique(self._rank[hits], return_inverse=True)[1]
        return _distinct(self._task[hits], systems[hits], ranks) == len(hits)

    def _answers(self, rows: Positions) -> Answers:
        """Gather one run's rows into answers. Its scores are distances if they rise with its ranks."""
        by_task = {
            self._task_ids[task]: rows[own] for task, own in positions_by_code(self._task[rows]).items()
        }
        if conflicts := [found for task in by_task.items() if (found := self._first_conflict(*task))]:
            row, message = min(conflicts)
            raise InputError(f"{self._path}:{self._line[row]}: {message}")
        answers: Answers = {}
        trends: dict[int, str] = {}
        unsorted = 0
        for task_id, own in by_task.items():
            answers[task_id] = answer = self._answer(own)
            try:
                if own[0] not in self._wholes or is_against_its_ranks(answer.hits):
                    answer.hits = best_first(answer.hits, task_id, trends)
                else:
                    unsorted += len(score_trends(answer.hits)) > 1
            except InputError as error:
                raise InputError(f"{self._path}:{self._line[own[0]]}: task '{task_id}': {error}") from None
        if 1 in trends:
            warn(f"{self._path}: scores rise with the ranks, so they were taken for distances")
        if unsorted:
            warn(
                f"{self._path}: lists that are not in the order of their scores, and were read as listed: "
                f"{unsorted:,}"
            )
        return answers

    def _answer(self, rows: Positions) -> RunAnswer:
        """What a task's rows say: the first, if it is a whole answer, and else their hits as written."""
        if rows[0] in self._wholes:
            return self._wholes[rows[0]]
        rows = rows[self._file[rows] != _WHOLE]
        files = self._file[rows]
        return RunAnswer(
            Hits(self._paths[files], self._score[rows], self._rank[rows], self._functions[files])
        )

    def _first_conflict(self, task_id: str, rows: Positions) -> tuple[int, str] | None:
        """The first of a task's rows that does not go with those before it, and why."""
        are_hits, lack_scores, lack_ranks = (
            self._file[rows] != _WHOLE,
            np.isnan(self._score[rows]),
            np.isnan(self._rank[rows]),
        )
        alike = are_hits & (lack_scores == lack_scores[0]) & (lack_ranks == lack_ranks[0]) & are_hits[0]
        for place in np.flatnonzero(~alike[1:]) + 1:
            if are_hits[0] and are_hits[place]:
                return rows[place], MIXED_HITS
            if self._answer(rows[:place]) != self._answer(rows[place : place + 1]):
                return rows[place], (
                    f"task '{task_id}' already has another ranking; keep one of them, "
                    "or say whose each is in a column called 'system'"
                )
        return None


def _distinct(*columns: NDArray[Any]) -> int:
    """How many different rows these columns hold."""
    order = np.lexsort(columns)
    changes = np.any([np.diff(column[order]) != 0 for column in columns], axis=0)
    return 1 + int(changes.sum())
