"""The transcripts that Claude Code keeps of its sessions. A subagent's events may have files of their own."""

from collections.abc import Iterator, Sequence
from heapq import merge
from pathlib import Path

from goldtrace.agents.traces.claude_messages import TOOLS, Conversation, unread_events
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.values import Load, LogFormat, Record, number, part, span_ms, text_of

_BESIDE_MESSAGES = (
    *("system", "attachment", "progress", "summary", "queue-operation", "last-prompt", "fork-context-ref"),
    *("file-history-snapshot", "file-history-delta", "attribution-snapshot", "content-replacement"),
    *("api-request", "api-request-shape", "api-request-blob"),
)


def recognises(records: Sequence[Record]) -> bool:
    return any(record.get("type") in ("assistant", "user") and "sessionId" in record for record in records)


def parts(path: Path) -> list[Path]:
    return sorted((path.parent / path.stem / "subagents").rglob("*.jsonl")) if path.suffix == ".jsonl" else []


def runs(path: Path, records: list[Record], load: Load) -> Iterator[list[Record]]:
    yield list(merge(records, *map(load, parts(path)), key=lambda event: text_of(event.get("timestamp"))))


def _events(records: Sequence[Record]) -> Iterator[Record]:
    """The events, with those of subagents unwrapped, and less those that a resumed session wrote again."""
    contents: dict[str, list[object]] = {}
    for event in records:
        if (data := part(event, "data")).get("type") == "agent_progress":
            agent = data.get("agentId") or event.get("parentToolUseID")
            event = part(data, "message") | {"isSidechain": True, "agentId": agent, "cwd": event.get("cwd")}
        content = part(event, "message").get("content") or event.get("attachment")
        earlier = contents.setdefault(str(event["uuid"]), []) if "uuid" in event else []
        if content not in earlier:
            earlier.append(content)
            yield event


def read(records: Sequence[Record]) -> Trace:
    conversation, is_limited, usd = Conversation(), False, None
    for event in _events(records):
        attachment = part(event, "attachment")
        kind, hook = attachment.get("type"), str(attachment.get("hookEvent"))
        if event.get("type") in ("assistant", "user"):
            conversation.add(event)
        elif event.get("type") == "system":
            conversation.compact(event)
        elif event.get("type") == "cost-state":
            usd = number(event.get("totalCostUSD"))
        elif kind == "hook_additional_context" or (kind == "hook_success" and hook == "SessionStart"):
            conversation.hook(hook, text_of(attachment.get("content")))
        is_limited = is_limited or kind == "max_turns_reached"
    trace = conversation.trace()
    trace.root = next((text_of(event["cwd"]) for event in records if event.get("cwd")), None)
    trace.usd, trace.ms = usd or None, span_ms(records)
    if is_limited and trace.end == "cut_off":
        trace.end = "turn_limit"
    return trace


def unread(records: Sequence[Record]) -> Iterator[str]:
    return unread_events(event for event in _events(records) if not _is_bookkeeping(event))


def _is_bookkeeping(event: Record) -> bool:
    """Whether an event is a note on the session, such as its title. Those have no message or `uuid`."""
    is_note = "sessionId" in event and event.keys().isdisjoint(("uuid", "message"))
    return is_note or event.get("type") in _BESIDE_MESSAGES


FORMAT = LogFormat(
    recognises,
    read,
    unread,
    order=10,
    tools=TOOLS,
    family="claude",
    has_mcp_calls=True,
    parts=parts,
    runs=runs,
)
