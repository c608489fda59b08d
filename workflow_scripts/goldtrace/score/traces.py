"""The trace metrics, from an agent's steps and the gold. docs/metrics.md defines them."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from statistics import fmean, median

import pyarrow as pa

from goldtrace.agents.traces.records import CENSORED, HOOK, SEED
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows, group_rows
from goldtrace.score.settings import ScoreSettings, budget_label

_HIGHER_IS_BETTER = (
    *(f"{what}_{how}" for what in ("answer", "read_file", "read_line") for how in ("precision", "recall")),
    *("answer_f1", "used_retriever", "retriever_calls"),
)
_LOWER_IS_BETTER = (
    *("log_tokens_to_gold", "capped_tokens_to_gold", "tool_calls", "tokens_received", "seed_tokens"),
    *("billed_tokens", "usd", "unattributed_share"),
)
_BILLED = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


def trace_directions(settings: ScoreSettings) -> dict[str, int]:
    """Each trace metric that can be averaged: with 1 if higher is better, and -1 if lower is."""
    found = (f"found@{budget_label(budget)}" for budget in settings.budgets)
    return dict.fromkeys((*found, *_HIGHER_IS_BETTER), 1) | dict.fromkeys(_LOWER_IS_BETTER, -1)


def score_traces(gold: pa.Table, steps: pa.Table, runs: pa.Table, settings: ScoreSettings) -> pa.Table:
    """Score one arm's traces, with repeats averaged. No-gold tasks and runs that were not made get no row."""
    gold_by_task, rows = group_rows(gold.to_pylist(), "task_id"), []
    needed = ["task_id", "repeat", "action", "turn", "tokens", "refs", "is_retriever", "is_attributed"]
    steps_by_task = group_rows(steps.select(needed).to_pylist(), "task_id")
    made = (run for run in runs.to_pylist() if run["end"] != "not_run" and run["task_id"] in gold_by_task)
    for task_id, repeats in group_rows(made, "task_id").items():
        own = group_rows(steps_by_task.get(task_id, []), "repeat")
        values = [
            _measure(gold_by_task[task_id], own.get(run["repeat"], []), run, settings) for run in repeats
        ]
        for metric in dict.fromkeys(name for one in values for name in one):
            value = (median if metric in CENSORED else fmean)(
                [one[metric] for one in values if metric in one]
            )
            names = {"task_id": task_id, "arm": repeats[0]["arm"], "metric": metric}
            rows.append(names | {"value": value if math.isfinite(value) else None})
    return from_rows(rows, schemas.SCORES)


def _measure(
    gold_rows: Sequence[Row], steps: Sequence[Row], run: Row, settings: ScoreSettings
) -> dict[str, float]:
    calls = [step for step in steps if step["action"] not in (SEED, HOOK)]
    costs: dict[str, float] = {
        "tool_calls": len(calls),
        "tokens_received": sum(step["tokens"] for step in steps),
        "seed_tokens": sum(step["tokens"] for step in steps if step["action"] == SEED),
        "retriever_calls": sum(step["is_retriever"] for step in calls),
        "used_retriever": any(step["is_retriever"] for step in calls),
        "unattributed_share": _share(sum(not step["is_attributed"] for step in calls), len(calls)),
    }
    if run["input_tokens"] is not None:
        costs["billed_tokens"] = sum(run[name] for name in _BILLED)
    if run["usd"] is not None:
        costs["usd"] = run["usd"]
    # What a failed run cost is real, but it gets no credit for anything that it found.
    steps, answer = ([], []) if run["end"] == "failed" else (steps, run["answer"])
    return _costs_to_gold(gold_rows, steps, settings) | _overlaps(gold_rows, steps, answer) | costs


def _costs_to_gold(
    gold_rows: Sequence[Row], steps: Sequence[Row], settings: ScoreSettings
) -> dict[str, float]:
    gold, gold_lines = {row["path"] for row in gold_rows}, _lines(gold_rows)
    tokens = list(accumulate(step["tokens"] for step in steps))
    calls = list(accumulate(step["action"] not in (SEED, HOOK) for step in steps))
    refs = [[ref for ref in step["refs"] if ref["path"] in gold] for step in steps]

    def first(clock: Sequence[int], hits: Iterable[object]) -> float:
        return next((float(now) for now, hit in zip(clock, hits, strict=True) if hit), math.inf)

    reads = [any(ref["shown"] == "read" for ref in own) for own in refs]
    capped = min(spent := first(tokens, reads), max(settings.budgets))
    values = {
        "tokens_to_gold": spent,
        "turns_to_gold": first([step["turn"] for step in steps], reads),
        "steps_to_gold": first(calls, reads),
        "tokens_to_named": first(tokens, refs),
        "tokens_to_glimpsed": first(tokens, (any(ref["shown"] != "named" for ref in own) for own in refs)),
        "capped_tokens_to_gold": capped,
        "log_tokens_to_gold": math.log2(max(capped, 1)),
    }
    if gold_lines:
        values["tokens_to_gold_line"] = first(tokens, (_lines(own) & gold_lines for own in refs))
    return values | {f"found@{budget_label(budget)}": float(spent <= budget) for budget in settings.budgets}


def _overlaps(gold_rows: Sequence[Row], steps: Sequence[Row], answer: Sequence[str]) -> dict[str, float]:
    gold, gold_lines = {row["path"] for row in gold_rows}, _lines(gold_rows)
    read = [ref for step in steps for ref in step["refs"] if ref["shown"] == "read"]
    pairs: dict[str, tuple[set[object], set[object]]] = {
        "answer": (set(answer), gold),
        "read_file": ({ref["path"] for ref in read}, gold),
    }
    if gold_lines:
        pairs["read_line"] = (_lines(read), gold_lines)
    values = {"answer_f1": _share(2 * len(gold.intersection(answer)), len(gold) + len(answer))}
    for name, (got, wanted) in pairs.items():
        values[f"{name}_precision"] = _share(len(got & wanted), len(got))
        values[f"{name}_recall"] = _share(len(got & wanted), len(wanted))
    return values


def _lines(spans: Iterable[Row]) -> set[object]:
    known = (span for span in spans if span["start_line"] is not None)
    return {
        (span["path"], line) for span in known for line in range(span["start_line"], span["end_line"] + 1)
    }


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
