"""Suites of questions: read from YAML or from a sheet, and checked against their corpus."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from goldtrace.answering.documents import sheets
from goldtrace.answering.documents.evidence import Evidence, document_named, evidence_of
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
    evidence: Sequence[Evidence] = ()
    forbidden: Sequence[str] = ()
    """Documents that must not be cited."""
    tags: Sequence[str] = ()
    budget: int = DEFAULT_BUDGET
    group: str | None = None
    """Shared by paraphrases."""


class SuiteFile(NamedTuple):
    path: Path
    corpus: str
    """As written: a built-in corpus, or a folder relative to the file. A sheet names none."""
    split: str
    entries: list[Lined]
    """Each has an `id` and a `suite`."""
    notes: Sequence[str] = ()

    @property
    def is_sheet(self) -> bool:
        return not self.corpus


def is_suite_file(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml", ".json", *sheets.SUFFIXES))


def read_suite_file(path: Path) -> SuiteFile:
    if path.suffix.lower() in sheets.SUFFIXES or (
        path.suffix.lower() == ".json" and read_text(path).lstrip()[:1] == "["
    ):
        entries, notes = sheets.read_sheet(path)
        return SuiteFile(path, "", "test", _named(entries, path, None), notes)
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
    if (split := data.get("split") or "test") not in ("dev", "test"):
        raise InputError(f"{path}:{data.lines['split']}: the split is {split!r}; write dev or test")
    return SuiteFile(path, data["corpus"], split, _named(entries, path, data.get("suite")))


def _named(entries: list[Lined], path: Path, suite: str | None) -> list[Lined]:
    for number, entry in enumerate(entries, start=1):
        entry["id"] = str(entry.get("id") or f"{path.stem}-{number}")
        entry["suite"] = str(entry.get("suite") or suite or path.stem)
    return entries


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
            question = _question(entry, by_path, file.is_sheet)
            if question.id in seen:
                raise InputError(f"the id '{question.id}' is used twice; change one")
            seen.add(question.id)
            yield question
        except InputError as error:
            on_error(InputError(f"{file.path}:{entry.line}: {error}"))


def require_short(question: str) -> None:
    if len(question) > MAX_QUESTION_CHARS:
        raise InputError(f"the question is over {MAX_QUESTION_CHARS:,} characters; shorten it")


def _question(entry: Lined, by_path: Mapping[str, list[Passage]], is_from_sheet: bool) -> Question:
    if unknown := [key for key in entry if key not in _KEYS]:
        raise InputError(f"unknown key '{unknown[0]}'; {nearest(unknown[0], _KEYS)}")
    text = {key: _text(entry.get(key), key) for key in ("id", "question", "answer", "group", "budget")}
    lists = {
        key: [_text(item, key) for item in as_list(entry.get(key))]
        for key in ("required", "superseded", "forbidden", "tags")
    }
    evidence = list(
        {
            found.id: found for found in (evidence_of(e, by_path) for e in as_list(entry.get("evidence")))
        }.values()
    )
    budget = text["budget"] or str(DEFAULT_BUDGET)
    if not text["question"]:
        raise InputError("'question' is missing; add it")
    require_short(text["question"])
    if not (budget.isascii() and budget.isdigit() and 0 < int(budget) < 10**6):
        raise InputError(f"the budget is '{budget}'; give a whole number of 1 or more")
    passages = [passage for one in evidence for passage in one.passages]
    lists["forbidden"] = [document_named(path, by_path) for path in lists["forbidden"]]
    for path in lists["forbidden"]:
        if any(passage.path == path for passage in passages):
            raise InputError(f"{path} is both evidence and forbidden; choose one")
    if as_flag(entry.get("abstain"), "abstain"):
        if text["answer"] or evidence or lists["required"]:
            raise InputError("a question with `abstain` has no answer or evidence; remove one or the other")
    elif not is_from_sheet:  # whose answers are in their writers' own words
        _require_grounded(text["answer"], lists["required"], lists["superseded"], passages)
    elif not tokens(text["answer"]):
        raise InputError("it has no answer; give one, or write `unanswerable` if the documents have none")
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


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str | None):
        raise InputError(f"'{key}' is not text; put it in quotes")
    return (value or "").strip()
