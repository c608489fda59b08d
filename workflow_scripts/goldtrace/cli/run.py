"""`goldtrace run`: make a plan of the config and the options, and hand it to the Snakefile."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from goldtrace.cli.options import add_pipeline_arguments, configured
from goldtrace.cli.scheduler import Scheduler
from goldtrace.report.terminal import closing_words
from goldtrace.workflow.folder import COMMON_RESULTS, check_outputs
from goldtrace.workflow.kept_runs import kept_runs, what_moved
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.loading import names_in
from goldtrace.workflow.preflight import Preflight


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Mine tasks, run the arms and write a report. With no REPO, it runs on a bundled sample."
    )
    add = parser.add_argument
    add("--arms", metavar="A,B", help="the arms to run; see `goldtrace list`")
    add("--baseline", metavar="A", help="the arm to compare the others with (default: bm25)")
    add(
        "--suite",
        action="append",
        metavar="NAME",
        help="questions on documents: a suite, its file, or a sheet; repeatable",
    )
    add("--corpus", metavar="DIR", help="the documents that a sheet of questions asks about")
    add("--one-snapshot", action="store_true", help="ask all of a repository's tasks on one earlier commit")
    add("--split", choices=("dev", "test", "all"), help="the split to run (default: all)")
    add_pipeline_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    config, origin = configured(arguments)
    chosen = None if arguments.arms is None else names_in(arguments.arms)
    return run_config(config, origin, chosen, arguments)


def run_config(
    config: Config, origin: str, chosen: Sequence[str] | None, arguments: argparse.Namespace
) -> int:
    scheduler = Scheduler(arguments)
    check_outputs(Path(config.out).expanduser().resolve(), COMMON_RESULTS)  # planning may clone
    plan = make_plan(config, origin, chosen)
    if arguments.dry_run:
        return scheduler.dry_run(plan)
    kept_before = kept_runs(plan.out)
    # Under conda an arm runs in the jobs' environment, of which this process can tell nothing.
    check = None if arguments.sdm else Preflight(plan, arguments.config)
    if status := scheduler.run(plan, check):
        return status
    print(closing_words(plan.out, what_moved(plan.out, kept_before)))
    return 0
