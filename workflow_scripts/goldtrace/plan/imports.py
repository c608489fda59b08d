"""The spec of the job that imports one repository's tasks."""

from goldtrace.formats.plain_tasks import UNSTATED
from goldtrace.formats.rows import warn
from goldtrace.plan.sources import Source
from goldtrace.plan.specs import Spec, content_id


def import_spec(source: Source) -> Spec:
    samples = sorted(source.samples, key=lambda sample: sample.candidate.task_id)
    rows = [[vars(sample.candidate), repr(sample.hunks)] for sample in samples]
    if loose := sum(sample.candidate.base_commit == UNSTATED for sample in samples):
        commit = source.base_commits[UNSTATED][:10]
        warn(f"{source.name}: tasks that name no base commit, and so are asked at {commit}: {loose:,}")
    return {
        "files": sorted({str(sample.file.resolve()) for sample in samples}),
        "names": sorted({sample.candidate.repo for sample in samples}),
        # Only those that could move before the job starts; a whole benchmark's would not fit a command line.
        "pinned": {name: commit for name, commit in source.base_commits.items() if name != commit},
        "content": content_id(rows, source.base_commits),
    }
