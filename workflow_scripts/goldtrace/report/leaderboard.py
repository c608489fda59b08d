"""One row for each arm, best first."""

from collections import Counter

import numpy as np

from goldtrace.io.parquet import Row
from goldtrace.report.results import Results
from goldtrace.report.wording import interval, metric_label, number, p_value

_COMPARED = ("delta", "ci_low", "ci_high", "p", "p_holm", "wins", "ties", "losses", "detectable")
_HEADLINE_METRICS = (
    "mrr",
    "recall@5",
    "recall@20",
    "bcy@8k",
    "citation_f1",
    "abstention_accuracy",
    "forbidden_source",
    "current_source",
    "budget_used",
    "agreement",
)
_PERCENTILES = (50, 95, 99)


def leaderboard(results: Results) -> list[Row]:
    """`index_ms` is the shared index plus the arm's own preparation."""
    timings = results.rows("timings")
    rows = []
    for rank, arm in enumerate(results.ranked_arms, start=1):
        outcomes = results.outcomes[arm]
        statuses = Counter(outcome["status"] for outcome in outcomes)
        times = [outcome["ms"] for outcome in outcomes if outcome["ms"] is not None]
        comparison = results.comparison(arm) or {}
        index_ms = sum(timing["ms"] for timing in timings if timing["arm"] in (None, arm))
        rows.append(
            {"rank": rank, "arm": arm, "baseline": results.baseline, "tasks": len(outcomes)}
            | {results.primary: results.mean(arm)}
            | {name: comparison.get(name) for name in _COMPARED}
            | {metric: results.mean(arm, metric) for metric in results.metrics}
            | {"failed": statuses["failed"], "abstained": statuses["abstained"]}
            | {"not_run": statuses["not_run"]}
            | ({"is_oracle": results.is_oracle(arm)} if any(map(results.is_oracle, results.arms)) else {})
            | {
                f"latency_p{at}_ms": round(float(np.percentile(times, at)), 3) if times else None
                for at in _PERCENTILES
            }
            | (
                {}
                if results.is_questions
                else {"index_ms": None if results.scored_runs else round(index_ms, 3)}
            )
        )
    return rows


def short_table(results: Results, rows: list[Row]) -> list[list[str]]:
    """A heading row and the columns that fit a terminal."""
    others = [
        metric for metric in _HEADLINE_METRICS if metric in results.metrics and metric != results.primary
    ]
    heading = ["Arm", metric_label(results.primary), "Difference", "95% interval", "p (Holm)"]
    table = [[*heading, *map(metric_label, others), "Failed"]]
    for row in rows:
        compared = [number(row["delta"], "+"), interval(row), p_value(row["p_holm"])]
        if absence := results.absence(row["arm"]):
            table.append([results.label(row["arm"]), absence, *[""] * (len(table[0]) - 2)])
            continue
        table.append(
            [
                results.label(row["arm"]),
                number(row[results.primary]),
                *(["baseline", "", ""] if row["arm"] == results.baseline else compared),
                *(number(row[metric]) for metric in others),
                str(row["failed"]),
            ]
        )
    return table
