"""The rows of the gate's table: both versions' means, and their paired difference."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows
from goldtrace.report.results import Results
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare
from goldtrace.score.compare.strata import ALL

LATENCY = "latency_ms"

_QUALITY = ("mrr", "recall@5", "recall@20", "bcy@8k")
_COSTS = ("tokens", "duplicate_rate")


class Measure(NamedTuple):
    metric: str
    base: float | None
    candidate: float | None
    comparison: Row
    """Its row of the comparisons table."""


def scored(results: Results, arm: str) -> list[Measure]:
    """The primary metric, the usual others, then the costs."""
    costs = [metric for name in _COSTS for metric in results.metrics if metric.partition("@")[0] == name]
    return [
        Measure(metric, results.mean(results.baseline, metric), results.mean(arm, metric), comparison)
        for metric in dict.fromkeys([results.primary, *_QUALITY, *costs])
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
