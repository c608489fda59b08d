"""Run one arm on one repository."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from goldtrace.arms.catalog import load_arm
from goldtrace.arms.faults import NOT_READY
from goldtrace.arms.harness import Harness, Site
from goldtrace.arms.history import History
from goldtrace.arms.protocol import Context, Ranker
from goldtrace.arms.runner import ArmTables, RunningArm
from goldtrace.arms.settings import RunSettings
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.io import schemas
from goldtrace.io.arrow import empty_table
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import from_rows, read_table
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.partial_answers import Answered

Equip = Callable[[Context, Matrices], object]

_OF_SITE = ("builds", "build_id", "loaded", "python_path")


@contextmanager
def harnessed(
    spec: Mapping[str, Any],
    index_folder: Path,
    history_folder: Path | None,
    stored: Mapping[str, pa.Table] | None = None,
) -> Iterator[Harness]:
    history = History(history_folder) if spec["history"] and history_folder else None
    location = Path(spec["location"])
    site = Site(spec["repo"], location, index_folder.absolute())
    with Repository(location) as repository:
        yield Harness(Matrices(Index(index_folder, repository)), stored or {}, history, site)


def started(spec: Mapping[str, Any], harness: Harness, equip: Equip | None = None) -> RunningArm:
    """`equip` makes a richer context of the harness."""

    if harness.site:
        harness.site = harness.site._replace(**{key: spec[key] for key in _OF_SITE if key in spec})

    def build(context: Context) -> Ranker:
        given = equip(context, harness.matrices) if equip else context
        ranker: Ranker = load_arm(spec["ranker"]).build(spec["settings"], given)
        return ranker

    return RunningArm(build, harness, RunSettings(**spec["run"]))


@contextmanager
def opened(
    spec: Mapping[str, Any],
    index_folder: Path,
    history_folder: Path | None,
    stored: Mapping[str, pa.Table] | None = None,
    equip: Equip | None = None,
) -> Iterator[RunningArm]:
    """The arm of a `run_arm` spec."""
    with (
        harnessed(spec, index_folder, history_folder, stored) as harness,
        started(spec, harness, equip) as arm,
    ):
        yield arm


def run(job: Job, equip: Equip | None = None, spent_ms: float = 0, requests: pa.Table | None = None) -> None:
    """`spent_ms` is what preparing for `equip` has taken. `requests` are all of the job's by default."""
    spec, requests = job.spec, job.read("requests") if requests is None else requests
    fused = zip(spec["settings"].get("of", []), job.inputs["fused"], strict=True)
    stored = {arm: read_table(Path(path)) for arm, path in fused}
    history = job.source("history").parent if spec["history"] else None
    answered = Answered(job)
    if job.inputs.get("served") and (causes := job.read("served")["reason"].to_pylist()):
        result = _withheld(spec["arm"], requests, causes[0])
    else:
        with opened(spec, job.source("index").parent, history, stored, equip) as running:
            result = answered.joined(running.ask_all(spec["arm"], answered.rest(requests)), requests)
    answered.keep(result)
    job.write({"rankings": result.rankings, "outcomes": result.outcomes})
    write_notes(job, result.notes, spent_ms + result.prepare_ms)


def write_notes(job: Job, counts: Mapping[tuple[str, str], int], prepare_ms: float) -> None:
    repo = job.spec["repo"]
    timing = {"repo": repo, "arm": job.spec["arm"], "step": "prepare", "ms": prepare_ms}
    notes = (
        {"repo": repo, "event": event, "reason": reason, "count": count}
        for (event, reason), count in sorted(counts.items())
        if count
    )
    job.write({"notes": from_rows(notes, schemas.NOTES), "timings": from_rows([timing], schemas.TIMINGS)})


def _withheld(arm: str, requests: pa.Table, cause: str) -> ArmTables:
    status = "not_run" if cause.startswith(NOT_READY) else "failed"
    outcome = {"arm": arm, "status": status, "error": cause, "unknown": 0}
    rows = (outcome | {"task_id": task_id} for task_id in requests["task_id"].to_pylist())
    return ArmTables(empty_table(schemas.RANKINGS), from_rows(rows, schemas.OUTCOMES), 0, {})
