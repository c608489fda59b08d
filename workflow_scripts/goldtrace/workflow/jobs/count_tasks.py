"""Count the funnel, and stop a run that lacks its tasks before it replaces any result."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from goldtrace.errors import InputError
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.tasks.reasons import KEPT, explain_no_tasks
from goldtrace.workflow.jobs.job import Job


@dataclass(frozen=True)
class CountSpec:
    needs_code_tasks: bool
    frozen: Mapping[str, int] | None
    """How many `tasks` and `gold_files` a frozen set must come to."""


def run(job: Job[CountSpec]) -> None:
    tasks = job.read_all("tasks", schemas.TASKS).select(["repo", "kind"]).to_pydict()
    rejects = job.read_all("rejects", schemas.REJECTS).select(["repo", "kind", "reason"]).to_pydict()
    if expected := job.spec.frozen:
        gold = job.read_all("gold", schemas.GOLD).select(["task_id", "path"]).to_pydict()
        found = {"tasks": len(tasks["repo"]), "gold_files": len(set(zip(*gold.values(), strict=True)))}
        if found != expected:
            raise InputError(
                f"the frozen set has drifted: {found['tasks']} of its {expected['tasks']} tasks and "
                f"{found['gold_files']} of its {expected['gold_files']} gold files pass validation here; "
                "use full clones and the planned index settings"
            )
    if not tasks["repo"] and job.spec.needs_code_tasks:
        raise InputError(f"no task is left {explain_no_tasks(Counter(rejects['reason']))}")
    counts = Counter(zip(*rejects.values(), strict=True))
    counts.update((repo, kind, KEPT) for repo, kind in zip(*tasks.values(), strict=True))
    rows = (
        dict(zip(schemas.FUNNEL.names, (*key, count), strict=True)) for key, count in sorted(counts.items())
    )
    job.write({"funnel": from_rows(rows, schemas.FUNNEL)})
