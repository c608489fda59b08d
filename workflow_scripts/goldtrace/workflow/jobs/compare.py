"""Merge every arm's scores and compare each with the baseline of its track: code, or questions."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.agents.traces.records import CENSORED
from goldtrace.io import schemas
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare, mark_unplanned
from goldtrace.tasks.candidate import QUESTION
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    spec, tasks = job.spec, job.read("tasks").to_pylist()
    settings = CompareSettings(**spec["compare"])
    scores, means, comparisons = [job.read_all("scores", schemas.SCORES)], [], []
    if spec["arms"]:
        averaged = scores[0].filter(pc.invert(pc.is_in(scores[0]["metric"], pa.array(CENSORED))))
        on_code = [task for task in tasks if task["kind"] != QUESTION]
        compared = compare(on_code, averaged, spec["arms"], spec["directions"], settings)
        means.append(compared.means)
        comparisons.append(mark_unplanned(compared.comparisons, spec["planned"]))
    if track := spec["questions"]:
        scores.append(job.read_all("question_scores", schemas.SCORES))
        asked = [task for task in tasks if task["kind"] == QUESTION]
        own = replace(
            settings, baseline=track["baseline"], primary_metric=track["primary_metric"], variants={}
        )
        compared = compare(asked, scores[-1], track["arms"], track["directions"], own)
        means.append(compared.means)
        comparisons.append(compared.comparisons)
    tables = {"scores": scores, "means": means, "comparisons": comparisons}
    job.write({name: pa.concat_tables(parts) for name, parts in tables.items()})
    job.write({"timings": job.read_all("timings", schemas.TIMINGS)})
