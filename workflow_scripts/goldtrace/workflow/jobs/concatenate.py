"""Concatenate each input's tables into the output of the same name, such as every repository's tasks."""

from goldtrace.io import schemas
from goldtrace.workflow.jobs.job import Job

_SCHEMAS = {
    "tasks": schemas.TASKS,
    "gold": schemas.GOLD,
    "overlap": schemas.OVERLAP,
    "rejects": schemas.REJECTS,
    "notes": schemas.NOTES,
    "steps": schemas.STEPS,
    "runs": schemas.RUNS,
}


def run(job: Job[None]) -> None:
    job.write({name: job.read_all(name, _SCHEMAS[name]) for name in job.outputs})
