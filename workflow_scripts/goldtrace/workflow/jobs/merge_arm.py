"""Merge one arm's results from every repository, and add the scores that need them all."""

import pyarrow as pa

from goldtrace.io import schemas
from goldtrace.io.parquet import read_rows
from goldtrace.score.selective import selective_scores
from goldtrace.workflow.jobs.job import Job


def run(job: Job[str]) -> None:
    """Merge the arm that the spec names."""
    rankings, outcomes = (
        job.read_all("rankings", schemas.RANKINGS),
        job.read_all("outcomes", schemas.OUTCOMES),
    )
    tasks = read_rows(job.source("tasks"), ["task_id", "group_id", "repo", "kind", "no_gold"])
    scores = job.read_all("scores", schemas.SCORES)
    scores = pa.concat_tables([scores, selective_scores(tasks, scores, outcomes)])
    timings = job.read_all("timings", schemas.TIMINGS)
    job.write({"rankings": rankings, "outcomes": outcomes, "scores": scores, "timings": timings})
    job.write({"definitions": job.read_all("definitions", schemas.DEFINITIONS)})
    job.write({"notes": job.read_all("notes", schemas.NOTES)})
    failed, not_run = map(outcomes["status"].to_pylist().count, ("failed", "not_run"))
    job.announce(
        f"{job.spec}: {outcomes.num_rows - not_run:,} tasks scored"
        + (f", {failed:,} failed" if failed else "")
        + (f"; {not_run:,} not run" if not_run else "")
    )
