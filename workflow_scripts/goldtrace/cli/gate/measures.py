"""The rows of the gate's table: both versions' means, and their paired difference."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np

from goldtrace.arms.runner import is_failure
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows, read_rows
from goldtrace.report.results import Results
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare
from goldtrace.score.compare.strata import ALL
from goldtrace.workflow.jobs.compare_spec import CompareSpec
from goldtrace.workflow.jobs.run_arm import RunSpec, opened
from goldtrace.workflow.plan.plan import Plan

LATENCY = "latency_ms"

_QUALITY = (
    "mrr",
    "recall@5",
    "recall@20",
    "bcy@8k",
    "definition_mrr",
    "definition_acc@5",
    "cites_source",
    "abstention_accuracy",
)
_COSTS = ("tokens", "duplicate_rate", "answer_words")
Ask = Callable[[Row], tuple[Any, Row]]


class Measure(NamedTuple):
    metric: str
    base: float | None
    candidate: float | None
    comparison: Row
    """Its row of the comparisons table."""


def scored(results: Results, arm: str) -> list[Measure]:
    """The primary metric, its other view, the usual others, then the costs."""
    costs = [metric for name in _COSTS for metric in results.metrics if metric.partition("@")[0] == name]
    return [
        Measure(metric, results.mean(results.baseline, metric), results.mean(arm, metric), comparison)
        for metric in dict.fromkeys([results.primary, *results.beside_primary, *_QUALITY, *costs])
        if (comparison := results.comparison(arm, metric))
    ]


def timed(results: Results, arm: str, outcomes: Sequence[Row]) -> Measure:
    """Latency, with the statistics that quality gets."""
    asked = {row["task_id"] for row in outcomes}
    compared = compare(
        [task for task in results.tasks if task["task_id"] in asked],
        from_rows((row | {"metric": LATENCY, "value": row["ms"]} for row in outcomes), schemas.SCORES),
        [results.baseline, arm],
        {LATENCY: -1},
        CompareSettings(**results.config["compare"]),
    )
    means, comparisons = ({r["arm"]: r for r in t.to_pylist() if r["stratum"] == ALL} for t in compared)
    return Measure(LATENCY, means[results.baseline]["mean"], means[arm]["mean"], comparisons[arm])


def percentiles(outcomes: Sequence[Row], arm: str) -> dict[str, float]:
    times = [row["ms"] for row in outcomes if row["arm"] == arm]
    return {f"p{at}": round(float(np.percentile(times, at)), 3) for at in (50, 95)}


def time_afresh(plan: Plan, most: int) -> list[Row]:
    """The outcomes of the plan's arms on a seeded sample of at most `most` tasks.

    Both are timed now, turn by turn, as the times in a cached run come from another day's machine.
    """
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
