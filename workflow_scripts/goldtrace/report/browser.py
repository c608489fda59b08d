"""The data of the report's task browser: tasks, rankings and as many traces as the page may hold."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.io.parquet import Row, group_rows
from goldtrace.report.limits import MAX_CELL_CHARS, fitting
from goldtrace.report.results import Results
from goldtrace.report.trace_view import chosen_run, gold_in_words, reads_gold, step_remarks
from goldtrace.report.wording import shortened
from goldtrace.score.compare.strata import strata_of

MAX_TASKS = 20_000
TOP_FILES = 5
MAX_QUERY_CHARS = 2000
ALL_QUERY_CHARS = 5_000_000  # shared equally, so that a run of many long queries keeps a small page
MAX_PLACES = 6  # line ranges or definitions listed for one gold file

MAX_BYTES = 5_000_000
MAX_RUNS = 2000
MAX_STEPS = 60
MAX_CHARS = 240  # of each text of a step


def browser_data(results: Results, room: int) -> Row:
    """The newest tasks that fit in `room` bytes. Paths repeat, so each is stored once and given a number."""
    newest = sorted(results.tasks, key=lambda task: task["base_date"] or "")[::-1][:MAX_TASKS]
    kept = fitting(_tasks(results, newest), room)
    return {
        "arms": list(map(results.label, results.shown_arms)),
        "baseline": results.label(results.baseline),
        "paths": [path for _, paths in kept for path in paths],
        "tasks": [task for task, _ in kept],
    }


def _tasks(results: Results, tasks: list[Row]) -> Iterator[tuple[Row, list[str]]]:
    """Each with the paths that no earlier one has."""
    numbers: dict[str, int] = {}
    paths: list[str] = []

    def numbered(path: str) -> int:
        if numbers.setdefault(path, len(paths)) == len(paths):
            paths.append(path)
        return numbers[path]

    answers = [_answers(results, arm, [task["task_id"] for task in tasks]) for arm in results.shown_arms]
    kept = min(MAX_QUERY_CHARS, ALL_QUERY_CHARS // max(len(tasks), 1))
    for task in tasks:
        task_id, query, known = task["task_id"], task["query"], len(paths)
        gold = group_rows(results.gold.get(task_id, []), "path")
        left_out = len(query) - kept
        rest = f"\n[{left_out:,} more characters: goldtrace inspect {task_id} --json]" * (left_out > 0)
        shown = {
            "id": task_id,
            "base": ", ".join(filter(None, ((task["base_commit"] or "")[:10], task["base_date"]))),
            "strata": strata_of(task),
            "query": query[:kept] + rest,
            "given": [numbered(path) for path in task["given"]],
            "gold": [[numbered(path), _places(rows)] for path, rows in gold.items()],
            "arms": [
                [[numbered(path) for path in top], [ranks.get(path, 0) for path in gold], trouble]
                for top, ranks, trouble in (by_task[task_id] for by_task in answers)
            ],
        }
        yield shown, paths[known:]


def _answers(
    results: Results, arm: str, task_ids: list[str]
) -> dict[str, tuple[list[str], dict[str, int], str]]:
    """By task: the arm's top files, its gold ranks, and what went wrong if anything did."""
    rankings = results.of_arm("rankings", arm, ["task_id", "rank", "path"])
    best = rankings.filter(pc.less_equal(rankings["rank"], TOP_FILES)).select(["task_id", "path"])
    top: dict[str, list[str]] = {task_id: [] for task_id in task_ids}
    for task_id, path in zip(*best.to_pydict().values(), strict=True):
        top.get(task_id, []).append(path)
    ranks = results.gold_ranks(arm)
    return {
        task_id: (top[task_id], ranks.get(task_id, {}), _trouble(outcome))
        for outcome in results.outcomes[arm]
        if (task_id := outcome["task_id"]) in top
    }


def _trouble(outcome: Row) -> str:
    said = ": ".join(filter(None, (outcome["status"], outcome["error"])))
    return "" if outcome["status"] == "ok" else shortened(said, MAX_CELL_CHARS)


def _places(rows: list[Row]) -> str:
    spans = [(row["start_line"], row["end_line"]) for row in rows if row["start_line"]]
    lines = _some([str(start) if start == end else f"{start}–{end}" for start, end in spans])
    definitions = _some([row["definition"] for row in rows if row["definition"]])
    return (f"{'line' if lines.isdigit() else 'lines'} {lines}" if lines else "") + (
        f" in {definitions}" if definitions else ""
    )


def _some(items: list[str]) -> str:
    distinct = list(dict.fromkeys(items))
    return ", ".join(distinct[:MAX_PLACES]) + (", …" if len(distinct) > MAX_PLACES else "")


def trace_data(results: Results, task_ids: Sequence[str], room: int) -> Row:
    """Every agent's run on the first of `task_ids`, until `room` bytes are full."""
    wanted = task_ids[: MAX_RUNS // len(results.agents)]
    views = [_views(results, arm, wanted) for arm in results.agents]
    runs = ([task_id, [by_task.get(task_id) for by_task in views]] for task_id in wanted)
    tasks = fitting(runs, min(MAX_BYTES, room))
    return {"arms": results.agents, "labels": list(map(results.label, results.agents)), "tasks": tasks}


def _views(results: Results, arm: str, task_ids: Sequence[str]) -> dict[str, Row]:
    table = results.of_agent("steps", arm)
    table = table.filter(pc.is_in(table["task_id"], pa.array(task_ids, pa.string())))
    steps, runs = group_rows(table.to_pylist(), "task_id"), group_rows(results.runs[arm], "task_id")
    views = {}
    for task_id in runs.keys() & task_ids:
        run = chosen_run(runs[task_id])
        marked = results.marked(task_id, [s for s in steps.get(task_id, []) if s["repeat"] == run["repeat"]])
        first = next((step["step"] for step in marked if reads_gold(step)), MAX_STEPS)
        views[task_id] = {
            "said": results.in_words(run, marked),
            "repeats": len(runs[task_id]),
            "more": max(len(marked) - MAX_STEPS, 0),
            "steps": [
                _step(step, results.step_cost, results.is_questions or step["step"] <= first)
                for step in marked[:MAX_STEPS]
            ],
        }
    return views


def _step(step: Row, cost: str, has_output: bool) -> list[Any]:
    """Outputs are most of the size, so on code they end with the first read of gold."""
    texts = (
        step["action"],
        step["input"],
        step["reason"],
        step["output"] if has_output else "",
        gold_in_words(step),
    )
    short = [shortened(text, MAX_CHARS) for text in (*texts, "; ".join(step_remarks(step)))]
    return [step[cost] or 0, step["total"], int(reads_gold(step)), *short]
