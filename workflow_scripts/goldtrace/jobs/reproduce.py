"""Reproduce the failures that one repository's fixes mended."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from goldtrace.git.repository import Repository
from goldtrace.jobs.job import Job
from goldtrace.mine.settings import MineSettings
from goldtrace.paths.scope import Scope
from goldtrace.reproduce.account import account, tally
from goldtrace.reproduce.limits import Limits
from goldtrace.reproduce.runs import Runs
from goldtrace.reproduce.sandbox import Sandbox, Toolchain
from goldtrace.reproduce.settings import ReproduceSettings
from goldtrace.reproduce.stage import Reproducer
from goldtrace.reproduce.trial import Verdict

_NEWS_EVERY = 20  # attempts


def run(job: Job) -> None:
    spec, repo = job.spec, job.spec["repo"]
    mining, settings = MineSettings.of_spec(spec["mine"]), ReproduceSettings(**spec["reproduce"])
    limits = Limits(settings.timeout_s, settings.memory_mb, settings.max_output_bytes)
    with (
        Repository(Path(spec["location"])) as repository,
        tempfile.TemporaryDirectory(prefix="goldtrace-build-", ignore_cleanup_errors=True) as build,
    ):
        sandbox = Sandbox(Toolchain(**spec["toolchain"]), limits, Path(build).resolve())
        runs = Runs(repository, sandbox, Path(spec["run_cache"]))

        def progress(verdicts: Sequence[Verdict]) -> None:
            if runs.made and len(verdicts) % _NEWS_EVERY == 0:
                job.announce(f"{repo}: {tally(verdicts)} so far")

        reproducer = Reproducer(repo, runs, settings, mining, Scope(**spec["paths"]), spec["max_file_bytes"])
        result = reproducer.reproduce(spec["head"], progress)
    job.write(result._asdict())
    rejected = result.rejects["reason"].to_pylist()
    job.announce(f"{repo}: {account(reproducer.verdicts, rejected, str(job.target('attempts')))}")
