"""Run one ranker on one repository, or on one shard of its requests."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from goldtrace.arms.catalog import load_arm
from goldtrace.arms.faults import NOT_READY, needs_retry
from goldtrace.arms.harness import Harness, Site
from goldtrace.arms.history import History
from goldtrace.arms.protocol import Context, Ranker
from goldtrace.arms.runner import ArmTables, RunningArm, commonest, is_failure
from goldtrace.arms.settings import RunSettings
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.io import schemas
from goldtrace.io.arrow import empty_table
from goldtrace.io.atomic import write_text
from goldtrace.io.git.repository import Repository
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import from_rows, group_rows, read_table
from goldtrace.io.retry import RETRY_NAME, Retry
from goldtrace.io.ticker import Ticker
from goldtrace.workflow.jobs.job import Job, Repo, to_json

Equip = Callable[[Context, Matrices], object]
"""Turns the harness into the richer context that an arm with a model gets."""


@dataclass(frozen=True)
class ExternalProgram:
    """Where a retriever that is not goldtrace's is built, and what it loads. See `Site` for the fields."""

    builds: str
    build_id: str
    loaded: Mapping[str, str]
    python_path: str
    path_files: str
    """A hash of the .pth files, which also decide what Python imports."""
    is_gated: bool
    stated_version: str = ""
    """The first line that its `version` command prints."""

    def at(self, site: Site) -> Site:
        return site._replace(
            builds=self.builds, build_id=self.build_id, loaded=self.loaded, python_path=self.python_path
        )


@dataclass(frozen=True)
class ArmModel:
    """The embedding model or cross-encoder that an arm loads."""

    recipe: Mapping[str, Any]
    """The fields of a `Recipe`. That class would put the embedding code in every arm's fingerprint."""
    revision: str
    borrowed_code: Mapping[str, str]
    conversion: str | None = None
    space: str | None = None
    shards: int = 0


@dataclass(frozen=True)
class ArmSpec:
    """An arm on code, whichever repository it runs on."""

    name: str
    ranker: str
    settings: dict[str, Any]
    run: RunSettings
    code: str = ""
    """The fingerprint of all that it runs."""
    reads_history: bool = False
    version: str | None = None
    """What stands for its external program, run file or logs; None if nothing does."""
    model_digests: Sequence[str] = ()
    """The hashes of a learned ranker's model files."""
    program: ExternalProgram | None = None
    model: ArmModel | None = None


@dataclass(frozen=True)
class RunSpec:
    repo: Repo
    arm: ArmSpec
    shard: int = 1
    shards: int = 1


