"""Take one repository's tasks out of the user's task files."""

from collections.abc import Iterator
from pathlib import Path

from goldtrace.formats.task_files import Sample, read_samples
from goldtrace.formats.unified_diff import placed
from goldtrace.git.patches import diffable
from goldtrace.git.repository import Repository
from goldtrace.git.revisions import resolve_commits
from goldtrace.jobs.job import Job
from goldtrace.tables import schemas
from goldtrace.tables.parquet import Row, from_rows
from goldtrace.text.decoding import split_lines


def run(job: Job) -> None:
    spec = job.spec
    samples = [s for s in read_samples(map(Path, spec["files"])) if s.candidate.repo in spec["names"]]
    tasks = [sample.candidate for sample in samples]
    hashes = {task.base_commit for task in tasks} - spec["pinned"].keys()
    commits = spec["pinned"] | resolve_commits(Path(spec["location"]), hashes)
    rows = (vars(task) | {"repo": spec["repo"], "base_commit": commits[task.base_commit]} for task in tasks)
    with Repository(Path(spec["location"])) as repository:
        hunks = [row for s in samples for row in _hunk_rows(s, commits[s.candidate.base_commit], repository)]
    job.write({"candidates": from_rows(rows, schemas.CANDIDATES), "hunks": from_rows(hunks, schemas.HUNKS)})


def _hunk_rows(sample: Sample, commit: str, repository: Repository) -> Iterator[Row]:
    for path, hunks in sample.hunks.items():
        content = repository.read(f"{commit}:{path}") if path.isprintable() else None
        for hunk in placed(hunks, split_lines(diffable(content or b""))):
            yield {"task_id": sample.candidate.task_id, "path": path, **hunk._asdict()}
