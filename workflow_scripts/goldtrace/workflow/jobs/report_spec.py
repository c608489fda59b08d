"""The spec of the three report jobs, and the files that sum up a run's questions."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldtrace.io.manifest import results_manifest

SUMMARIES = {
    "per_task": "per_task_results.jsonl",
    "traces": "traces.jsonl",
    "failure_analysis": "failure_analysis.md",
    "budget_sweep": "budget_sweep.csv",
    "ablation_report": "ablation_report.md",
}
_OTHERS = ("figures/budget_sweep.svg", "figures/budget_sweep.pdf", "trials.parquet", "failures.parquet")


@dataclass(frozen=True)
class ReportSpec:
    provenance: dict[str, Any]
    """The content of provenance.json."""
    directions: Mapping[str, int]
    paid_logs: Path | None = None
    """The log folder of the paid agents, if any ran. Only the summary is told this and the cap."""
    max_usd: float | None = None


def remove_stale(out: Path) -> None:
    """Remove the summaries of an earlier run's questions, and keep the answers and any edited summary."""
    manifest = results_manifest(out)
    for name in (*SUMMARIES.values(), *_OTHERS, "questions.parquet"):
        manifest.remove(name)
