"""Write report.html."""

import json
from pathlib import Path

from goldtrace.io.atomic import write_text
from goldtrace.report.page import Documents, render
from goldtrace.report.questions.track import tracks
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    code, questions = tracks(job.inputs, job.spec["provenance"], job.spec["directions"])
    figures = {path.stem: path.read_text(encoding="utf-8") for path in map(Path, job.inputs["figures"])}
    summary = json.loads(job.source("summary").read_bytes()) if job.inputs["summary"] else {}
    documents = Documents(questions, summary["questions"]) if questions else None
    write_text(job.target("page"), render(code, figures, documents, summary.get("spending")))
