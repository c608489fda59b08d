"""Write report.html."""

import json
from pathlib import Path

from goldtrace.io.atomic import write_text
from goldtrace.report.page import render
from goldtrace.report.results import run_results
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.report_spec import ReportSpec


def run(job: Job[ReportSpec]) -> None:
    results = run_results(job.inputs, job.spec.provenance, job.spec.directions)
    figures = {path.stem: path.read_text(encoding="utf-8") for path in map(Path, job.inputs["figures"])}
    write_text(job.target("page"), render(results, json.loads(job.source("summary").read_bytes()), figures))
