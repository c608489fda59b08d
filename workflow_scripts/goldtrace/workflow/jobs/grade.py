"""Score every agent's answers, and the controls."""

from pathlib import Path

from goldtrace.answering.documents.library import Library
from goldtrace.answering.tables import ANSWERS, QUESTIONS, TRIAL_ANSWERS
from goldtrace.io import schemas
from goldtrace.io.parquet import read_rows
from goldtrace.score.grading.stage import grade
from goldtrace.workflow.jobs.job import Job


def run(job: Job[str]) -> None:
    """Grade the answers. The spec is the baseline's name."""
    libraries = {
        read_rows(path, ["corpus"])[0]["corpus"]: Library.stored(path.parent / "index")
        for path in map(Path, job.inputs["questions"])
    }
    questions = job.read_all("questions", QUESTIONS)
    steps = job.read_all("steps", schemas.STEPS).select(
        ["task_id", "arm", "repeat", "action", "input", "refs"]
    )
    tables = (questions, job.read_all("answers", ANSWERS), job.read_all("trials", TRIAL_ANSWERS), steps)
    gold, answers, trials, own_steps = (table.to_pylist() for table in tables)
    job.write(grade(gold, answers, trials, own_steps, libraries, job.spec)._asdict())
    job.write({"questions": questions})
