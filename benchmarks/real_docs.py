"""The sheets of benchmarks/questions, each with the docs that it asks about."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml
from aws_questions import TUNING_GUIDES, pages_and_rows

from goldtrace.answering.documents.folders import PAGES, TABLE_SUFFIXES, read_corpus
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.suites import checked_questions, read_suite_file
from goldtrace.answering.question_tasks import question_row
from goldtrace.errors import stop
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.parquet import Row
from goldtrace.io.text import decode
from goldtrace.report.wording import as_csv
from goldtrace.workflow.plan.loading import make_config
from goldtrace.workflow.plan.sources import find_sources

SHEETS = Path(__file__).parent / "questions"


class QuestionSet(NamedTuple):
    name: str
    library: Library
    questions: list[Row]


def question_set(name: str, folder: Path, *files: Path) -> QuestionSet:
    corpus = read_corpus(folder)
    found = (one for file in files for one in checked_questions(read_suite_file(file), corpus, stop))
    return QuestionSet(name, Library(corpus), [question_row(one, name) for one in found])


def question_sets(part: str, source: str) -> Iterator[QuestionSet]:
    """`part` is a section of corpora.yaml, and `source` says where repositories are, as `--source` does."""
    for name, (repo, docs) in yaml.safe_load((SHEETS / "corpora.yaml").read_bytes())[part].items():
        (found,) = find_sources(make_config({"repos": [repo], "source": source}, "corpora.yaml"))
        with tempfile.TemporaryDirectory() as scratch, Repository(found.folder) as repository:
            folder, sheets = Path(scratch, "docs"), [SHEETS / part / f"{name}.csv"]
            if name == "aws":  # it comes with questions of its own
                pages, rows = pages_and_rows(repository, str(found.head))
                sheets.append(Path(scratch, "theirs.csv"))
                sheets[-1].write_text(as_csv([row for guide, row in rows if guide in TUNING_GUIDES]), "utf-8")
            else:
                pages = {
                    path.removeprefix(f"{docs}/"): decode(repository.read(entry.blob) or b"")
                    for path, entry in list_tree(repository, str(found.head)).items()
                    if path.startswith(f"{docs}/") and entry.is_file and path.endswith(PAGES + TABLE_SUFFIXES)
                }
            for path, text in pages.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(text, "utf-8")
            yield question_set(name, folder, *sheets)
