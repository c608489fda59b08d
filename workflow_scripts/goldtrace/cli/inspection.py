"""`goldtrace inspect`: one task, and an arm's files or steps on it."""

import argparse
import json
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from goldtrace.answering.documents.evidence import covers
from goldtrace.cli.finished import read_finished
from goldtrace.errors import InputError, nearest
from goldtrace.io.parquet import Row
from goldtrace.io.text import printable
from goldtrace.report.results import QuestionResults, Results, results_in
from goldtrace.report.steps import gold_in_words, reads_gold, step_remarks
from goldtrace.report.task_view import (
    answer_in_words,
    answer_view,
    arm_view,
    gold_answer_in_words,
    question_view,
    task_view,
)
from goldtrace.report.wording import counted, metric_label, number, shortened
from goldtrace.tasks.candidate import QUESTION

_QUERY_LINES, _OUTPUT_LINES, _LINE_CHARS, _TOP_FILES, _EXAMPLES = 12, 4, 160, 10, 3
_MAIN_METRICS = ("overall", "holds_answer")
_WRAP_CHARS = 100
_OF_RUN = ("repeats", "run", "said", "steps")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Show one task or question of a finished run: how each arm did, or one arm's files or steps."
    )
    add = parser.add_argument
    add("task", metavar="TASK", help="a task's or question's id, or enough of its start")
    add("--arm", metavar="NAME", help="show this agent's steps, or this ranker's top files")
    add("--out", default="results", metavar="DIR", help="the run (default: results)")
    add("--repeat", type=int, metavar="N", help="which of an agent's runs, from 0 (default: the first made)")
    add("--json", action="store_true", help="print JSON, with all the text that the tables keep")


def execute(arguments: argparse.Namespace) -> int:
    out = Path(arguments.out).expanduser()
    run = read_finished(out)
    task = _find(run.tasks, arguments.task)
    code, questions = results_in(out, run.provenance)
    results = questions if task["kind"] == QUESTION else code
    assert results, "a run has arms for each of its tasks"
    if arguments.arm is None and arguments.repeat is not None:
        raise InputError("--repeat chooses among one agent's runs; name it with --arm")
    if arguments.arm not in (None, *results.all_arms):
        lacks = f"has no arm '{arguments.arm}'{' for questions' * results.is_questions}"
        raise InputError(f"{out}: {lacks}; {nearest(arguments.arm, results.all_arms)}")
    names = [arguments.arm] if arguments.arm else results.all_arms
    arms = [arm_view(results, task["task_id"], arm, arguments.repeat) for arm in names]
    if isinstance(results, QuestionResults):
        view = question_view(results, task["task_id"])
        arms = [
            answer_view(results, task["task_id"], arm["arm"], arguments.repeat)
            | {key: arm[key] for key in _OF_RUN}
            for arm in arms
        ]
        lines = _question_lines(view, arms)
    else:
        view = task_view(results, task)
        lines = _code_lines(results, view, arms, bool(arguments.arm))
    text = (printable(line).rstrip() for line in lines)
    print(json.dumps(view | {"arms": arms}, indent=1) if arguments.json else "\n".join(text))
    return 0


def _find(tasks: Sequence[Row], start: str) -> Row:
    exact = [task for task in tasks if task["task_id"] == start]
    found = exact or [task for task in tasks if task["task_id"].startswith(start)]
    if len(found) == 1:
        return found[0]
    examples = ", ".join(task["task_id"] for task in (found or tasks)[:_EXAMPLES])
    problem = f"the ids of {len(found):,} tasks start" if found else "no task's id starts"
    raise InputError(printable(f"{problem} with '{start}'; give one such as {examples}"))


def _code_lines(results: Results, task: Row, arms: Sequence[Row], in_detail: bool) -> Iterator[str]:
    width = max(len(results.label(arm["arm"])) for arm in arms)
    yield from (*_task_lines(task), "")
    yield from (f"{results.label(arm['arm']):<{width}}  {_outcome(arm, task['gold'])}" for arm in arms)
    if in_detail:
        yield from _detail_lines(arms[0], task["gold"])


