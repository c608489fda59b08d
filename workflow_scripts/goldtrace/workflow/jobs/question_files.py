"""The files that sum up a run's questions, and so must go when a later run asks none."""

from pathlib import Path

SUMMARIES = {
    "per_task": "per_task_results.jsonl",
    "traces": "traces.jsonl",
    "failure_analysis": "failure_analysis.md",
    "budget_sweep": "budget_sweep.csv",
    "ablation_report": "ablation_report.md",
}
_OTHERS = ("figures/budget_sweep.svg", "figures/budget_sweep.pdf", "trials.parquet", "failures.parquet")


def remove_stale(out: Path) -> None:
    """The answers stay, so asking again only grades them."""
    # It goes last. Without it, a file with one of these names is not goldtrace's.
    if (questions := out / "questions.parquet").exists():
        for name in (*SUMMARIES.values(), *_OTHERS):
            (out / name).unlink(missing_ok=True)
        questions.unlink()
