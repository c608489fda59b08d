"""Each agent's medians and means, as numbers."""

import math
from statistics import fmean

import pyarrow.compute as pc

from goldtrace.agents.traces.records import CENSORED, HOOK
from goldtrace.io.parquet import Row
from goldtrace.report.results import Results, is_of_traces
from goldtrace.report.tokens_to_gold import median_of


def agent_rows(results: Results) -> list[Row]:
    """Of the agents that have scores. A median is null if it is "never", and left out if it is unknown."""
    return [_row(results, arm) for arm in results.agents if results.trace_values(arm, "tokens_to_gold")]


def _row(results: Results, arm: str) -> Row:
    spent, seeded = (results.trace_values(arm, metric) for metric in ("tokens_to_gold", "seed_tokens"))
    medians = {metric: median_of(results.trace_values(arm, metric).values()) for metric in CENSORED}
    medians["tokens_to_gold_after_seed"] = median_of([max(spent[task] - seeded[task], 0) for task in spent])
    runs = [run for run in results.runs[arm] if run["end"] != "not_run" and run["task_id"] in spent]
    hooks = results.of_agent("steps", arm, ["task_id", "action"]).filter(pc.field("action") == HOOK)
    means = {metric: results.mean(arm, metric) for metric in results.metrics if is_of_traces(metric)}
    means |= {
        "found": fmean(tokens < math.inf for tokens in spent.values()),
        "ms": fmean(times) if (times := [run["ms"] for run in runs if run["ms"] is not None]) else None,
        "hook_steps": sum(task in spent for task in hooks["task_id"].to_pylist()) / len(runs),
        "reached_limit": fmean(run["end"] in ("turn_limit", "token_limit") for run in runs),
    }
    return {
        "arm": arm,
        "seed": results.settings_of(arm).get("seed", "none"),
        "is_oracle": results.is_oracle(arm),
        "tasks": len(spent),
        "runs": len(runs),
        "medians": {name: None if v == math.inf else v for name, v in medians.items() if v is not None},
        "means": {name: value for name, value in means.items() if value is not None},
    }
