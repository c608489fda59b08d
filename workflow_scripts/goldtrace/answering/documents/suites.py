"""Suites of questions: read from YAML, and checked against their corpus."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from goldtrace.answering.documents.records import Corpus, Passage
from goldtrace.answering.documents.wording import states, tokens
from goldtrace.errors import InputError, nearest
from goldtrace.index.words import STOPWORDS
from goldtrace.io.rows import as_flag
from goldtrace.io.text_files import read_text
from goldtrace.io.version import require_readable
from goldtrace.io.yaml_reader import Lined, YamlError, as_list, load_lined

MAX_QUESTION_CHARS = 10_000
DEFAULT_BUDGET = 12

_FILE_KEYS = ("corpus", "suite", "split", "questions", "format_version")
_KEYS = (
    *("id", "suite", "question", "answer", "required", "superseded", "evidence"),
    *("forbidden", "abstain", "tags", "budget", "group"),
)
_SHARE_IN_EVIDENCE = 0.8  # of the answer's words; the rest may join its parts


@dataclass(frozen=True)
class Question:
    id: str
    suite: str
    question: str
    answer: str = ""
    """Empty if the right answer is to abstain."""
    required: Sequence[str] = ()
    """Numbers and names without which an answer is wrong."""
    superseded: Sequence[str] = ()
    """Those with which it is wrong."""
    evidence: Sequence[Passage] = ()
    forbidden: Sequence[str] = ()
    """Documents that must not be cited."""
    tags: Sequence[str] = ()
    budget: int = DEFAULT_BUDGET
    group: str | None = None
    """Shared by paraphrases."""


class SuiteFile(NamedTuple):
    path: Path
    corpus: str
    """As written: a built-in corpus, or a folder relative to the file."""
    split: str
    entries: list[Lined]
    """Each has an `id` and a `suite`."""


def read_suite_file(path: Path) -> SuiteFile:
    try:
        data = load_lined(read_text(path))
    except YamlError as error:
        raise InputError(f"{path}:{error.line}: {error}") from None
    if not isinstance(data, Lined) or not isinstance(data.get("corpus"), str) or not data.get("questions"):
        raise InputError(f"{path}: is no suite; give it a `corpus` and a list of `questions`")
    if unknown := [key for key in data if key not in _FILE_KEYS]:
        raise InputError(
            f"{path}:{data.lines[unknown[0]]}: unknown key '{unknown[0]}'; {nearest(unknown[0], _FILE_KEYS)}"
        )
    require_readable(int(v) if (v := str(data.get("format_version"))).isdigit() else 0, path)
    entries = as_list(data["questions"])
    if not all(isinstance(entry, Lined) for entry in entries):
        raise InputError(
            f"{path}:{data.lines['questions']}: write each question as `- question: ...` with its keys"
        )
    for number, entry in enumerate(entries, start=1):
        entry["id"] = str(entry.get("id") or f"{path.stem}-{number}")
        entry["suite"] = str(entry.get("suite") or data.get("suite") or path.stem)
    if (split := data.get("split") or "test") not in ("dev", "test"):
        raise InputError(f"{path}:{data.lines['split']}: the split is {split!r}; write dev or test")
    return SuiteFile(path, data["corpus"], split, entries)


def checked_questions(
    file: SuiteFile, corpus: Corpus, on_error: Callable[[InputError], None]
) -> Iterator[Question]:
    """The valid questions of a suite. A bad one goes to `on_error`, and checking goes on if that returns."""
    by_path: dict[str, list[Passage]] = {document.path: [] for document in corpus.documents}
    for passage in corpus.passages:
        by_path[passage.path].append(passage)
    seen = set()
    for entry in file.entries:
        try:
            question = _question(entry, by_path)
            if question.id in seen:
                raise InputError(f"the id '{question.id}' is used twice; change one")
            seen.add(question.id)
            yield question
        except InputError as error:
            on_error(InputError(f"{file.path}:{entry.line}: {error}"))


def require_short(question: str) -> None:
    if len(question) > MAX_QUESTION_CHARS:
        raise InputError(f"the question is over {MAX_QUESTION_CHARS:,} characters; shorten it")


def _question(entry: Lined, by_path: Mapping[str, list[Passage]]) -> Question:
    if unknown := [key for key in entry if key not in _KEYS]:
        raise InputError(f"unknown key '{unknown[0]}'; {nearest(unknown[0], _KEYS)}")
    text = {key: _text(entry.get(key), key) for key in ("id", "question", "answer", "group", "budget")}
    lists = {
        key: [_text(item, key) for item in as_list(entry.get(key))]
        for key in ("required", "superseded", "forbidden", "tags")
    }
    evidence = list(
        {found.id: found for found in (_passage(e, by_path) for e in as_list(entry.get("evidence")))}.values()
    )
    budget = text["budget"] or str(DEFAULT_BUDGET)
    if not text["question"]:
        raise InputError("'question' is missing; add it")
    require_short(text["question"])
    if not (budget.isascii() and budget.isdigit() and 0 < int(budget) < 10**6):
        raise InputError(f"the budget is '{budget}'; give a whole number of 1 or more")
    for path in lists["forbidden"]:
        _require_document(path, by_path)
        if any(passage.path == path for passage in evidence):
            raise InputError(f"{path} is both evidence and forbidden; choose one")
    if as_flag(entry.get("abstain"), "abstain"):
        if text["answer"] or evidence or lists["required"]:
            raise InputError("a question with `abstain` has no answer or evidence; remove one or the other")
    else:
        _require_grounded(text["answer"], lists["required"], lists["superseded"], evidence)
    return Question(
        text["id"],
        entry["suite"],
        text["question"],
        text["answer"],
        evidence=evidence,
        budget=int(budget),
        group=text["group"] or None,
        **lists,
    )


def _require_grounded(
    answer: str, required: list[str], superseded: list[str], evidence: list[Passage]
) -> None:
    if not tokens(answer) or not evidence:
        raise InputError("it needs an `answer` and its `evidence`, or `abstain: true`; add them")
    cited = "\n".join(f"{passage.heading}\n{passage.text}" for passage in evidence)
    for phrase in required:
        if not states(answer, phrase) or not states(cited, phrase):
            raise InputError(
                f"'{phrase}' is required, but is not in both the answer and its evidence; correct it"
            )
    if stale := [phrase for phrase in superseded if states(answer, phrase)]:
        raise InputError(f"the answer holds '{stale[0]}', which is listed as superseded; remove one")
    own, held = [t for t in tokens(answer) if t not in STOPWORDS] or tokens(answer), set(tokens(cited))
    absent = [token for token in own if token not in held]
    if len(absent) > (1 - _SHARE_IN_EVIDENCE) * len(own) + 1e-9 or any(
        token[0].isdigit() for token in absent
    ):
        raise InputError(
            f"the answer does not stand in its evidence, which lacks: {' '.join(absent)}; use its words"
        )


def _passage(given: Any, by_path: Mapping[str, list[Passage]]) -> Passage:
    is_row = isinstance(given, dict) and isinstance(given.get("row"), dict)
    if not isinstance(given, dict) or set(given) != {"path", "row" if is_row else "quote"}:
        raise InputError("write evidence as {path: ..., quote: ...} or {path: ..., row: {column: cell}}")
    _require_document(path := _text(given["path"], "path"), by_path)
    if is_row:
        wanted = {tokens(column): tokens(_text(cell, "row")) for column, cell in given["row"].items()}
        rows = (
            (one, {tokens(name): tokens(cell) for name, cell in one.row.items()}) for one in by_path[path]
        )
        found = [one for one, row in rows if one.cells and wanted.items() <= row.items()]
    else:
        found = [one for one in by_path[path] if states(one.text, _text(given["quote"], "quote"))]
    if len(found) != 1:
        what = f"the row {dict(given['row'])}" if is_row else f"the quote '{given['quote']:.50}'"
        advice = "make it more specific" if found else "copy it from one paragraph or row"
        raise InputError(f"{what} is in {path} {len(found)} times; {advice}")
    return found[0]


def _require_document(path: str, by_path: Mapping[str, object]) -> None:
    if path not in by_path:
        raise InputError(f"the corpus has no document '{path}'; {nearest(path, by_path):.200}")


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str | None):
        raise InputError(f"'{key}' is not text; put it in quotes")
    return (value or "").strip()
