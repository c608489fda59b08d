"""One task of a finished run, and what the arms did on it."""

import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.errors import InputError
from goldtrace.io.parquet import Row
from goldtrace.report.results import Results
from goldtrace.report.trace_view import chosen_run
from goldtrace.report.wording import listed


def task_view(results: Results, task: Row) -> Row:
    shown = ("task_id", "repo", "kind", "base_commit", "query", "given")
    return {key: task[key] for key in shown} | {"gold": _gold(results, task["task_id"])}


def arm_view(results: Results, task_id: str, arm: str, repeat: int | None = None) -> Row:
    """Its ranking and, for an agent, one run with its steps: by default the first that took place."""
    gold = _gold(results, task_id)
    outcome = next(
        iter(_rows(results.of_arm("outcomes", arm), task_id)), {"status": "not_run", "error": None}
    )
    files = [row["path"] for row in _rows(results.of_arm("rankings", arm), task_id)]
    view = {
        "arm": arm,
        "is_oracle": results.is_oracle(arm),
        "status": outcome["status"],
        "error": outcome["error"],
    }
    view |= {
        "files": files,
        "gold_ranks": {path: at for at, path in enumerate(files, start=1) if path in gold},
    }
    runs = _rows(results.of_agent("runs", arm), task_id) if arm in results.agents else []
    repeats = [run["repeat"] for run in runs]
    if repeat is not None and repeat not in repeats:
        remedy = f"choose from {listed(list(map(str, repeats)))}" if runs else "leave out --repeat"
        raise InputError(f"{arm} has no repeat {repeat} of this task; {remedy}")
    if not runs:
        return view
    run = chosen_run(runs) if repeat is None else runs[repeats.index(repeat)]
    steps = [
        step for step in _rows(results.of_agent("steps", arm), task_id) if step["repeat"] == run["repeat"]
    ]
    marked = results.marked(task_id, steps)
    return view | {
        "repeats": repeats,
        "run": run,
        "said": results.in_words(run, marked),
        "steps": marked,
    }


def _gold(results: Results, task_id: str) -> list[str]:
    return list(dict.fromkeys(row["path"] for row in results.gold.get(task_id, [])))


def _rows(table: pa.Table, task_id: str) -> list[Row]:
    rows: list[Row] = table.filter(pc.field("task_id") == task_id).to_pylist()
    return rows
