"""Index the snapshots that one repository's requests need."""

import time
from dataclasses import dataclass

from goldtrace.index.blob_cache import blob_store
from goldtrace.index.scope import Scope
from goldtrace.index.stage import build_index
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class IndexSpec:
    repo: Repo
    paths: Scope
    max_file_bytes: int


def run(job: Job[IndexSpec]) -> None:
    # Shards may have parsed its blobs already. Any that the cache has lost are parsed again.
    spent_ms = sum(job.read_all("parsed", schemas.TIMINGS)["ms"].to_pylist()) if "parsed" in job.inputs else 0
    spec, started = job.spec, time.perf_counter()
    commits = list(dict.fromkeys(job.read("requests")["base_commit"].to_pylist()))
    with blob_store(spec.repo.name, spec.repo.location, spec.max_file_bytes) as store:
        tables = build_index(spec.repo.name, commits, store, spec.paths, job.threads)
    timing = {
        "repo": spec.repo.name,
        "step": "index",
        "ms": spent_ms + (time.perf_counter() - started) * 1000,
    }
    job.write(tables._asdict() | {"timings": from_rows([timing], schemas.TIMINGS)})
    job.announce(
        f"{spec.repo.name}: {len(commits):,} snapshots indexed as {tables.blobs.num_rows:,} blobs "
        f"({store.parsed:,} newly parsed)"
    )
