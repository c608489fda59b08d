"""Take one repository's tasks out of the user's task files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from goldtrace.io import schemas
from goldtrace.io.git.patches import diffable
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.revisions import resolve_commits
from goldtrace.io.parquet import Row, from_rows, read_rows
from goldtrace.io.text import split_lines
from goldtrace.io.unified_diff import placed
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.episodes import rejects_beside
from goldtrace.tasks.formats.roots import is_absolute, likeliest_root, respelt_task
from goldtrace.tasks.formats.task_files import Sample, read_samples
from goldtrace.workflow.jobs.job import Job, Repo

_PATHS_TRIED = 20


@dataclass(frozen=True)
class ImportSpec:
    repo: Repo
    files: Sequence[Path]
    names: Sequence[str]
    """What the files call the repository."""
    pinned: Mapping[str, str]
    """The commit of each base that could move before the job starts, such as a branch."""
    digest: str
    """A hash of the tasks, which stands for the files as an input."""


def run(job: Job[ImportSpec]) -> None:
    spec = job.spec
    samples = [s for s in read_samples(spec.files) if s.candidate.repo in spec.names]
    tasks = [sample.candidate for sample in samples]
    hashes = {task.base_commit for task in tasks} - spec.pinned.keys()
    commits = dict(spec.pinned) | resolve_commits(spec.repo.location, hashes)
    tasks = [replace(task, repo=spec.repo.name, base_commit=commits[task.base_commit]) for task in tasks]
    with Repository(spec.repo.location) as repository:
        rows = list(map(vars, _relative(tasks, repository)))
        hunks = [row for s in samples for row in _hunk_rows(s, commits[s.candidate.base_commit], repository)]
    job.write({"candidates": from_rows(rows, schemas.CANDIDATES), "hunks": from_rows(hunks, schemas.HUNKS)})
    dropped = (row for file in filter(None, map(rejects_beside, spec.files)) for row in read_rows(file))
    rejects = (row | {"repo": spec.repo.name} for row in dropped if row["repo"] in spec.names)
    job.write({"rejects": from_rows(rejects, schemas.REJECTS)})


def _relative(tasks: Sequence[Candidate], repository: Repository) -> Iterator[Candidate]:
    """The tasks, with the checkout's folder taken off their absolute paths."""
    others = sorted({path for task in tasks for path in task.gold if is_absolute(path)})[:_PATHS_TRIED]
    for task in tasks:

        def exists(path: str, commit: str = task.base_commit) -> bool:
            return path.isprintable() and repository.read(f"{commit}:{path}") is not None

        own = task.gold + task.given
        yield respelt_task(task, likeliest_root(own + others, own, exists), exists)


def _hunk_rows(sample: Sample, commit: str, repository: Repository) -> Iterator[Row]:
    for path, hunks in sample.hunks.items():
        content = repository.read(f"{commit}:{path}") if path.isprintable() else None
        for hunk in placed(hunks, split_lines(diffable(content or b""))):
            yield {"task_id": sample.candidate.task_id, "path": path, **hunk._asdict()}
