"""Turn one repository's tasks into training examples."""

from pathlib import Path

from goldtrace.arms.history import History
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.io.git.repository import Repository
from goldtrace.learning.training.examples import make_examples
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    spec = job.spec
    tasks = [task for task in job.read("tasks").to_pylist() if spec["split"] in ("all", task["split"])]
    with Repository(Path(spec["location"])) as repository:
        matrices = Matrices(Index(job.source("index").parent, repository))
        history = History(job.source("history").parent)
        examples = make_examples(
            tasks, job.read("gold"), matrices, history, repository, spec["max_file_bytes"]
        )
    job.write({"examples": examples})
    job.announce(f"{spec['repo']}: {examples.num_rows:,} training examples from {len(tasks):,} tasks")
