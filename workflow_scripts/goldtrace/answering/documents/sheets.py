"""Sheets of questions, as people keep them in CSV or JSON lines, and the pages that they name."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from goldtrace.answering.documents.folders import PAGES, TABLE_SUFFIXES
from goldtrace.errors import InputError, stop
from goldtrace.io import rows
from goldtrace.io.yaml_reader import Lined

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")
ID_KEYS = ("id", "question_id", "task_id", "qid")
QUESTION_KEYS = ("question", "query", "user_input", "input", "prompt", "questions", "q")
PAGE_KEYS = (
    *("page", "pages", "path", "paths", "source", "sources", "document", "documents", "doc", "file", "url"),
    *("urls", "link", "document_true", "expected_source", "source_url", "source_page", "citations"),
)

_ANSWER_KEYS = (
    *("answer", "expected_answer", "reference_answer", "gold_answer", "correct_answer", "ideal_answer"),
    *("answer_true", "ground_truth", "reference", "expected", "expected_output", "ideal", "answers", "a"),
)
_COLUMNS = {
    "id": ID_KEYS,
    "question": QUESTION_KEYS,
    "answer": _ANSWER_KEYS,
    "page": PAGE_KEYS,
    "section": ("section", "heading"),
    "quote": ("quote", "quotation", "excerpt", "passage"),
    "evidence": ("evidence",),
    "abstain": ("abstain", "unanswerable", "is_impossible"),
    "answerable": ("answerable", "is_answerable"),
    "tags": ("tags", "tag", "category", "topic"),
    **{key: (key,) for key in ("required", "superseded", "forbidden", "group", "budget")},
}
_NO_ANSWER = re.compile(
    r"\W*(?:n/a|unanswerable|no answer|abstain|not (?:answerable|covered|in the docs))\W*", re.I
)
_ENDINGS = (*PAGES, *TABLE_SUFFIXES, ".html", ".htm")


def read_sheet(path: Path) -> tuple[list[Lined], list[str]]:
    """A sheet's rows as the entries of a suite, and a note on the columns that were not read."""
    entries, unread = [], list[str]()
    for line, row in rows.read_rows(path, (QUESTION_KEYS, _ANSWER_KEYS), stop):
        try:
            if not isinstance(row, dict):
                raise InputError("a question must be a JSON object; write one object a line")
            cells = rows.snake_keys(row)
            keys = {name: rows.first_key(cells, names) for name, names in _COLUMNS.items()}
            entries.append(_entry({name: cells[key] for name, key in keys.items() if key}))
        except InputError as error:
            raise InputError(f"{path}:{line}: {error}") from None
        entries[-1].line = line
        unread += rows.unread_cells(row, set(keys.values()))
    if not entries:
        raise InputError(f"{path}: has no questions; write a row for each, with its `question` and `answer`")
    return entries, rows.unread_note(path, unread)


def _entry(cells: Mapping[str, Any]) -> Lined:
    entry = Lined(
        {key: _text(cells[key]) for key in ("id", "question", "answer", "group", "budget") if key in cells}
    )
    for key in ("tags", "required", "superseded", "forbidden"):
        entry[key] = list(map(_text, rows.as_list(cells.get(key))))
    is_unanswerable = not rows.as_flag(cells.get("answerable", True), "answerable")
    if _NO_ANSWER.fullmatch(entry.get("answer", "")):
        del entry["answer"]
        is_unanswerable = True
    if is_unanswerable or rows.as_flag(cells.get("abstain"), "abstain"):
        return Lined(entry | {"abstain": "true"})
    pages = [{"path": _text(page)} for page in rows.as_list(cells.get("page"))] or [{}]
    within = {key: _text(cells[key]) for key in ("section", "quote") if key in cells}
    if within and len(pages) > 1:
        raise InputError("a section or quotation goes with one page; name only that")
    entry["evidence"] = [place for page in pages if (place := page | within)]
    if isinstance(other := cells.get("evidence"), list | dict):
        entry["evidence"] += [
            one if isinstance(one, dict) else _place(_text(one)) for one in rows.as_list(other)
        ]
    elif other:
        place = _place(_text(other))
        entry["evidence"] = [(pages[0] | within) | place] if "quote" in place else [*entry["evidence"], place]
    return entry


def _place(text: str) -> dict[str, str]:
    """Evidence that does not say whether it is a page or a quotation."""
    return {"path" if " " not in text or text.partition("#")[0].lower().endswith(_ENDINGS) else "quote": text}


def _text(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        return _text(value[0])
    if isinstance(value, dict | list):
        raise InputError(f"{value!r:.60} is not text; give one text")
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(rows.as_id(value)).strip()


def pages_named(written: str, paths: Collection[str]) -> list[str]:
    """The documents that best fit a path or a URL, which may lack folders and the extension, or add some."""
    if (path := rows.tidy_path(written)) in paths:
        return [path]
    parts = _parts(unquote(urlsplit(path).path) if "://" in path else path)
    fits = {
        one: (len(set(own) & set(parts)), own == parts[-len(own) :])
        for one in paths
        if parts and parts[-1] in one.lower() and (own := _parts(one))[-1:] == parts[-1:]
        # Folders that contradict each other make another page of the same name.
        if set(parts) <= set(own) or set(own) <= set(parts) or own[-2:] == parts[-2:]
    }
    return [one for one, fit in fits.items() if fit == max(fits.values())]


def _parts(path: str) -> tuple[str, ...]:
    pure = PurePosixPath(path.lower().strip("/"))
    parts = (pure.with_suffix("") if pure.suffix in _ENDINGS else pure).parts
    return parts[:-1] if len(parts) > 1 and parts[-1] in ("index", "readme", "_index") else parts
