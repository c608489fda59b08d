"""The questions that a plan asks of one corpus, and the tables that make tasks of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from goldtrace.answering.documents.records import Corpus
from goldtrace.answering.documents.suites import Question, checked_questions, read_suite_file
from goldtrace.answering.tables import ASKED, QUESTIONS
from goldtrace.errors import stop
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows
from goldtrace.tasks.candidate import QUESTION

_TASK_DEFAULTS = {
    "kind": QUESTION,
    "origin": "suite",
    "language": "markdown",
    "body": "",
    "diff": "",
    "given": (),
    "leak_path": False,
    "truncated": False,
}


@dataclass(frozen=True)
class SuiteChoice:
    """The suites to ask of one suite file."""

    file: Path
    digest: str
    names: Sequence[str]


@dataclass(frozen=True)
class CorpusSpec:
    name: str
    folder: Path
    revision: str
    """A hash of its files."""
    synthetic: bool
    suites: Sequence[SuiteChoice]


def planned_questions(spec: CorpusSpec, corpus: Corpus) -> Iterator[tuple[Question, str]]:
    """Each planned question with its split. `spec` is that of the corpus's job."""
    for chosen in spec.suites:
        file = read_suite_file(chosen.file)
        for question in checked_questions(file, corpus, stop):
            if question.suite in chosen.names:
                yield question, file.split


def question_tables(spec: CorpusSpec, corpus: Corpus) -> dict[str, pa.Table]:
    """The tables of a corpus's questions. An answerer gets only `asked`."""
    questions = list(planned_questions(spec, corpus))
    rows = [
        question_row(question, spec.name) | {"split": split, "base_commit": spec.revision}
        for question, split in questions
    ]
    groups: dict[tuple[str, ...], str] = {}
    # A question that comes again under another id is no further observation. Declared groups lead.
    for (question, _), row in sorted(
        zip(questions, rows, strict=True), key=lambda pair: not pair[0][0].group
    ):
        first = groups.setdefault(
            (*re.findall(r"\w+", row["query"].casefold()), *row["evidence"]), row["group_id"]
        )
        row["group_id"] = row["group_id"] if question.group else first
    gold = (
        passages[0]._asdict()
        | {
            "task_id": question.id,
            "end_line": passages[-1].end_line,
            "definition": passages[0].heading or None,
        }
        for question, _ in questions
        for (passages,) in question.evidence
    )
    return {
        "tasks": from_rows(rows, schemas.TASKS),
        "gold": from_rows(gold, schemas.GOLD),
        "questions": from_rows(rows, QUESTIONS),
        "asked": from_rows(rows, ASKED),
    }


def question_row(question: Question, corpus: str) -> Row:
    return {
        **vars(question),
        **_TASK_DEFAULTS,
        "task_id": question.id,
        "group_id": f"{corpus}:{question.group or question.id}",
        "corpus": corpus,
        "repo": corpus,
        "query": question.question,
        "title": question.question,
        "tags": sorted({*question.tags, f"suite:{question.suite}"}),
        "evidence": [one.id for one in question.evidence],
    }
