"""Give one repository another's queries, as counterfactual no-gold candidates."""

from dataclasses import dataclass

from goldtrace.io import schemas
from goldtrace.io.git.repository import Repository
from goldtrace.tasks.counterfactual import Side, counterfactual_tasks
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class PairSpec:
    repo: Repo
    donor: Repo
    quota: int


def run(job: Job[PairSpec]) -> None:
    spec = job.spec
    own, donated = (job.read_all(name, schemas.CANDIDATES).to_pylist() for name in ("own", "donated"))
    with Repository(spec.repo.location) as here, Repository(spec.donor.location) as there:
        target, donor = Side(spec.repo.name, here, own), Side(spec.donor.name, there, donated)
        mined = counterfactual_tasks(target, donor, spec.quota)
    job.write({"candidates": mined.candidates, "rejects": mined.rejects})