def run(job: Job[RunSpec], equip: Equip | None = None, spent_ms: float = 0) -> None:
    """Rank for each request. `spent_ms` is how long making `equip` took."""
    spec, requests = job.spec, job.read("requests")
    # Consecutive requests: they share snapshots, and the shards' tables join in the unsplit order.
    start, end = (requests.num_rows * at // spec.shards for at in (spec.shard - 1, spec.shard))
    requests = requests[start:end]
    fused = zip(spec.arm.settings.get("of", []), job.inputs["fused"], strict=True)
    stored = {arm: read_table(Path(path)) for arm, path in fused}
    history = job.source("history").parent if spec.arm.reads_history else None
    answered = PartialAnswers(job)
    if job.inputs.get("served") and (causes := job.read("served")["reason"].to_pylist()):
        result = _withheld(spec.arm.name, requests, causes[0])
    else:
        rest, shard = answered.rest(requests), f"shard {spec.shard} of " * (spec.shards > 1)
        with (
            Ticker(f"run {shard}{spec.arm.name} on {spec.repo.name}", rest.num_rows) as ticker,
            opened(spec, job.source("index").parent, history, stored, equip) as running,
        ):
            ticker.detail = running.state
            result = answered.joined(running.ask_all(spec.arm.name, rest, ticker.each), requests)
        if faults := running.faults:
            share = f"{faults.total():,} of {requests.num_rows:,} tasks"
            how = "was not run" if all(cause.startswith(NOT_READY) for cause in faults) else "failed"
            job.announce(f"{spec.repo.name}: {spec.arm.name} {how} on {share} ({commonest(faults)})")
    answered.keep(result)
    job.write({"rankings": result.rankings, "outcomes": result.outcomes})
    job.write(notes_and_timings(spec.repo.name, spec.arm.name, result.notes, spent_ms + result.prepare_ms))


@contextmanager
def opened(
    spec: RunSpec,
    index_folder: Path,
    history_folder: Path | None,
    stored: Mapping[str, pa.Table] | None = None,
    equip: Equip | None = None,
) -> Iterator[RunningArm]:
    """The arm, ready to be asked."""
    history_folder = history_folder if spec.arm.reads_history else None
    with (
        harnessed(spec.repo, index_folder, history_folder, stored) as harness,
        started(spec.arm, harness, equip) as arm,
    ):
        yield arm


@contextmanager
def harnessed(
    repo: Repo, index_folder: Path, history_folder: Path | None, stored: Mapping[str, pa.Table] | None = None
) -> Iterator[Harness]:
    history = History(history_folder) if history_folder else None
    site = Site(repo.name, repo.location, index_folder.absolute())
    with Repository(repo.location) as repository:
        yield Harness(Matrices(Index(index_folder, repository)), stored or {}, history, site)


def started(arm: ArmSpec, harness: Harness, equip: Equip | None = None) -> RunningArm:
    if harness.site and arm.program:
        harness.site = arm.program.at(harness.site)

    def build(context: Context) -> Ranker:
        given = equip(context, harness.matrices) if equip else context
        ranker: Ranker = load_arm(arm.ranker).build(arm.settings, given)
        return ranker

    return RunningArm(build, harness, arm.run)


def notes_and_timings(
    repo: str, arm: str, counts: Mapping[tuple[str, str], int], prepare_ms: float
) -> dict[str, pa.Table]:
    timing = {"repo": repo, "arm": arm, "step": "prepare", "ms": prepare_ms}
    notes = (
        {"repo": repo, "event": event, "reason": reason, "count": count}
        for (event, reason), count in sorted(counts.items())
        if count
    )
    return {"notes": from_rows(notes, schemas.NOTES), "timings": from_rows([timing], schemas.TIMINGS)}


def _withheld(arm: str, requests: pa.Table, cause: str) -> ArmTables:
    status = "not_run" if cause.startswith(NOT_READY) else "failed"
    outcome = {"arm": arm, "status": status, "error": cause, "unknown": 0}
    rows = (outcome | {"task_id": task_id} for task_id in requests["task_id"].to_pylist())
    return ArmTables(empty_table(schemas.RANKINGS), from_rows(rows, schemas.OUTCOMES), 0, {})


class PartialAnswers:
    """The answers of a job that failed on other tasks, kept so that its next try asks only those.

    They count only while the job's spec and its input files are the same.
    """

    def __init__(self, job: Job[RunSpec]) -> None:
        self._job, self._file = job, job.target("outcomes").with_name("answered.json")
        inputs = (Path(name).stat() for name in chain(*job.inputs.values()))
        self._key = stable_id(
            json.dumps([to_json(job.spec), [(one.st_size, one.st_mtime_ns) for one in inputs]])
        )
        try:
            kept = json.loads(self._file.read_bytes())
        except (FileNotFoundError, ValueError):
            kept = {}
        self._kept = kept if kept.get("key") == self._key else {}

    def rest(self, requests: pa.Table) -> pa.Table:
        done = {row["task_id"] for row in self._kept.get("outcomes", ())}
        if not done:
            return requests
        return from_rows((row for row in requests.to_pylist() if row["task_id"] not in done), requests.schema)

    def joined(self, run: ArmTables, requests: pa.Table) -> ArmTables:
        """`run` with the kept answers, in the order of a run that was asked all `requests`."""
        if not self._kept:
            return run
        asked = chain(*group_rows(requests.to_pylist(), "base_commit").values())
        order = {row["task_id"]: place for place, row in enumerate(asked)}

        def table(name: str, schema: pa.Schema) -> pa.Table:
            rows = (*self._kept[name], *getattr(run, name).to_pylist())
            return from_rows(sorted(rows, key=lambda row: order[row["task_id"]]), schema)

        # The first try was asked every task, so a sum would count some twice.
        notes = Counter({(event, reason): count for event, reason, count in self._kept["notes"]})
        return ArmTables(
            table("rankings", schemas.RANKINGS),
            table("outcomes", schemas.OUTCOMES),
            max(run.prepare_ms, self._kept["prepare_ms"]),
            notes | Counter(run.notes),
        )

    def keep(self, run: ArmTables) -> None:
        """If the arm failed on any task, have the next run try those again."""
        outcomes, arm = run.outcomes.to_pylist(), load_arm(self._job.spec.arm.ranker)
        if not needs_retry(arm, ((row["status"], row["error"]) for row in outcomes)):
            self._file.unlink(missing_ok=True)
            return
        kept = {
            "key": self._key,
            "rankings": run.rankings.to_pylist(),
            "outcomes": [row for row in outcomes if not is_failure(row)],
            "prepare_ms": run.prepare_ms,
            "notes": [(*names, count) for names, count in run.notes.items()],
        }
        write_text(self._file, json.dumps(kept))
        Retry(self._file.with_name(RETRY_NAME)).ask()
