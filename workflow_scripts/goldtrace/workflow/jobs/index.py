"""Index the snapshots that one repository's requests need."""

import time
from pathlib import Path

from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.scope import Scope
from goldtrace.index.stage import build_index
from goldtrace.io import schemas
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import from_rows
from goldtrace.workflow.jobs.job import Job


def run(job: Job, spent_ms: float = 0) -> None:
    """`spent_ms` is what other jobs have taken to parse its blobs."""
    spec, started = job.spec, time.perf_counter()
    commits = list(dict.fromkeys(job.read("requests")["base_commit"].to_pylist()))
    with Repository(Path(spec["location"])) as repository:
        store = BlobStore(Path(spec["blob_cache"]), repository, spec["max_file_bytes"])
        tables = build_index(spec["repo"], commits, store, Scope(**spec["paths"]), job.threads)
    timing = {"repo": spec["repo"], "step": "index", "ms": spent_ms + (time.perf_counter() - started) * 1000}
    job.write(tables._asdict() | {"timings": from_rows([timing], schemas.TIMINGS)})
    job.announce(
        f"{spec['repo']}: {len(commits):,} snapshots indexed as {tables.blobs.num_rows:,} blobs "
        f"({store.parsed:,} newly parsed)"
    )