def _question_lines(question: Row, arms: Sequence[Row]) -> Iterator[str]:
    """A question with each agent's answer, and the steps too if there is only one agent."""
    gold = question["gold"]
    yield f"Question {question['task_id']} on {question['corpus']}: {', '.join(question['tags'])}"
    yield from _wrapped(question["question"], "  | ")
    yield "Gold"
    yield from _wrapped(gold_answer_in_words(gold), "  | ")
    yield from (f"  {key.capitalize()}: {name}" for key in ("evidence", "forbidden") for name in gold[key])
    for arm in arms:
        overall = [f"{m} {number(arm['scores'][m])}" for m in _MAIN_METRICS if m in arm["scores"]][:1]
        yield from (
            "",
            f"{arm['arm']}: {'; '.join(filter(None, [*overall, arm['failure'], _outcome(arm, ())]))}",
        )
        yield from _wrapped(answer_in_words(arm), "  | ")
        for name in arm["citations"]:
            yield f"  Cites: {name}{' (gold)' * any(covers(own, name) for own in gold['evidence'])}"
    if len(arms) > 1:
        yield from ("", "Add --arm NAME for an agent's scores and steps.")
        return
    yield from _wrapped(
        ", ".join(f"{metric_label(m)} {number(v)}" for m, v in arms[0]["scores"].items()), "  "
    )
    yield from _step_lines(arms[0]["steps"], "cost")


def _wrapped(text: str, margin: str) -> Iterator[str]:
    return (margin + part for line in text.splitlines() for part in textwrap.wrap(line, _WRAP_CHARS))


def _task_lines(task: Row) -> Iterator[str]:
    where = f" at {task['base_commit'][:10]}" if task["base_commit"] else ""
    yield f"Task {task['task_id']}: {task['kind']} in {task['repo']}{where}"
    yield from _excerpt(task["query"], _QUERY_LINES, "  | ")
    yield from (f"Given: {path}" for path in task["given"])
    yield from (f"Gold:  {path}" for path in task["gold"] or ["none"])


def _outcome(arm: Row, gold: Sequence[str]) -> str:
    if "said" in arm:
        others = f" (repeat {arm['run']['repeat']}; {len(arm['repeats'])} in all)" * (len(arm["repeats"]) > 1)
        return f"{arm['said']}{others}"
    if arm["status"] != "ok":
        return ": ".join(filter(None, (arm["status"].replace("_", " "), arm["error"])))
    ranks, missed = ", ".join(map(str, arm["gold_ranks"].values())), len(gold) - len(arm["gold_ranks"])
    return (
        "; ".join(filter(None, (ranks and f"gold at {ranks}", f"{missed} missed" * bool(missed))))
        or "answered"
    )


def _step_lines(steps: Sequence[Row], cost: str) -> Iterator[str]:
    if steps:
        yield from ("", f"  Step {cost.capitalize():>7} {'Total':>8}  (* marks a step that reads gold)")
    for step in steps:
        mark, indent = "*" if reads_gold(step) else " ", " " * 25
        call = shortened(" ".join(f"{step['action']} {step['input']}".split()), _LINE_CHARS)
        yield f"{mark} {step['step']:>4} {step[cost] or 0:>7,.0f} {step['total']:>8,.0f}  {call}"
        if step["gold"]:
            yield f"{indent}GOLD: {gold_in_words(step)}"
        yield from (f"{indent}({shortened(remark, _LINE_CHARS)})" for remark in step_remarks(step))
        yield from _excerpt(step["reason"], _OUTPUT_LINES, f"{indent}> ")
        yield from _excerpt(step["output"], _OUTPUT_LINES, f"{indent}| ")


def _detail_lines(arm: Row, gold: Sequence[str]) -> Iterator[str]:
    yield from _step_lines(arm.get("steps", ()), "tokens")
    if files := arm["run"]["answer"] if "run" in arm else arm["files"]:
        yield from ("", "Answer" if "run" in arm else "Top files")
    for rank, path in enumerate(files, start=1):
        if rank <= _TOP_FILES or path in gold:
            yield f"{'*' if path in gold else ' '} {rank:>4}  {path}"
    if len(files) > _TOP_FILES:
        yield f"        of {counted(len(files), 'file')}"


def _excerpt(text: str, max_lines: int, margin: str) -> Iterator[str]:
    lines = text.expandtabs(4).splitlines()
    yield from (margin + shortened(line, _LINE_CHARS) for line in lines[:max_lines])
    if len(lines) > max_lines:
        yield f"{margin}…"
