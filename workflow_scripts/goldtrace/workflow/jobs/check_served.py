"""In one-snapshot mode, check that an arm with an index of its own serves the dev split's gold files.

It is a job apart, so that the run job learns only whether the check passed.
"""

from goldtrace.arms.external.hosting import HostedArm
from goldtrace.arms.faults import Fault, Overdue
from goldtrace.arms.snapshot import Snapshot
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.run_arm import RunSpec, opened


def run(job: Job[RunSpec]) -> None:
    files, failures = job.read("dev_files").to_pylist(), []
    if files:
        with opened(job.spec, job.source("index").parent, None) as running:
            # One that cannot even start fails in the run job too, which says why.
            if isinstance(arm := running.ranker, HostedArm):
                snapshot = Snapshot(running.harness.matrices, files[0]["base_commit"])
                try:
                    arm.require_served(snapshot, [row["path"] for row in files])
                except (Fault, Overdue) as error:
                    failures.append({"repo": job.spec.repo.name, "reason": str(error), "count": 1})
    job.write({"served": from_rows(failures, schemas.NOTES)})
