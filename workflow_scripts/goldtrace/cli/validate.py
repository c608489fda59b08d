"""`goldtrace validate`: every bad row of some task files, or all that is wrong with a corpus or suite."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from goldtrace.cli.validate_documents import check_documents, is_about_documents
from goldtrace.errors import EXIT_BAD_INPUT
from goldtrace.formats.plain_tasks import UNSTATED
from goldtrace.formats.rows import warn
from goldtrace.formats.task_files import QRELS, check_samples, unread_commits
from goldtrace.report.wording import counted
from goldtrace.validate.labels import joined_groups


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Check task files, corpora or suites, and report every problem with its line. "
        "No repository is opened: `goldtrace run` checks commits, gold files and patches."
    )
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="a task file, a downloaded folder, a corpus or a suite"
    )
    parser.add_argument("--tasks", action="append", metavar="FILE", help="the same, spelt as for `run`")
    parser.set_defaults(usage_error=parser.error)


def execute(arguments: argparse.Namespace) -> int:
    names = [*arguments.files, *(arguments.tasks or ())]
    if not names:
        arguments.usage_error("name a task file to check")
    documents = [name for name in arguments.files if is_about_documents(name)]
    problems = sum(map(check_documents, documents))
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
