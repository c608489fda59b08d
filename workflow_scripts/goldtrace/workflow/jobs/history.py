"""Read the changes that came before one repository's snapshots."""

from goldtrace.index.history import read_history
from goldtrace.io.git.partial import require_trees
from goldtrace.io.git.repository import Repository
from goldtrace.workflow.jobs.job import Job, Repo


def run(job: Job[Repo]) -> None:
    commits = list(dict.fromkeys(job.read("requests")["base_commit"].to_pylist()))
    with Repository(job.spec.location) as repository:
        require_trees(repository.location, commits, with_history=True)
        job.write(read_history(repository, commits)._asdict())
