"""Turn one repository's tasks into training examples."""

from dataclasses import dataclass

from goldtrace.arms.history import History
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.learning.training.examples import make_examples
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class ExamplesSpec:
    repo: Repo
    paths: Scope
    max_file_bytes: int
    split: str


def run(job: Job[ExamplesSpec]) -> None:
    spec = job.spec
    tasks = [task for task in job.read("tasks").to_pylist() if spec.split in ("all", task["split"])]
    with Repository(spec.repo.location) as repository:
        matrices = Matrices(Index(job.source("index").parent, repository))
        history = History(job.source("history").parent)
        examples = make_examples(
            tasks, job.read("gold"), matrices, history, repository, spec.paths, spec.max_file_bytes
        )
    job.write({"examples": examples})
    job.announce(f"{spec.repo.name}: {examples.num_rows:,} training examples from {len(tasks):,} tasks")
