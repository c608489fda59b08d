"""Join one arm's shards into the tables that one job on the whole repository would have written."""

from collections import Counter
from statistics import fmean

from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.workflow.jobs.job import Job, Repo


def run(job: Job[Repo]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for note in job.read_all("notes", schemas.NOTES).to_pylist():
        counts[note["event"], note["reason"]] += note["count"]
    notes = (
        {"repo": job.spec.name, "event": event, "reason": reason, "count": count}
        for (event, reason), count in sorted(counts.items())
    )
    # Every shard prepares the whole index, so the sum would charge the arm for having been split.
    timings = job.read_all("timings", schemas.TIMINGS).to_pylist()
    timing = timings[0] | {"ms": fmean(row["ms"] for row in timings)}
    job.write(
        {
            "rankings": job.read_all("rankings", schemas.RANKINGS),
            "outcomes": job.read_all("outcomes", schemas.OUTCOMES),
            "notes": from_rows(notes, schemas.NOTES),
            "timings": from_rows([timing], schemas.TIMINGS),
        }
    )
