"""Run one arm on one shard of a repository's requests."""

from goldtrace.workflow.jobs import run_arm
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    # Consecutive requests: they share snapshots, and the shards' tables join in the unsplit order.
    requests, shard = job.read("requests"), job.spec["shard"]
    start, end = (requests.num_rows * at // job.spec["shards"] for at in (shard - 1, shard))
    run_arm.run(job, requests=requests[start:end])
