"""The folder of episodes that `goldtrace sessions` writes, and that a run then reads."""

from pathlib import Path

TASKS, REJECTS, STEPS, RUNS, OVERVIEW = FILES = (
    "tasks.jsonl",
    "dropped.parquet",
    "steps.parquet",
    "runs.parquet",
    "overview.json",
)
KIND = "prompt2code"


def rejects_beside(task_file: Path) -> Path | None:
    """The episodes that gave no task, if `task_file` is of such a folder."""
    dropped = task_file.with_name(REJECTS)
    return dropped if task_file.name == TASKS and dropped.is_file() else None
