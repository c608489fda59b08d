"""`goldtrace publish`: a finished run's numbers, for those who may not see its code."""

import argparse
from pathlib import Path

from goldtrace.cli.finished import read_finished
from goldtrace.errors import InputError
from goldtrace.report.publish import PublishOptions, contents, earlier_files, write_published
from goldtrace.report.results import results_in
from goldtrace.report.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Write a finished run's tables, figures and a page with numbers alone: "
        "no query, path, commit message, symbol, snippet, log text or task id."
    )
    add = parser.add_argument
    add("folder", nargs="?", default="results", metavar="DIR", help="the run's folder (default: results)")
    add("--to", required=True, metavar="FOLDER", help="where to write; an earlier publish there is replaced")
    add("--anonymous", action="store_true", help="number repositories, corpora and tags; drop revisions")
    add("--no-timings", action="store_true", help="leave out times, so that a rerun gives the same bytes")
    add("--no-page", action="store_true", help="leave out index.html")
    add("--full", action="store_true", help="give every metric on every stratum, not only the chief ones")


def execute(arguments: argparse.Namespace) -> int:
    out, target = Path(arguments.folder).expanduser(), Path(arguments.to).expanduser()
    earlier_files(target)  # refuses a wrong target before any work is done
    options = PublishOptions(
        not arguments.no_timings, arguments.anonymous, not arguments.no_page, arguments.full
    )
    try:
        files, facts = contents(results_in(out, read_finished(out).provenance), out / "figures", options)
    except FileNotFoundError as error:
        raise InputError(f"{error.filename}: is missing; repeat the command that wrote {out}") from None
    write_published(target, files, facts)
    print(f"Wrote {counted(len(files) + 1, 'file')} to {arguments.to}")
    return 0
