"""Merge every arm's scores and compare each with the baseline of its track: code, or questions."""

import pyarrow as pa

from goldtrace.io import schemas
from goldtrace.score.compare.stage import compare_code, compare_questions
from goldtrace.workflow.jobs.compare_spec import CompareSpec
from goldtrace.workflow.jobs.job import Job


def run(job: Job[CompareSpec]) -> None:
    spec, tasks = job.spec, job.read("tasks").to_pylist()
    settings = spec.settings
    scores, compared = [job.read_all("scores", schemas.SCORES)], []
    if track := spec.code:
        compared.append(compare_code(tasks, scores[0], track.arms, track.directions, settings, spec.planned))
    if track := spec.questions:
        scores.append(job.read_all("question_scores", schemas.SCORES))
        own = track.baseline, track.primary_metric
        compared.append(compare_questions(tasks, scores[-1], track.arms, track.directions, settings, *own))
    means, comparisons = map(pa.concat_tables, zip(*compared, strict=True))
    job.write({"scores": pa.concat_tables(scores), "means": means, "comparisons": comparisons})
    job.write({"timings": job.read_all("timings", schemas.TIMINGS)})
