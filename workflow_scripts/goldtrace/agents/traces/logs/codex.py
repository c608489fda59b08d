"""Codex's events, from `codex exec --json`. They do not mark requests, so each call is a turn."""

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
    text_of,
    total,
)

_EVENTS = (
    *("thread.started", "turn.started", "turn.completed", "turn.failed"),
    *("item.started", "item.updated", "item.completed", "error"),
)
_NO_CALLS = ("agent_message", "reasoning", "todo_list", "error")


def recognises(records: Sequence[Record]) -> bool:
    return any(record.get("type") in ("thread.started", "item.completed") for record in records)


def read(records: Sequence[Record]) -> Trace:
    trace, usages, said = Trace(end="cut_off"), [], ""
    for event in records:
        kind, item = event.get("type"), part(event, "item")
        if kind == "turn.started":
            trace.end, trace.error = "cut_off", None
        elif kind == "turn.completed":
            trace.end = "answered"
            usages.append(chat_usage(part(event, "usage")))
        elif kind == "turn.failed":
            trace.error = text_of(part(event, "error").get("message")) or "the turn failed"
            trace.end = "token_limit" if "context window" in trace.error else "not_run"
        elif kind == "error" and event is records[-1] and trace.end == "cut_off":
            trace.end, trace.error = "not_run", text_of(event.get("message")) or "the API was still failing"
        elif kind == "item.completed" and item.get("type") in ("agent_message", "reasoning"):
            said = text_of(item.get("text"))
            trace.final_text = said if item["type"] == "agent_message" else trace.final_text
        elif kind == "item.completed" and (step := _step(item, len(trace.steps) + 1, said)):
            step.cwd, said, trace.final_text = ".", "", ""
            trace.steps.append(step)
    trace.turns, trace.usage = len(trace.steps) + bool(trace.final_text), total(usages)
    return trace


def unread(records: Sequence[Record]) -> Iterator[str]:
    for event in records:
        item = part(event, "item")
        if event.get("type") not in _EVENTS:
            yield kind_of(event)
        elif (
            event["type"] == "item.completed" and item.get("type") not in _NO_CALLS and not _step(item, 0, "")
        ):
            yield f"item: {kind_of(item)}"


def _step(item: Record, turn: int, said: str) -> Step | None:
    match item.get("type"):
        case "command_execution":
            step = call("shell", {"command": text_of(item.get("command"))}, turn, said)
            step.output = text_of(item.get("aggregated_output"))
        case "mcp_tool_call":
            step = call(f"mcp__{item.get('server')}__{item.get('tool')}", item.get("arguments"), turn, said)
            step.output = text_of(part(item, "result").get("content") or part(item, "error").get("message"))
        case "file_change":
            paths = [change.get("path") for change in objects(item.get("changes"))]
            step = call("apply_patch", {"paths": paths}, turn, said)
        case "web_search":
            step = call("web_search", {"query": item.get("query")}, turn, said)
        case _:
            return None
    step.warnings += ["error"] * (item.get("status") in ("failed", "declined"))
    return step


FORMAT = LogFormat(
    recognises,
    read,
    unread,
    order=30,
    tools={"shell": ["shell", "exec_command"], "edit": ["apply_patch"]},
    has_mcp_calls=True,
)
