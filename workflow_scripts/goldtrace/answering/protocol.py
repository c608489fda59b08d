"""The answerer protocol, and the answer that it gives.

An answerer is a module of goldtrace.answering.builtin, and its `Arm(settings)` is an `Answerer`. One that
lists `TOOLS` must learn of its budget and tools only through `can` and `allows`.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from goldtrace.agents.traces.records import Trace

if TYPE_CHECKING:
    from goldtrace.answering.environment import DocumentTools


class Answer(NamedTuple):
    text: str = ""
    citations: Sequence[str] = ()
    """Passages, by id."""
    evidence: Sequence[str] = ()
    """The passages that the agent thinks best, best first."""
    abstained: bool = False


class Attempt(NamedTuple):
    answer: Answer
    trace: Trace
    spent: float | None
    """None for an assistant, which has no budget."""
    asked: frozenset[tuple[str, int]] | None = None
    """Each tool and total cost for which it was checked whether the budget allows it."""


class Answerer(Protocol):
    def answer(self, tools: "DocumentTools") -> None:
        """Work on `tools.question`, and end by calling `final_answer` or `abstain`."""
