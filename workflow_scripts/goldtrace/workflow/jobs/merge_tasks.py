"""Merge every repository's tasks, gold, rejects and notes."""

from goldtrace.io import schemas
from goldtrace.workflow.jobs.job import Job

_SCHEMAS = {"tasks": schemas.TASKS, "gold": schemas.GOLD, "rejects": schemas.REJECTS, "notes": schemas.NOTES}


def run(job: Job) -> None:
    job.write({name: job.read_all(name, schema) for name, schema in _SCHEMAS.items()})
