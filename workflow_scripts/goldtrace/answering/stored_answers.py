"""A file of an assistant's answers, each under its question's id or text."""

from pathlib import Path
from typing import Any

from goldtrace.answering.documents.sheets import ID_KEYS, QUESTION_KEYS
from goldtrace.answering.documents.wording import tokens
from goldtrace.answering.replies import ANSWER_KEYS
from goldtrace.errors import InputError, stop
from goldtrace.io.parquet import Row
from goldtrace.io.rows import as_id, first_of, read_rows, snake_keys


class StoredAnswers:
    def __init__(self, path: Path) -> None:
        self._rows: dict[Any, Row] = {}
        for line, row in read_rows(path, ((*QUESTION_KEYS, *ID_KEYS), ANSWER_KEYS), stop):
            cells = snake_keys(row) if isinstance(row, dict) else {}
            name, question = first_of(cells, ID_KEYS), first_of(cells, QUESTION_KEYS)
            if name is None and question is None:
                raise InputError(f"{path}:{line}: names no question; give its `id` or its `question`")
            # With both, the text must fit too: an id that is only a row's number moves when rows are added.
            key = (None if name is None else str(as_id(name)).strip(), question and tokens(str(question)))
            if self._rows.setdefault(key, cells) != cells:
                raise InputError(f"{path}:{line}: answers a question a second time; keep one answer")
        if not self._rows:
            raise InputError(f"{path}: has no answers; write a row for each question")
        self._by_text = {text: row for (_, text), row in self._rows.items() if text}

    def to(self, task_id: str, question: str) -> Row | None:
        text = tokens(question)
        return self._rows.get((task_id, text)) or self._by_text.get(text) or self._rows.get((task_id, None))
