"""Parse one shard of the blobs that a repository's requests need, into the blob cache."""

import time
from dataclasses import dataclass

from goldtrace.index.blob_cache import blob_store
from goldtrace.index.stage import list_snapshots
from goldtrace.io import schemas
from goldtrace.io.ids import stable_id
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
    with blob_store(spec.repo.name, spec.repo.location, spec.max_file_bytes) as store:
        files = list_snapshots(store.repository, commits, spec.paths).files
        # By one path of each blob, so that a file's versions stay together and no two shards parse one blob.
        paths = {key: path for path, key in reversed(files)}
        shard_of = {path: int(stable_id(path), 16) % spec.shards + 1 for path in set(paths.values())}
        store.ensure(
            ((paths[key], key) for _, key in files if shard_of[paths[key]] == spec.shard), job.threads
        )
    timing = {"repo": spec.repo.name, "step": "index", "ms": (time.perf_counter() - started) * 1000}
    job.write({"timings": from_rows([timing], schemas.TIMINGS)})
    job.announce(f"{spec.repo.name}: {store.parsed:,} blobs parsed in shard {spec.shard}")
