"""The transcripts that Claude Code keeps of its sessions. They hold no cost."""

from collections.abc import Iterator, Sequence

from goldtrace.agents.traces.claude_messages import TOOLS, Conversation, unread_events
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.values import LogFormat, Record, part, span_ms, text_of

_BESIDE_MESSAGES = (
    *("system", "attachment", "progress", "summary", "queue-operation", "last-prompt", "fork-context-ref"),
    *("file-history-snapshot", "file-history-delta", "attribution-snapshot", "content-replacement"),
    *("api-request", "api-request-shape", "api-request-blob"),
)


def recognises(records: Sequence[Record]) -> bool:
    return any(record.get("type") in ("assistant", "user") and "sessionId" in record for record in records)


def read(records: Sequence[Record]) -> Trace:
    conversation, is_limited = Conversation(), False
    for event in records:
        attachment = part(event, "attachment")
        kind, hook = attachment.get("type"), str(attachment.get("hookEvent"))
        if event.get("type") in ("assistant", "user"):
            conversation.add(event)
        elif kind == "hook_additional_context" or (kind == "hook_success" and hook == "SessionStart"):
            conversation.hook(hook, text_of(attachment.get("content")))
        is_limited = is_limited or kind == "max_turns_reached"
    trace = conversation.trace()
    trace.root = next((text_of(event["cwd"]) for event in records if event.get("cwd")), None)
    trace.ms = span_ms(records)
    if is_limited and trace.end == "cut_off":
        trace.end = "turn_limit"
    return trace


def unread(records: Sequence[Record]) -> Iterator[str]:
    return unread_events(event for event in records if not _is_bookkeeping(event))


def _is_bookkeeping(event: Record) -> bool:
    """Whether an event is a note on the session, such as its title. Those have no message or `uuid`."""
    is_note = "sessionId" in event and event.keys().isdisjoint(("uuid", "message"))
    return is_note or event.get("type") in _BESIDE_MESSAGES


FORMAT = LogFormat(recognises, read, unread, order=10, tools=TOOLS, family="claude", has_mcp_calls=True)
