"""Open the output folder of a finished run, for the commands that start from one."""

import json
from pathlib import Path
from typing import NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.parquet import Row, read_rows
from goldtrace.tasks.candidate import QUESTION
from goldtrace.workflow.folder import readable_version


class Finished(NamedTuple):
    tasks: list[Row]
    gold: list[Row]
    rejects: list[Row]
    provenance: Row


def read_finished(folder: Path) -> Finished:
    readable_version(folder)
    try:
        tasks, gold, rejects = (
            read_rows(folder / f"{name}.parquet") for name in ("tasks", "gold", "rejects")
        )
        return Finished(tasks, gold, rejects, json.loads((folder / "provenance.json").read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise unfinished(folder) from None


def unfinished(folder: Path) -> InputError:
    return InputError(f"{folder}: holds no finished run; give the folder that `goldtrace run` wrote")


def on_code(tasks: list[Row], folder: Path) -> list[Row]:
    """The tasks on code. Questions on documents have a suite file of their own to keep and share."""
    kept = [task for task in tasks if task["kind"] != QUESTION]
    if tasks and not kept:
        raise InputError(f"{folder}: has only questions on documents; this is for a run on repositories")
    return kept
