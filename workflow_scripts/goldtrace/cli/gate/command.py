"""`goldtrace gate`: compare an arm of your own with an earlier version of itself, and fail if it is worse."""

import argparse
import json
import math
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from goldtrace.cli.gate.comment import as_markdown, as_text
from goldtrace.cli.gate.decision import EXIT_FAILED, judge
from goldtrace.cli.gate.versions import build_working_copy, with_base
from goldtrace.cli.options import add_pipeline_arguments, configured
from goldtrace.cli.scheduler import Scheduler
from goldtrace.errors import InputError
from goldtrace.io.manifest import Manifest
from goldtrace.workflow.folder import COMMON_RESULTS, check_outputs
from goldtrace.workflow.plan.build import make_plan

_MARGIN = 0.01
_LATENCY_TASKS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Compare an arm of your own with its version at a git revision. Exits 1 if it is significantly "
        "worse by more than the margin, on all tasks or on one kind of task, 2 if either version failed or "
        "was not ready, and else 0."
    )
    add = parser.add_argument
    add("--arm", required=True, metavar="A", help="an arm of the config that runs your own code")
    add("--base", required=True, metavar="REV", help="a revision of the repository that holds that code")
    add(
        "--margin",
        type=float,
        default=_MARGIN,
        metavar="X",
        help=f"the loss to tolerate, in the primary metric's units (default: {_MARGIN})",
    )
    add(
        "--latency-tasks",
        type=int,
        default=_LATENCY_TASKS,
        metavar="N",
        help=f"how many tasks to time afresh; 0 for none (default: {_LATENCY_TASKS})",
    )
    add("--markdown", metavar="FILE", help="write the result there, as a comment for a pull request")
    add("--json", action="store_true", help="print the result as JSON, and progress to standard error")
    add("--one-snapshot", action="store_true", help="ask all of a repository's tasks on one earlier commit")
    add("--split", choices=("dev", "test", "all"), help="the split to run (default: all)")
    add_pipeline_arguments(parser, default_out="results/gate")


def execute(arguments: argparse.Namespace) -> int:
    for option in ("margin", "latency_tasks"):
        if not 0 <= (value := getattr(arguments, option)) < math.inf:
            raise InputError(f"--{option.replace('_', '-')} is {value}; give 0 or more")
    config, origin = configured(arguments)
    if not arguments.out:
        config = replace(config, out=str(Path(config.out) / "gate"))
    check_outputs(out := Path(config.out).expanduser().resolve(), COMMON_RESULTS)
    comment = Path(arguments.markdown or "").expanduser()
    comments = Manifest(comment.parent, "gate", "--markdown")
    if arguments.markdown:
        if comment.resolve() in (out / name for name in (*COMMON_RESULTS, "report.html")):
            raise InputError(f"{comment}: is one of the gate's results; choose another --markdown")
        comments.check([comment.name])
    config, versions = with_base(config, origin, arguments.arm, arguments.base)
    scheduler = Scheduler(arguments)
    arms = [versions.base_arm, versions.arm]
    if arguments.dry_run:
        return scheduler.dry_run(make_plan(config, origin, arms)) and EXIT_FAILED
    with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
        # Before the plan, which fingerprints what the build makes.
        build_working_copy(config, origin, versions.arm)
        plan = make_plan(config, origin, arms)
        if scheduler.run(plan):
            return EXIT_FAILED
        decision = judge(plan, versions, arguments.margin, arguments.latency_tasks)
    if arguments.markdown:
        comments.write({comment.name: as_markdown(decision)})
    report = plan.out / "report.html"
    if arguments.json:
        print(json.dumps(decision.as_json() | {"report": str(report)}, indent=1))
    else:
        print(f"\n{as_text(decision)}\n\nReport: {report}")
    return decision.exit_status
