"""Parse one shard of the blobs that a repository's requests need, into the blob cache."""

import time
from pathlib import Path

from goldtrace.blobs.store import BlobStore
from goldtrace.git.repository import Repository
from goldtrace.index.listing import list_snapshots
from goldtrace.jobs.job import Job
from goldtrace.paths.scope import Scope
from goldtrace.tables import schemas
from goldtrace.tables.parquet import from_rows


def run(job: Job) -> None:
    spec, started = job.spec, time.perf_counter()
    commits = list(dict.fromkeys(job.read("requests")["base_commit"].to_pylist()))
    with Repository(Path(spec["location"])) as repository:
        files = list_snapshots(repository, commits, Scope(**spec["paths"])).files
        store = BlobStore(Path(spec["blob_cache"]), repository, spec["max_file_bytes"])
        # By hash, so that shards are even and no two parse one blob.
        own = (key for _, key in files if int(key.blob[:8], 16) % spec["shards"] == spec["shard"] - 1)
        store.ensure(own, job.threads)
    timing = {"repo": spec["repo"], "step": "index", "ms": (time.perf_counter() - started) * 1000}
    job.write({"timings": from_rows([timing], schemas.TIMINGS)})
    job.announce(f"{spec['repo']}: {store.parsed:,} blobs parsed in shard {spec['shard']}")
