"""The part of `goldtrace validate` that checks corpora and suites of questions."""

import sys
from collections import Counter
from pathlib import Path

from goldtrace.documents.catalog import corpus_folder, shipped_corpora
from goldtrace.documents.folders import PAGES, read_corpus
from goldtrace.documents.records import Corpus
from goldtrace.documents.suites import checked_questions, read_suite_file
from goldtrace.errors import InputError
from goldtrace.report.wording import counted
from goldtrace.text.printing import printable


def is_about_documents(name: str) -> bool:
    """A folder with JSON lines or Parquet in it is a downloaded benchmark, whatever else it holds."""
    path = Path(name).expanduser()
    if not path.is_dir():
        return path.suffix.lower() in (".yaml", ".yml") or (name in shipped_corpora() and not path.exists())
    suffixes = {file.suffix.lower() for file in path.rglob("*")}
    return not suffixes.isdisjoint(PAGES) and suffixes.isdisjoint((".jsonl", ".parquet"))


def check_documents(name: str) -> int:
    """Print what a suite file or a corpus holds, and each of its problems. Returns their number."""
    path, errors = Path(name).expanduser(), list[InputError]()
    file = read_suite_file(path) if path.suffix.lower() in (".yaml", ".yml") and not path.is_dir() else None
    folder = corpus_folder(file.corpus, path.parent) if file else corpus_folder(name, Path())
    corpus = read_corpus(folder)
    suites = (
        Counter(one.suite for one in checked_questions(file, corpus, errors.append)) if file else Counter()
    )
    problems = [*(f"{folder}/{problem}" for problem in corpus.problems), *errors]
    for problem in problems:
        print(problem, file=sys.stderr)
    good = f"{counted(suites.total(), 'good question')} on " if file else ""
    print(f"{name}: {good}{corpus_size(corpus)}; {counted(len(problems), 'problem')}.")
    for suite, count in suites.items():
        print(f"{count:>8,} in the suite {printable(suite)}")
    return len(problems)


def corpus_size(corpus: Corpus) -> str:
    tables = sum(document.is_table for document in corpus.documents)
    return ", ".join(
        (
            counted(len(corpus.documents) - tables, "page"),
            counted(tables, "table"),
            counted(sum(len(passage.text.split()) for passage in corpus.passages), "word"),
            counted(len(corpus.entities), "entity", "entities"),
        )
    )
