"""mini-swe-agent's `.traj.json` files, with commands in the text or in tool calls."""

import re
from collections.abc import Iterator, Sequence

from goldtrace.agents.traces.records import Step, Trace
from goldtrace.agents.traces.values import (
    LogFormat,
    Record,
    call,
    chat_usage,
    kind_of,
    objects,
    part,
    read_exit_status,
    span_ms,
    text_of,
    total,
)

_BLOCK = re.compile(
    r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```|<(?:mswea_)?bash_(?:command|code)>(.*?)</\w+_(?:command|code)>",
    re.DOTALL,
)


def recognises(records: Sequence[Record]) -> bool:
    log = records[0]
    return "mini_version" in part(log, "info") or (isinstance(log.get("messages"), list) and "info" in log)


def read(records: Sequence[Record]) -> Trace:
    log, trace = records[0], Trace()
    messages = objects(log.get("messages"))
    waiting: list[Step] = []
    for message in messages:
        if message.get("role") == "assistant":
            trace.turns += 1
            waiting = _calls(message, trace.turns)
            trace.steps += waiting
        elif waiting and message.get("role") in ("user", "tool"):
            waiting.pop(0).output = text_of(message.get("content"))
    for step in trace.steps:
        step.cwd = "."  # each command has a shell of its own
    trace.usage = total(chat_usage(part(message, "extra", "response", "usage")) for message in messages)
    trace.ms = span_ms(part(message, "extra") | message for message in messages)
    trace.root = text_of(part(log, "info", "config", "environment").get("cwd")) or None
    read_exit_status(trace, part(log, "info"))
    if trace.steps and trace.patch and trace.steps[-1].output == trace.patch:
        trace.steps[-1].output = ""  # the run ended there, so the model never got it
    return trace


def unread(records: Sequence[Record]) -> Iterator[str]:
    if not isinstance(messages := records[0].get("messages"), list):
        yield "no messages"
    for message in objects(messages):
        if message.get("role") not in ("system", "user", "assistant", "tool", "exit"):
            yield kind_of(message, "role")


def _calls(message: Record, turn: int) -> list[Step]:
    text = text_of(message.get("content"))
    if functions := [part(one, "function") for one in objects(message.get("tool_calls"))]:
        return [call(function.get("name"), function.get("arguments"), turn, text) for function in functions]
    # Newer logs say what was run, however the config has the model write it.
    run = [text_of(action.get("command")) for action in objects(part(message, "extra").get("actions"))]
    commands, said = run or ["".join(found).strip() for found in _BLOCK.findall(text)], _BLOCK.sub("", text)
    if len(commands) != 1:  # nothing was run, and the model got a complaint
        return [Step("malformed", "\n".join(commands), turn=turn, reason=said.strip(), warnings=["error"])]
    return [call("bash", {"command": commands[0]}, turn, said)]


FORMAT = LogFormat(recognises, read, unread, order=50, tools={"shell": ["bash"]}, run_key="messages")
