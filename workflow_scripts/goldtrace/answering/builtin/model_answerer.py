"""A model behind an OpenAI-compatible endpoint, with the document tools."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldtrace.agents.chat.conversation import REMINDERS, ChatAgent
from goldtrace.agents.chat.settings import ChatSettings, chat_identity
from goldtrace.agents.protocol import OnMain, RunBudget
from goldtrace.agents.settings import Count
from goldtrace.agents.tools import offer
from goldtrace.answering.environment import COSTS, REVISION, DocumentTools
from goldtrace.answering.paid import PaidAnswer, PaidQuestion
from goldtrace.answering.protocol import Answer
from goldtrace.errors import InputError, nearest

_NOT_OFFERED = "search_ranked"  # its results change with every refit, and each run would be paid for again
_PROMPT = """Answer this question from a collection of documents, which you can see only through the tools.

Question: {question}

Your budget is {budget}, and each call takes its cost from it: {costs}. Spend no more than you need.

Documents may be out of date or disagree. End with `final_answer`: quote the few words or sentences that \
answer the question, and cite the passages that they stand in by the ids that the tools showed. If the \
documents do not say, or the question assumes something untrue, end with `abstain`."""


@dataclass(frozen=True)
class Settings(ChatSettings):
    repeats: Count = 1
    """How many times each question is asked."""
    budget: Count | None = None
    """A budget for every question, in place of each one's own."""
    without: Sequence[str] = ()
    """Tools that it is not given."""
    max_turns: Count = 20
    """After this many requests, it has one more in which to answer."""


def identity(settings: Settings) -> dict[str, Any]:
    optional = [name for name in COSTS if name not in ("final_answer", "abstain", _NOT_OFFERED)]
    if unknown := [name for name in settings.without if name not in optional]:
        raise InputError(f"'{unknown[0]}' is no tool that it can do without; {nearest(unknown[0], optional)}")
    return chat_identity(settings) | {
        "turns": settings.max_turns,
        "words": [_PROMPT, REMINDERS],
        "tools": [
            REVISION,
            *([cost, *offer(getattr(DocumentTools, name))] for name, cost in _costs(settings).items()),
        ],
    }


def _costs(settings: Settings) -> dict[str, float]:
    return {name: cost for name, cost in COSTS.items() if name not in (*settings.without, _NOT_OFFERED)}


class _ModelTools(DocumentTools):
    """The tools, with a limit on requests: a refused call takes nothing from the budget, but is billed."""

    def __init__(self, asked: PaidQuestion, settings: Settings) -> None:
        super().__init__(*asked, (*settings.without, _NOT_OFFERED))
        self._max_requests = settings.max_turns

    @property
    def is_answer_due(self) -> bool:
        return self.is_spent or self.spent >= self.budget or self.trace.turns >= self._max_requests

    @property
    def is_over(self) -> bool:
        return super().is_over or self.trace.turns > self._max_requests


class Arm(ChatAgent):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._settings = settings

    def perform(self, asked: PaidQuestion, log: Path, on_main: OnMain, budget: RunBudget) -> None:
        tools = on_main(lambda: _ModelTools(asked, self._settings))
        costs = ", ".join(f"{name} {cost:g}" for name, cost in _costs(self._settings).items())
        prompt = _PROMPT.format(question=asked.question, budget=asked.budget, costs=costs)
        self.converse(tools, prompt, log, on_main, budget, lambda: tools.outcome().answer._asdict())

    def read(self, asked: PaidQuestion, log: Path) -> PaidAnswer:
        answer = Answer(**self.conclusion(log))
        if gone := {*answer.citations, *answer.evidence} - asked.library.by_id.keys():
            raise ValueError(f"it cites {min(gone)}, which is no longer a passage")
        return PaidAnswer(**vars(super().read(asked, log)), given=answer)

    def searches_match(self, asked: PaidQuestion, log: Path) -> bool:
        return True  # it has no retriever, and its own tools' revision is in the key
