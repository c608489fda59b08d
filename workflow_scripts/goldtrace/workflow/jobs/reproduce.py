"""Reproduce the failures that one repository's commits fixed."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.reproduce.runner import CommandRunner, Limits, Toolchain
from goldtrace.tasks.reproduce.runs import CachedRuns, TrialOutcome
from goldtrace.tasks.reproduce.settings import ReproduceSettings
from goldtrace.tasks.reproduce.stage import Reproducer, account, tally
from goldtrace.workflow.jobs.job import Job, Repo

_NEWS_EVERY = 20  # attempts


@dataclass(frozen=True)
class ReproduceSpec:
    repo: Repo
    head: str
    mining: MineSettings
    paths: Scope
    max_file_bytes: int
    settings: ReproduceSettings
    toolchain: Toolchain
    run_cache: Path


def run(job: Job[ReproduceSpec]) -> None:
    spec, repo = job.spec, job.spec.repo.name
    mining, settings = spec.mining, spec.settings
    limits = Limits(settings.timeout_s, settings.memory_mb, settings.max_output_bytes)
    with (
        Repository(spec.repo.location) as repository,
        tempfile.TemporaryDirectory(prefix="goldtrace-build-", ignore_cleanup_errors=True) as build,
    ):
        sandbox = CommandRunner(spec.toolchain, limits, Path(build).resolve())
        runs = CachedRuns(repository, sandbox, spec.run_cache)

        def progress(verdicts: Sequence[TrialOutcome]) -> None:
            if runs.made and len(verdicts) % _NEWS_EVERY == 0:
                job.announce(f"{repo}: {tally(verdicts)} so far")

        reproducer = Reproducer(repo, runs, settings, mining, spec.paths, spec.max_file_bytes)
        result = reproducer.reproduce(spec.head, progress)
    job.write(result._asdict())
    rejected = result.rejects["reason"].to_pylist()
    job.announce(f"{repo}: {account(reproducer.verdicts, rejected, str(job.target('attempts')))}")
