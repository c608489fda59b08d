"""Index a repository whose blobs were parsed in shards. A blob that the cache has lost is parsed again."""

from goldtrace.jobs import index
from goldtrace.jobs.job import Job
from goldtrace.tables import schemas


def run(job: Job) -> None:
    index.run(job, sum(job.read_all("parsed", schemas.TIMINGS)["ms"].to_pylist()))
