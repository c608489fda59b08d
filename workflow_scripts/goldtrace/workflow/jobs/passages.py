"""List the distinct passages of one repository's snapshots."""

from dataclasses import dataclass

from goldtrace.embedding.passages import list_passages
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.io.git.repository import Repository
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class PassagesSpec:
    repo: Repo
    with_path: bool


def run(job: Job[PassagesSpec]) -> None:
    with Repository(job.spec.repo.location) as repository:
        matrices = Matrices(Index(job.source("index").parent, repository))
        tables = list_passages(matrices, job.spec.with_path)
    job.write(tables._asdict())
    job.announce(
        f"{job.spec.repo.name}: {tables.chunk_keys.num_rows:,} chunks are "
        f"{tables.passages.num_rows:,} distinct passages"
    )
