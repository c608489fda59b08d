"""A model behind an OpenAI-compatible endpoint, with the closed tools."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from goldtrace.agents import prompts
from goldtrace.agents.chat.conversation import REMINDERS, ChatAgent
from goldtrace.agents.chat.settings import ChatSettings, chat_identity
from goldtrace.agents.environment import REVISION, Budgets, CodeTools, SnapshotText
from goldtrace.agents.protocol import AgentContext, Assignment, OnMain, RunBudget
from goldtrace.agents.settings import PaidSettings
from goldtrace.agents.tools import offer
from goldtrace.index.tokens import count_tokens

_CLOSING = "Look around with the tools, then call `submit` with the files' paths, most likely first."
_TOOLS = ("list_dir", "grep", "read_file", "search", "submit")


@dataclass(frozen=True)
class Settings(PaidSettings, Budgets, ChatSettings):
    pass


def identity(settings: Settings) -> dict[str, Any]:
    return chat_identity(settings) | {
        "budgets": [settings.max_turns, settings.max_tokens],
        "words": [*prompts.wording(_CLOSING), REMINDERS],
        "tools": [REVISION, *(offer(getattr(CodeTools, name)) for name in _TOOLS)],
    }


class Arm(ChatAgent):
    def __init__(self, settings: Settings, context: AgentContext) -> None:
        super().__init__(settings)
        self._tools = partial(CodeTools, budgets=settings, texts=SnapshotText(), search=context.search)

    def perform(self, assignment: Assignment, log: Path, on_main: OnMain, budget: RunBudget) -> None:
        toolbox = on_main(lambda: self._tools(assignment))
        self.converse(toolbox, prompts.task_prompt(assignment, _CLOSING), log, on_main, budget)

    def searches_match(self, assignment: Assignment, log: Path) -> bool:
        tools = self._tools(assignment)
        for step in self.read(assignment, log).steps:
            if not step.is_retriever:
                tools.tokens_left -= count_tokens(step.output)  # what is left decides where results are cut
            elif tools.call(step.action, step.input).output != step.output:
                return False
        return True
