"""A model behind an OpenAI-compatible endpoint, with the closed tools."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldtrace.agents import prompts
from goldtrace.agents.chat.conversation import REMINDERS, Chat
from goldtrace.agents.chat.settings import ChatSettings, chat_credentials, chat_identity
from goldtrace.agents.environment import REVISION, Budgets, CodeTools, SnapshotText
from goldtrace.agents.protocol import AgentContext, Assignment, Limited, OnMain, RunBudget
from goldtrace.agents.settings import PaidSettings
from goldtrace.agents.tools import offer
from goldtrace.agents.traces.records import Trace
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


credentials = chat_credentials


class Arm:
    limited: Limited = "by_request"

    def __init__(self, settings: Settings, context: AgentContext) -> None:
        self._settings, self._search = settings, context.search
        self._chat, self._texts = Chat(settings), SnapshotText()

    def perform(self, assignment: Assignment, log: Path, on_main: OnMain, budget: RunBudget) -> None:
        toolbox = on_main(lambda: CodeTools(assignment, self._settings, self._texts, self._search))
        self._chat.perform(toolbox, prompts.task_prompt(assignment, _CLOSING), log, on_main, budget)

    def read(self, assignment: Assignment, log: Path) -> Trace:
        return self._chat.read(log)

    def searches_match(self, assignment: Assignment, log: Path) -> bool:
        tools = CodeTools(assignment, self._settings, self._texts, self._search)
        for step in self._chat.read(log).steps:
            if not step.is_retriever:
                tools.tokens_left -= count_tokens(step.output)  # what is left decides where results are cut
            elif tools.call(step.action, step.input).output != step.output:
                return False
        return True

    def close(self) -> None:
        self._chat.close()
