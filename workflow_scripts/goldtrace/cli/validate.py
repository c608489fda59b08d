"""`goldtrace validate`: every bad row of some task files, or all that is wrong with a corpus or suite."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from goldtrace.answering.documents.catalog import corpus_folder, corpus_of_suite, shipped_corpora
from goldtrace.answering.documents.folders import PAGES, read_corpus
from goldtrace.answering.documents.records import Corpus
from goldtrace.answering.documents.suites import checked_questions, is_suite_file, read_suite_file
from goldtrace.errors import EXIT_BAD_INPUT, InputError
from goldtrace.io.rows import warn
from goldtrace.io.text import printable
from goldtrace.report.wording import counted
from goldtrace.tasks.formats.plain_tasks import UNSTATED
from goldtrace.tasks.formats.task_files import QRELS, check_samples, unread_commits
from goldtrace.tasks.validate.labels import joined_groups
from goldtrace.workflow.plan.checking import blaming


def is_about_documents(name: str) -> bool:
    """Whether `name` is a corpus or a suite. A folder with JSON lines or Parquet in it is a benchmark."""
    path = Path(name).expanduser()
    if not path.is_dir():
        return path.suffix.lower() in (".yaml", ".yml") or (name in shipped_corpora() and not path.exists())
    suffixes = {file.suffix.lower() for file in path.rglob("*")}
    return not suffixes.isdisjoint(PAGES) and suffixes.isdisjoint((".jsonl", ".parquet"))


def check_documents(name: str, of_sheets: str | None = None) -> int:
    """Print what a suite file or a corpus holds, and each of its problems. Returns their number."""
    path, errors = Path(name).expanduser(), list[InputError]()
    file = read_suite_file(path) if is_suite_file(name) and not path.is_dir() else None
    with blaming(path):
        folder = corpus_of_suite(file, of_sheets) if file else corpus_folder(name, Path())
    warn(*file.notes if file else ())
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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Check task files, corpora or suites, and report every problem with its line. "
        "No repository is opened: `goldtrace run` checks commits, gold files and patches."
    )
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="a task file, a downloaded folder, a corpus or a suite"
    )
    parser.add_argument("--tasks", action="append", metavar="FILE", help="the same, spelt as for `run`")
    parser.add_argument(
        "--corpus", metavar="DIR", help="check each FILE as a sheet of questions on these documents"
    )


def execute(arguments: argparse.Namespace) -> int:
    names = [*arguments.files, *(arguments.tasks or ())]
    if not names:
        raise InputError("name a task file to check; see `goldtrace validate --help`")
    documents = [name for name in arguments.files if arguments.corpus or is_about_documents(name)]
    problems = sum(check_documents(name, arguments.corpus) for name in documents)
    if task_files := [name for name in names if name not in documents]:
        problems += _check_tasks(task_files)
    return EXIT_BAD_INPUT if problems else 0


def _check_tasks(names: list[str]) -> int:
    samples, errors, notes = check_samples(Path(name).expanduser() for name in names)
    errors += unread_commits(samples)
    warn(*notes)
    for error in errors:
        print(error, file=sys.stderr)
    print(f"{counted(len(samples), 'good task')}, {counted(len(errors), 'problem')}.")
    for (layout, kind), count in sorted(Counter((s.layout, s.candidate.kind) for s in samples).items()):
        print(f"{count:>8,} {kind}, in the {layout} layout")
    groups = joined_groups([sample.candidate for sample in samples])
    if repeats := len(groups) - len(set(groups.values())):
        print(f"{repeats:>8,} repeat another task, and will count as one change with it")
    runnable = [sample.candidate for sample in samples if sample.layout != QRELS]
    if bare := len(samples) - len(runnable):
        print(f"{bare:>8,} have no query, so they can be scored but not run")
    if loose := sum(UNSTATED in (task.repo, task.base_commit) for task in runnable):
        print(f"{loose:>8,} will take their repository or base commit from the run's REPO")
    return len(errors)
