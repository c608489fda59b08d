"""Write the leaderboard, the ablations, the summaries, the questions' own files and the provenance."""

import json

from goldtrace.io.atomic import write_text
from goldtrace.report.results import run_results
from goldtrace.report.sections.ablations import ABLATIONS, ablation_rows
from goldtrace.report.sections.spending import spending
from goldtrace.report.summary import summarise, summary_files
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.report_spec import ReportSpec, remove_stale


def run(job: Job[ReportSpec]) -> None:
    results = run_results(job.inputs, job.spec.provenance, job.spec.directions)
    logs = job.spec.paid_logs
    summary = summarise(results, spending(str(logs), job.spec.max_usd) if logs else None)
    if not results.questions:
        remove_stale(job.target("json").parent)
    job.write({"ablations": ablation_rows(results.code) if results.code else ABLATIONS.empty_table()})
    for name, text in summary_files(results, summary).items():
        write_text(job.target(name), text)
    write_text(job.target("provenance"), json.dumps(job.spec.provenance, indent=1) + "\n")
