"""Validate one repository's mined and imported candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from goldtrace.index.blob_cache import blob_store
from goldtrace.index.scope import Scope
from goldtrace.io import schemas
from goldtrace.tasks.validate.settings import SplitSettings, TagRule
from goldtrace.tasks.validate.stage import Selection, validate
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class ValidateSpec:
    repo: Repo
    paths: Scope
    max_file_bytes: int
    splits: SplitSettings
    tags: Mapping[str, TagRule]
    one_snapshot: bool
    audited_out: Sequence[str]


def run(job: Job[ValidateSpec]) -> None:
    spec = job.spec
    selection = Selection(spec.paths, spec.splits, spec.tags, spec.one_snapshot, set(spec.audited_out))
    candidates, hunks = job.read_all("candidates", schemas.CANDIDATES), job.read_all("hunks", schemas.HUNKS)
    with blob_store(spec.repo.name, spec.repo.location, spec.max_file_bytes) as store:
        result = validate(spec.repo.name, candidates, hunks, store, selection, job.threads)
    rejects = pa.concat_tables([job.read_all("rejects", schemas.REJECTS), result.rejects])
    notes = pa.concat_tables([job.read_all("notes", schemas.NOTES), result.notes])
    job.write(result._replace(rejects=rejects, notes=notes)._asdict())
    job.announce(
        f"{spec.repo.name}: {result.tasks.num_rows:,} tasks kept, {rejects.num_rows:,} candidates dropped"
    )
