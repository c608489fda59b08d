"""`goldtrace audit`: write a run's tasks as a sheet to mark keep or drop."""

import argparse
import os
from pathlib import Path

from goldtrace.cli.finished import on_code, read_finished
from goldtrace.errors import InputError
from goldtrace.io.atomic import write_text
from goldtrace.tasks.audit import audit_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Write a run's tasks as a CSV. Mark rows keep or drop in its verdict column, then give it to "
        "`goldtrace freeze --audit` or `goldtrace run --audit`. It shows no arm's results."
    )
    parser.add_argument(
        "folder", nargs="?", default="results", metavar="DIR", help="a run (default: results)"
    )
    parser.add_argument(
        "--to", default="audit.csv", metavar="FILE", help="the sheet to write (default: audit.csv)"
    )


def execute(arguments: argparse.Namespace) -> int:
    run, target = read_finished(Path(arguments.folder)), Path(arguments.to)
    run = run._replace(tasks=on_code(run.tasks, Path(arguments.folder)))
    if os.path.lexists(target):
        raise InputError(f"{target}: already exists and may hold verdicts; choose another --to")
    write_text(target, audit_csv(run.tasks, run.gold))
    print(f"Wrote {len(run.tasks):,} tasks to {target}. Mark them keep or drop, then pass it with --audit.")
    return 0
