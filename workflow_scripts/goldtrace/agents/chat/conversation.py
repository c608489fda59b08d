"""The conversation loop of a model with a toolbox, whatever its tools and its prompt."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from goldtrace.agents.chat.client import ChatClient, DeadEnd, Meter
from goldtrace.agents.chat.replies import Completion, Message
from goldtrace.agents.chat.settings import ChatSettings
from goldtrace.agents.protocol import Limited, OnMain, RunBudget
from goldtrace.agents.tools import Toolbox
from goldtrace.agents.traces.records import Ref, Step, Trace, Usage
from goldtrace.agents.traces.values import total

REMINDERS = {
    "no_call": "That was no tool call. Call one of the tools; your answer counts only when a tool takes it.",
    "unparsed": "Your tool call could not be parsed. Try again, with a JSON object as its arguments.",
    "last_turn": "The budget is spent. Give your answer now, with the tool that takes it.",
}
"""All that the loop itself says, which belongs in an agent's identity."""
_NO_TOOLS = "the model never called a tool; check that it can, and that its server parses tool calls"


class ChatAgent:
    """The base of paid agents that are a model. A subclass gives each run a toolbox and a prompt."""

    limited: Limited = "by_request"

    def __init__(self, settings: ChatSettings) -> None:
        self._chat_settings, self._client = settings, ChatClient(settings)

    def converse(
        self,
        toolbox: Toolbox,
        prompt: str,
        log: Path,
        on_main: OnMain,
        budget: RunBudget,
        conclude: Callable[[], Any] | None = None,
    ) -> None:
        """Hold one conversation and write its log.

        `conclude` is called at its end. It gives JSON, which `conclusion` reads back.
        """
        started, trace = time.perf_counter(), toolbox.trace
        messages: list[Message] = [{"role": "user", "content": prompt}]
        billed: list[Usage | None] = []
        dead_end, meter = None, Meter(self._chat_settings, budget)
        try:
            while not toolbox.is_over:
                if toolbox.is_answer_due:
                    # Some templates refuse a user's message straight after a tool's.
                    messages[-1]["content"] += f"\n\n{REMINDERS['last_turn']}"
                reply = self._client.complete(messages, toolbox.tools, meter)
                billed += [] if reply.unparsed else [reply.usage]
                _extend(messages, reply, on_main(partial(_take_turn, toolbox, reply)))
        except DeadEnd as error:
            dead_end = str(error)
        concluded = {"conclusion": on_main(conclude)} if conclude else {}
        if dead_end is not None:
            trace.end, trace.error = "failed", dead_end
        # If any reply gave no usage there is none, since a part would pass for the whole.
        trace.usage = (total(filter(None, billed)) or Usage()) if all(billed) else None
        trace.ms = (time.perf_counter() - started) * 1000
        rows: list[dict[str, Any]] = [
            *({"message": message} for message in messages),
            {"billed": [usage and asdict(usage) for usage in billed]},
            {"trace": asdict(trace)} | concluded,
        ]
        log.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")

    def read(self, assignment: Any, log: Path) -> Trace:
        """The trace in a stored log, with its cost at today's prices."""
        stored = json.loads(log.read_bytes().splitlines()[-1])["trace"]
        steps = [Step(**step | {"refs": [Ref(*ref) for ref in step["refs"]]}) for step in stored["steps"]]
        usage = stored["usage"] and Usage(**stored["usage"])
        if not steps and stored["end"] == "turn_limit":
            stored |= {"end": "failed", "error": _NO_TOOLS}
        return Trace(**stored | {"steps": steps, "usage": usage, "usd": self._chat_settings.cost(usage)})

    def conclusion(self, log: Path) -> Any:
        return json.loads(log.read_bytes().splitlines()[-1])["conclusion"]

    def close(self) -> None:
        self._client.close()


def _take_turn(toolbox: Toolbox, reply: Completion) -> list[Step]:
    toolbox.next_turn()
    return [toolbox.call(call.name, call.arguments, reply.message["content"]) for call in reply.calls]


def _extend(messages: list[Message], reply: Completion, steps: Sequence[Step]) -> None:
    if steps:
        results = zip(reply.calls, steps, strict=True)
        messages.append(reply.message)
        messages += ({"role": "tool", "tool_call_id": c.id, "content": step.output} for c, step in results)
        return
    # Several servers refuse an empty message.
    messages.append(reply.message | {"content": reply.message["content"] or "(nothing)"})
    messages.append({"role": "user", "content": REMINDERS["unparsed" if reply.unparsed else "no_call"]})
