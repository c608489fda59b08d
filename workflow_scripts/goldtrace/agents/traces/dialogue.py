"""Build a trace from a conversation's events, for the readers whose logs hold the user's prompts."""

import re
from itertools import count
from typing import Any

from goldtrace.agents.traces.records import Bill, Prompt, Step, Trace, Usage
from goldtrace.agents.traces.values import call, seconds, text_of, total

# What agent programs and editors put into a user's message, or send in the user's name.
_ADDED = re.compile(
    r"<(system[-_]\w+|ide_\w+|local-command-\w+|command-message|bash-\w+|skill|image|turn_aborted"
    r"|\w+_(?:context|instructions|notification)|user_(?:action|shell_command))\b[^>]*>.*?</\1>"
    r"|\A<task-notification>.*|\A# AGENTS\.md instructions.*?</INSTRUCTIONS>"
    r"|\A\s*# (?:Context from|Files mentioned).*?\n## My request.*?\n|--- Content from referenced files ---.*"
    r"|</?command-(?:name|args)>|\[Request interrupted by user[^]]*]",
    re.DOTALL,
)
_WHOLLY_TAGGED = re.compile(r"<([a-z]+[-_][\w-]+)\b[^>]*>.*</\1>", re.DOTALL)
_contexts = count()


def users_words(text: str) -> str:
    text = _ADDED.sub("", text).strip()
    return "" if _WHOLLY_TAGGED.fullmatch(text) else text


class Context:
    """The steps that a model sees together, each of which is sent again with every later request."""

    def __init__(self) -> None:
        self._name, self._requests = str(next(_contexts)), 0
        self._steps: dict[int, tuple[Step, int]] = {}

    def request(self) -> None:
        self._requests += 1

    def add(self, step: Step) -> None:
        step.context, self._steps[id(step)] = self._name, (step, self._requests)

    def drop(self, step: Step) -> None:
        """Take out one step, as when an old output is cleared to make room."""
        if id(step) in self._steps:
            step.times_sent = max(self._requests - self._steps.pop(id(step))[1], 1)
            step.context = str(next(_contexts))

    def end(self) -> None:
        """End it, or start anew after a compaction."""
        for step, before in self._steps.values():
            step.times_sent = max(self._requests - before, 1)
        self._name, self._steps = str(next(_contexts)), {}


class Dialogue:
    def __init__(self, folder: Any = None) -> None:
        self.trace = Trace(end="cut_off", root=text_of(folder) or None)
        self.context, self.folder = Context(), self.trace.root
        self._calls: dict[str, Step] = {}
        self._said, self._is_replying = "", False

    def prompt(self, text: str, time: Any = None, branch: Any = None, commit: Any = None) -> None:
        self._is_replying = False
        if words := users_words(text):
            where = self.folder, text_of(branch) or None, text_of(commit) or None
            self.trace.prompts.append(Prompt(words, self.trace.turns, seconds(time), *where))

    def reply(self, is_new: bool = True) -> None:
        """Count a request to the model. If not `is_new`, only where it has had something to answer since."""
        if is_new or not self._is_replying:
            self.trace.turns += 1
            self.context.request()
            self._said, self._is_replying = "", True

    def bill(self, usage: Usage, usd: float | None = None) -> None:
        self.trace.bills.append(Bill(self.trace.turns, usage, usd))

    def say(self, text: str) -> None:
        if text.strip():
            self._said = self.trace.final_text = text
            self.trace.end, self.trace.error = "answered", None

    def call(self, key: Any, name: Any, arguments: Any, cwd: str | None = None) -> Step:
        self._calls[str(key)] = step = call(name, arguments, self.trace.turns, self._said)
        step.cwd, self.trace.final_text, self.trace.end = cwd, "", "cut_off"
        self.trace.steps.append(step)
        self.context.add(step)
        return step

    def result(self, key: Any, output: str, is_error: Any = False) -> Step | None:
        self._is_replying = False
        if step := self._calls.pop(str(key), None):
            step.output, step.warnings = output, ["error"] * bool(is_error)
        return step

    def subagent(self, own: Trace) -> None:
        """Add a subagent's steps and costs to the current turn."""
        for step in own.steps:
            step.turn = self.trace.turns
        self.trace.steps += own.steps
        self.trace.bills += (bill._replace(turn=self.trace.turns) for bill in own.bills)
        self.trace.flags = ["subagent"]

    def finished(self) -> Trace:
        trace = self.trace
        self.context.end()
        trace.usage = total(bill.usage for bill in trace.bills)
        trace.usd = sum(bill.usd or 0 for bill in trace.bills) or None
        return trace
