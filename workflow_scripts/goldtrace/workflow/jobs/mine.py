"""Mine one repository."""

from dataclasses import dataclass

from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.mine.stage import mine
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class MineSpec:
    repo: Repo
    head: str
    settings: MineSettings
    paths: Scope
    max_file_bytes: int


def run(job: Job[MineSpec]) -> None:
    spec = job.spec
    with Repository(spec.repo.location) as repository:
        mined = mine(repository, spec.repo.name, spec.head, spec.settings, spec.paths, spec.max_file_bytes)
    job.write(mined._asdict())
