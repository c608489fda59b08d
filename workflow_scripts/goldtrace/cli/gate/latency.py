"""Time both versions now, turn by turn, as the times in a cached run come from another day's machine."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from goldtrace.arms.runner import is_failure
from goldtrace.io.parquet import Row, read_rows
from goldtrace.workflow.jobs.compare_spec import CompareSpec
from goldtrace.workflow.jobs.run_arm import RunSpec, opened
from goldtrace.workflow.plan.plan import Plan

Ask = Callable[[Row], tuple[Any, Row]]


def time_afresh(plan: Plan, most: int) -> list[Row]:
    """The outcomes of the plan's arms on a seeded sample of at most `most` tasks."""
    work, seed = plan.out / "work" / "repos", plan.spec(CompareSpec, "compare").settings.seed
    requests = {repo: read_rows(work / repo / "requests.parquet") for repo in plan.repos}
    names = sorted(row["task_id"] for rows in requests.values() for row in rows)
    chosen = set(random.Random(seed).sample(names, min(most, len(names))))
    outcomes: list[Row] = []
    for repo, rows in requests.items():
        if sample := [row for row in rows if row["task_id"] in chosen]:
            folders, arms = (work / repo / "index", work / repo / "history"), plan.values("merge_arm", "arm")
            specs = {arm: plan.spec(RunSpec, "run_arm", repo=repo, arm=arm) for arm in arms}
            with ExitStack() as stack:
                askers: dict[str, Ask] = {
                    arm: stack.enter_context(opened(spec, *folders)).ask for arm, spec in specs.items()
                }
                outcomes += in_turns(askers, sample, turn=len(outcomes) // len(askers))
    return outcomes


def in_turns(askers: Mapping[str, Ask], rows: Sequence[Row], turn: int = 0) -> Iterator[Row]:
    """Ask every arm each request. Who goes first alternates, so that neither warms caches for the other."""
    for arm, ask in askers.items():
        # Untimed: a process's first answer pays for imports and cold caches.
        if is_failure(outcome := ask(rows[0])[1]):
            yield outcome | {"task_id": rows[0]["task_id"], "arm": arm}
            return
    for place, row in enumerate(rows, start=turn):
        for arm in reversed(list(askers)) if place % 2 else askers:
            yield askers[arm](row)[1] | {"task_id": row["task_id"], "arm": arm}
