"""Merge one agent's steps and runs from every repository."""

from goldtrace.io import schemas
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    job.write({"steps": job.read_all("steps", schemas.STEPS), "runs": job.read_all("runs", schemas.RUNS)})
