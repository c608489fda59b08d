"""`goldtrace compare`: pair two runs, arm by arm and task by task."""

import argparse
import json
from pathlib import Path

from goldtrace.cli.finished import unfinished
from goldtrace.errors import InputError
from goldtrace.workflow.folder import readable_version
from goldtrace.workflow.kept_runs import finished_runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Say what moved between two output folders, or between one folder's last two runs. It writes nothing."
    )
    parser.usage = "%(prog)s [OLD] NEW [--json]"
    add = parser.add_argument
    add("folders", nargs="+", metavar="DIR", help="an output folder, or a run that it kept in history/")
    add("--json", action="store_true", help="print JSON, with every metric and stratum")


def execute(arguments: argparse.Namespace) -> int:
    if len(arguments.folders) > 2:
        raise InputError(f"{len(arguments.folders)} folders are given; give one or two")
    runs = [_runs_in(Path(name).expanduser()) for name in arguments.folders]
    if len(runs) == 1 and len(runs[0]) == 1:
        raise InputError(
            f"{arguments.folders[0]}: has no earlier run; change something and run into it again, "
            "or give two folders"
        )
    old, new = runs[0][-2:] if len(runs) == 1 else (own[-1] for own in runs)

    from goldtrace.report.movement import as_text, compare_runs  # here, so that --help does not load pandas

    movement = compare_runs(old, new, every_metric=arguments.json)
    print(json.dumps(movement, indent=1) if arguments.json else as_text(movement))
    return 0


def _runs_in(folder: Path) -> list[Path]:
    readable_version(folder)
    if not (runs := finished_runs(folder)):
        raise unfinished(folder)
    return runs
