"""Mine one repository."""

from pathlib import Path

from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.mine.stage import mine
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    spec = job.spec
    settings = MineSettings.of_spec(spec["mine"])
    with Repository(Path(spec["location"])) as repository:
        mined = mine(
            repository, spec["repo"], spec["head"], settings, Scope(**spec["paths"]), spec["max_file_bytes"]
        )
    job.write(mined._asdict())
