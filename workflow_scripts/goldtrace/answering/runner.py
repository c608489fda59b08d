"""Put questions to one answerer: as they are, under each budget, and without each of its tools."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldtrace.answering.documents.library import Library
from goldtrace.answering.environment import DocumentTools
from goldtrace.answering.protocol import Answer, Answerer, Attempt
from goldtrace.arms.faults import guarded
from goldtrace.io.parquet import Row

_ABLATION_ERRORS = (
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
    """Put one question to an answerer. A crash or a timeout gives a failed attempt."""
    tools = DocumentTools(library, question, budget, without)

    def answer() -> Attempt:
        agent.answer(tools)
        return tools.outcome()

    ran = guarded(answer, timeout_s)
    if ran.value is None:
        tools.trace.end, tools.trace.error = "failed", ran.error
    result = ran.value or Attempt(Answer(), tools.trace, tools.spent)
    result.trace.ms = ran.ms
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


def ends(answers: Sequence[Row], tried: Sequence[Row]) -> list[tuple[str, str | None]]:
    """How each attempt ended, leaving out the failures that a trial itself caused."""
    unforced = (row for row in tried if not (row["error"] or "").startswith(_ABLATION_ERRORS))
    return [(row["end"], row["error"]) for row in (*answers, *unforced)]


@dataclass(frozen=True)
class TrialSettings:
    """The budget sweep and the tool ablation that each question gets, and the time limit of an attempt."""

    budgets: Sequence[int]
    ablate: bool
    timeout_s: float


def trials(
    arm: str,
    agent: Answerer,
    tools: Sequence[str],
    library: Library,
    asked: Row,
    own: Attempt,
    settings: TrialSettings,
    only_asks: bool,
) -> Iterator[Row]:
    """Ask a question again under each budget and without each tool.

    `own` is the attempt with the question's own budget and all tools.

    With `only_asks`, the agent learns of its budget and tools only through `can` and `allows`. It is not
    run again where each of those would answer as before.
    """
    made = {asked["budget"]: own}

    def again(budget: int, *without: str) -> Attempt:
        for before, result in made.items() if only_asks else ():
            if result.asked is not None and all(
                (total <= before) == (total <= budget and tool not in without) for tool, total in result.asked
            ):
                return result
        return attempt(agent, library, asked["question"], budget, without, settings.timeout_s)

    for budget in settings.budgets:
        result = made[budget] = made.get(budget) or again(budget)
        yield answer_row(asked | {"budget": budget}, arm, result) | {
            "experiment": "budget",
            "setting": str(budget),
        }
    for tool in tools if settings.ablate else ():
        yield answer_row(asked, arm, again(asked["budget"], tool)) | {
            "experiment": "without",
            "setting": tool,
        }
