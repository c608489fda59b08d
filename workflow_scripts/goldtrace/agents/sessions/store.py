"""Write the folder of episodes."""

import json
from pathlib import Path

from goldtrace.agents.sessions.stage import Sessions
from goldtrace.io import schemas
from goldtrace.io.atomic import write_text
from goldtrace.io.manifest import Manifest
from goldtrace.io.parquet import from_rows, write_table
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.tasks import episodes


def check_store(folder: Path) -> None:
    _manifest(folder).check(episodes.FILES)


def write_store(folder: Path, sessions: Sessions) -> None:
    tasks = sorted(sessions.tasks, key=lambda task: task["id"])
    traces = sessions.recorder.tables([task["id"] for task in tasks])
    rejects = from_rows(sorted(sessions.rejects, key=lambda row: row["change"]), schemas.REJECTS)
    tables = {episodes.REJECTS: rejects, episodes.STEPS: traces.steps, episodes.RUNS: traces.runs}
    check_store(folder)
    with _manifest(folder).recording(episodes.FILES):
        for name, table in tables.items():
            write_table(folder / name, table, table.schema)
        overview = {"format_version": FORMAT_VERSION} | sessions.overview()
        write_text(folder / episodes.OVERVIEW, json.dumps(overview, indent=1) + "\n")
        write_text(folder / episodes.TASKS, "".join(json.dumps(task) + "\n" for task in tasks))


def _manifest(folder: Path) -> Manifest:
    return Manifest(folder, "sessions")
