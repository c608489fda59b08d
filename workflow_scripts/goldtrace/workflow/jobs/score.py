"""Score one arm on one repository."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.index.reader import Index
from goldtrace.io.git.repository import Repository
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.stage import score
from goldtrace.score.traces import score_traces
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class ScoreSpec:
    repo: Repo
    settings: ScoreSettings
    only_traces: bool = False
    """For an agent whose edits are the gold, so that its answer cannot be wrong."""


def run(job: Job[ScoreSpec]) -> None:
    tasks, gold, rankings, outcomes = map(job.read, ("tasks", "gold", "rankings", "outcomes"))
    settings = job.spec.settings
    with Repository(job.spec.repo.location) as repository:
        index = Index(job.source("index").parent, repository)
        scored = score(tasks, gold, rankings, outcomes, index, settings)
    if job.inputs.get("steps"):
        of_traces = score_traces(gold, job.read("steps"), job.read("runs"), settings)
        of_answers = scored.scores.schema.empty_table() if job.spec.only_traces else scored.scores
        is_fair = pc.invert(pc.starts_with(of_traces["metric"], "answer_"))
        of_traces = of_traces.filter(is_fair) if job.spec.only_traces else of_traces
        scored = scored._replace(scores=pa.concat_tables([of_answers, of_traces]))
    job.write(scored._asdict())
