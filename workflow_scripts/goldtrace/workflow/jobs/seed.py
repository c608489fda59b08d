"""Choose the files that one agent starts with. Only the oracle and the random control get gold here."""

from dataclasses import dataclass

from goldtrace.agents.seeds import random_files
from goldtrace.index.reader import Index
from goldtrace.io import schemas
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import from_rows, group_rows
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class SeedSpec:
    repo: Repo
    seed: str
    seed_files: int


def run(job: Job[SeedSpec]) -> None:
    spec, rows = job.spec, []
    known = group_rows(
        job.read("rankings" if spec.seed == "ranker" else "gold").select(["task_id", "path"]).to_pylist(),
        "task_id",
    )
    with Repository(spec.repo.location) as repository:
        index = Index(job.source("index").parent, repository)
        for request in job.read("requests").to_pylist():
            task_id, given = request["task_id"], request["given"]
            paths = list(
                dict.fromkeys(row["path"] for row in known.get(task_id, []) if row["path"] not in given)
            )
            if spec.seed == "random":
                every = index.paths[index.files(request["base_commit"])].tolist()
                paths = random_files(every, {*paths, *given}, task_id, spec.seed_files)
            rows += [{"task_id": task_id, "path": path} for path in paths[: spec.seed_files]]
    job.write({"seeds": from_rows(rows, schemas.SEEDS)})
