"""The spec of the job that imports one repository's tasks."""

from goldtrace.plan.sources import Source
from goldtrace.plan.specs import Spec, content_id


def import_spec(source: Source) -> Spec:
    samples = sorted(source.samples, key=lambda sample: sample.candidate.task_id)
    rows = [[vars(sample.candidate), repr(sample.hunks)] for sample in samples]
    return {
        "files": sorted({str(sample.file.resolve()) for sample in samples}),
        "names": sorted({sample.candidate.repo for sample in samples}),
        # Only those that could move before the job starts; a whole benchmark's would not fit a command line.
        "pinned": {name: commit for name, commit in source.base_commits.items() if name != commit},
        "content": content_id(rows, source.base_commits),
    }
