"""The answers of a job that failed on other tasks, kept so that its next try asks only those."""

import json
from collections import Counter
from itertools import chain
from pathlib import Path

import pyarrow as pa

from goldtrace.arms.catalog import load_arm
from goldtrace.arms.faults import needs_retry
from goldtrace.arms.runner import ArmTables, is_failure
from goldtrace.io import schemas
from goldtrace.io.atomic import write_text
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import from_rows, group_rows
from goldtrace.io.retry import ask_for_job_retry
from goldtrace.workflow.jobs.job import Job


class Answered:
    """They count only while the job's spec and its input files are the same."""

    def __init__(self, job: Job) -> None:
        self._job, self._file = job, job.target("outcomes").with_name("answered.json")
        inputs = (Path(name).stat() for name in chain(*job.inputs.values()))
        self._key = stable_id(json.dumps([job.spec, [(one.st_size, one.st_mtime_ns) for one in inputs]]))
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
        outcomes, arm = run.outcomes.to_pylist(), load_arm(self._job.spec["ranker"])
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
        ask_for_job_retry(self._file.parent)
