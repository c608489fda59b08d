"""Put questions to one agent: as they are, under each budget, and without each of its tools."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from goldtrace.answering.documents.library import Library
from goldtrace.answering.environment import NO_ANSWER, DocumentTools
from goldtrace.answering.protocol import Answer, Answerer, Attempt
from goldtrace.arms.faults import Overdue, deadline
from goldtrace.arms.runner import describe_error
from goldtrace.io.parquet import Row

_STARVED = (
    "IndexError",
    "KeyError",
    "ValueError",
    "TypeError",
    "AttributeError",
    "StopIteration",
    "ToolError",
)
"""How an agent fails when a trial denies it the passages that it counts on. That is the trial's result."""


def attempt(
    agent: Answerer,
    library: Library,
    question: str,
    budget: int,
    without: Sequence[str] = (),
    timeout_s: float = 300,
) -> Attempt:
    """Whatever the agent does, this returns."""
    tools, started = DocumentTools(library, question, budget, without), time.perf_counter()
    try:
        with deadline(timeout_s):
            agent.answer(tools)
        result = tools.outcome()
    except (Exception, SystemExit, Overdue) as error:
        tools.trace.end, tools.trace.error = "failed", describe_error(error)
        result = Attempt(Answer(), tools.trace, tools.spent)
    result.trace.ms = (time.perf_counter() - started) * 1000
    return result


def answer_row(asked: Row, arm: str, result: Attempt, repeat: int = 0) -> Row:
    return result.answer._asdict() | {
        "task_id": asked["task_id"],
        "arm": arm,
        "repeat": repeat,
        "end": result.trace.end,
        "error": result.trace.error,
        "answer": result.answer.text.encode(errors="replace").decode(),
        "budget": asked["budget"],
        "spent": result.spent,
    }


def needs_retry(answers: Sequence[Row], tried: Sequence[Row]) -> bool:
    """Whether an agent that is not paid crashed or timed out, which another run may not."""
    errors = {row["error"] for row in answers if row["end"] == "failed"}
    errors |= {
        row["error"] for row in tried if row["end"] == "failed" and not row["error"].startswith(_STARVED)
    }
    return bool(errors - {NO_ANSWER})


def trials(
    agent: Answerer, tools: Sequence[str], library: Library, asked: Row, own: Attempt, spec: Mapping[str, Any]
) -> Iterator[Row]:
    """`own` is the attempt with the question's own budget and all tools.

    With `only_asks`, the agent learns of its budget and tools only through `can` and `allows`. It
    is not run again where each of those would answer as before.
    """
    made = {asked["budget"]: own}

    def again(budget: int, *without: str) -> Attempt:
        for before, result in made.items() if spec["only_asks"] else ():
            if result.asked is not None and all(
                (total <= before) == (total <= budget and tool not in without) for tool, total in result.asked
            ):
                return result
        return attempt(agent, library, asked["question"], budget, without, spec["timeout_s"])

    for budget in spec["budgets"]:
        result = made[budget] = made.get(budget) or again(budget)
        yield answer_row(asked | {"budget": budget}, spec["arm"], result) | {
            "experiment": "budget",
            "setting": str(budget),
        }
    for tool in tools if spec["ablate"] else ():
        yield answer_row(asked, spec["arm"], again(asked["budget"], tool)) | {
            "experiment": "without",
            "setting": tool,
        }
