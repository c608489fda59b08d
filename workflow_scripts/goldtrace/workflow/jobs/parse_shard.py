"""Parse one shard of the blobs that a repository's requests need, into the blob cache."""

import time
from dataclasses import dataclass

from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.stage import list_snapshots
from goldtrace.io import schemas
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import from_rows
from goldtrace.workflow.jobs.index import IndexSpec
from goldtrace.workflow.jobs.job import Job


@dataclass(frozen=True)
class ParseSpec(IndexSpec):
    shard: int
    shards: int


def run(job: Job[ParseSpec]) -> None:
    spec, started = job.spec, time.perf_counter()
    commits = list(dict.fromkeys(job.read("requests")["base_commit"].to_pylist()))
    with Repository(spec.repo.location) as repository:
        files = list_snapshots(repository, commits, spec.paths).files
        store = BlobStore(spec.blob_cache, repository, spec.max_file_bytes)
        # By hash, so that shards are even and no two parse one blob.
        own = (key for _, key in files if int(key.blob[:8], 16) % spec.shards == spec.shard - 1)
        store.ensure(own, job.threads)
    timing = {"repo": spec.repo.name, "step": "index", "ms": (time.perf_counter() - started) * 1000}
    job.write({"timings": from_rows([timing], schemas.TIMINGS)})
    job.announce(f"{spec.repo.name}: {store.parsed:,} blobs parsed in shard {spec.shard}")
