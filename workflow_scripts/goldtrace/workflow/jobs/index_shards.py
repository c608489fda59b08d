"""Index a repository whose blobs were parsed in shards. A blob that the cache has lost is parsed again."""

from goldtrace.io import schemas
from goldtrace.workflow.jobs import index
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    index.run(job, sum(job.read_all("parsed", schemas.TIMINGS)["ms"].to_pylist()))
