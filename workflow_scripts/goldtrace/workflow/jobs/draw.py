"""Draw every figure as SVG and PDF."""

from pathlib import Path

from goldtrace.report.figures import draw
from goldtrace.report.results import run_results
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.report_spec import ReportSpec


def run(job: Job[ReportSpec]) -> None:
    results = run_results(job.inputs, job.spec.provenance, job.spec.directions)
    for svg, pdf in zip(map(Path, job.outputs["svg"]), map(Path, job.outputs["pdf"]), strict=True):
        draw(results, svg.stem, [svg, pdf])
