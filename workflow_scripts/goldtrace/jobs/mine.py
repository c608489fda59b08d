"""Mine one repository."""

from pathlib import Path

from goldtrace.git.repository import Repository
from goldtrace.jobs.job import Job
from goldtrace.mine.settings import MineSettings
from goldtrace.mine.stage import mine
from goldtrace.paths.scope import Scope


def run(job: Job) -> None:
    spec = job.spec
    settings = MineSettings.of_spec(spec["mine"])
    with Repository(Path(spec["location"])) as repository:
        mined = mine(
            repository, spec["repo"], spec["head"], settings, Scope(**spec["paths"]), spec["max_file_bytes"]
        )
    job.write(mined._asdict())
