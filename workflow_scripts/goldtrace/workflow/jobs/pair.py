"""Give one repository another's queries, as counterfactual no-gold candidates."""

from pathlib import Path

from goldtrace.io import schemas
from goldtrace.io.git.repository import Repository
from goldtrace.tasks.counterfactual import Side, pair
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    spec = job.spec
    own, donated = (job.read_all(name, schemas.CANDIDATES).to_pylist() for name in ("own", "donated"))
    with Repository(Path(spec["location"])) as here, Repository(Path(spec["donor_location"])) as there:
        paired = pair(Side(spec["repo"], here, own), Side(spec["donor"], there, donated), spec["quota"])
    job.write(paired._asdict())
