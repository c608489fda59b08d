"""Draw every figure as SVG and PDF."""

from pathlib import Path

from goldtrace.report.figures import SWEEP, draw
from goldtrace.report.questions.track import tracks
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    code, questions = tracks(job.inputs, job.spec["provenance"], job.spec["directions"])
    for svg, pdf in zip(map(Path, job.outputs["svg"]), map(Path, job.outputs["pdf"]), strict=True):
        results = questions if svg.stem == SWEEP else code
        assert results, "rules/report.smk asks only for the figures of the run's tracks"
        draw(results, svg.stem, [svg, pdf])
