"""The agents' tokens to gold, costs and ratios."""

import math
from collections.abc import Iterator

from goldtrace.io.parquet import Row, group_rows
from goldtrace.report import tokens_to_gold
from goldtrace.report.agent_figures import agent_rows
from goldtrace.report.agents import FLAGS, flagged
from goldtrace.report.published.sheet import PublishedTable, picked
from goldtrace.report.results import Results
from goldtrace.report.retriever_join import joined
from goldtrace.report.tokens_to_gold import median_of
from goldtrace.report.trace_view import chosen_run, reads_gold
from goldtrace.score.compare.strata import ALL

_SEEDS = ("none", "random", "ranker", "oracle")


def agent_sheets(results: Results) -> Iterator[PublishedTable]:
    if not results.agents:
        return
    rows = [_figures(results, row) for row in agent_rows(results)]
    yield PublishedTable("agents", "Medians, in which inf is never, and means per task", rows)
    rows = [_ratio(results, finding) for finding in tokens_to_gold.findings(results)]
    yield PublishedTable("agent_ratios", "Tokens to gold against another agent's", rows)
    yield PublishedTable(
        "retriever_by_agent", "Tasks on which a retriever or an agent found gold", joined(results)
    )
    rows = [
        picked(row, "arm", "runs", "of") | {"flag": row["flag"] if row["flag"] in FLAGS else "other"}
        for row in flagged(results)
    ]
    yield PublishedTable("agent_flags", "Runs that may have seen too much, or whose log is cut off", rows)


def _figures(results: Results, row: Row) -> Row:
    medians = {name: math.inf if value is None else value for name, value in row["medians"].items()}
    return (
        picked(row, "arm", "is_oracle", "tasks", "runs")
        | {"seed": row["seed"] if row["seed"] in _SEEDS else None}
        | {f"median_{name}": value for name, value in (medians | _first_read(results, row["arm"])).items()}
        | {name: value for name, value in row["means"].items() if name != "ms"}
    )


def _first_read(results: Results, arm: str) -> Row:
    """Tokens to gold in two parts, on each task's first run. The read's own are of the runs that have one."""
    columns = ["task_id", "repeat", "tokens", "refs"]
    steps = group_rows(results.of_agent("steps", arm, columns).to_pylist(), "task_id")
    runs, before, reads = group_rows(results.runs[arm], "task_id"), [], []
    for task_id in results.trace_values(arm, "tokens_to_gold"):
        run = chosen_run(runs[task_id])
        marked = results.marked(task_id, [s for s in steps.get(task_id, []) if s["repeat"] == run["repeat"]])
        first = next(filter(reads_gold, marked), None)
        if first and run["end"] != "failed":
            reads.append(first["tokens"])
            before.append(first["total"] - first["tokens"])
        else:
            before.append(math.inf)
    return {"tokens_before_gold_read": median_of(before), "tokens_of_gold_read": median_of(reads)}


def _ratio(results: Results, finding: Row) -> Row:
    tested = results.comparisons[finding["arm"], ALL, tokens_to_gold.TESTED]
    medians = picked(finding, "median", "baseline_median")
    geometric = {"geometric_ratio": "delta", "geometric_low": "ci_low", "geometric_high": "ci_high"}
    is_unbounded = finding["ratio_low"] is not None and finding["ratio_high"] is None
    return (
        picked(finding, "arm", "baseline", "outcome", "tasks")
        | {name: math.inf if value is None else value for name, value in medians.items()}
        | picked(finding, "ratio", "ratio_low")
        | {"ratio_high": math.inf if is_unbounded else finding["ratio_high"]}
        | {name: None if tested[key] is None else 2 ** tested[key] for name, key in geometric.items()}
        | {"sooner": tested["wins"], "later": tested["losses"], "p_holm": tested["p_holm"]}
    )
