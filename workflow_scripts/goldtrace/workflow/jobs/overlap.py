"""Match one repository's gold files with their queries' words."""

from goldtrace.index.reader import Index
from goldtrace.io.git.repository import Repository
from goldtrace.score.overlap import overlap
from goldtrace.workflow.jobs.job import Job, Repo


def run(job: Job[Repo]) -> None:
    with Repository(job.spec.location) as repository:
        index = Index(job.source("index").parent, repository)
        job.write({"overlap": overlap(job.read("tasks"), job.read("gold"), index)})
