"""Join one arm's shards into the tables that one job on the whole repository would have written."""

from collections import Counter
from statistics import fmean

from goldtrace.io import schemas
from goldtrace.workflow.jobs.job import Job, Repo
from goldtrace.workflow.jobs.run_arm import notes_and_timings


def run(job: Job[Repo]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for note in job.read_all("notes", schemas.NOTES).to_pylist():
        counts[note["event"], note["reason"]] += note["count"]
    # Every shard prepares the whole index, so the sum would charge the arm for having been split.
    timings = job.read_all("timings", schemas.TIMINGS).to_pydict()
    job.write(notes_and_timings(job.spec.name, timings["arm"][0], counts, fmean(timings["ms"])))
    job.write({"rankings": job.read_all("rankings", schemas.RANKINGS)})
    job.write({"outcomes": job.read_all("outcomes", schemas.OUTCOMES)})
