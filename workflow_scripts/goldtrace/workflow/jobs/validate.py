"""Validate one repository's mined and imported candidates."""

from pathlib import Path

import pyarrow as pa

from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.scope import Scope
from goldtrace.io import schemas
from goldtrace.io.git.repository import Repository
from goldtrace.tasks.validate.settings import SplitSettings, TagRule
from goldtrace.tasks.validate.stage import Selection, validate
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    spec = job.spec
    tags = {tag: TagRule(**rule) for tag, rule in spec["tags"].items()}
    selection = Selection(
        Scope(**spec["paths"]),
        SplitSettings(**spec["splits"]),
        tags,
        spec["one_snapshot"],
        set(spec["audited_out"]),
    )
    candidates, hunks = job.read_all("candidates", schemas.CANDIDATES), job.read_all("hunks", schemas.HUNKS)
    with Repository(Path(spec["location"])) as repository:
        store = BlobStore(Path(spec["blob_cache"]), repository, spec["max_file_bytes"])
        result = validate(spec["repo"], candidates, hunks, store, selection, job.threads)
    rejects = pa.concat_tables([job.read_all("rejects", schemas.REJECTS), result.rejects])
    notes = pa.concat_tables([job.read_all("notes", schemas.NOTES), result.notes])
    job.write(result._replace(rejects=rejects, notes=notes)._asdict())
    job.announce(
        f"{spec['repo']}: {result.tasks.num_rows:,} tasks kept, {rejects.num_rows:,} candidates dropped"
    )
