"""Claude Code's stream, from `claude -p --output-format stream-json`."""

import json
from collections.abc import Iterator, Sequence

from goldtrace.agents.traces.claude_messages import TOOLS, Conversation, unread_events, usage_of
from goldtrace.agents.traces.records import End, Trace, Usage
from goldtrace.agents.traces.values import LogFormat, Record, count, number, part, text_of, total

_LIMITS: dict[str, End] = {"error_max_turns": "turn_limit", "error_max_budget_usd": "token_limit"}
_MODEL_COUNTS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_PLAIN_CONTEXT = ("SessionStart", "UserPromptSubmit")
"""The hooks whose output reaches the model even if it is not JSON."""
_BESIDE_MESSAGES = (
    *("system", "result", "stream_event", "rate_limit_event", "auth_status", "keep_alive"),
    *("tool_progress", "tool_use_summary", "prompt_suggestion", "conversation_reset", "command_lifecycle"),
    *("control_request", "control_response", "control_cancel_request", "transcript_mirror"),
)


def recognises(records: Sequence[Record]) -> bool:
    kinds = ("system", "assistant", "user")
    return any(record.get("type") in kinds and "sessionId" not in record for record in records)


def read(records: Sequence[Record]) -> Trace:
    conversation, root, result = Conversation(), None, None
    streaming: dict[object, str] = {}
    for event in records:
        kind, inner = event.get("type"), part(event, "event")
        if kind in ("assistant", "user"):
            conversation.add(event)
        elif kind == "result":
            result = event
        elif event.get("subtype") == "init":
            root, result = root or text_of(event.get("cwd")), None
        elif event.get("subtype") == "compact_boundary":
            conversation.compact(event)
        elif event.get("subtype") == "hook_response":
            conversation.hook(str(event.get("hook_event")), _context(event))
        elif inner.get("type") == "message_start":
            streaming[event.get("parent_tool_use_id")] = message_id = str(part(inner, "message").get("id"))
            conversation.bill(message_id, part(inner, "message", "usage"))
        elif inner.get("type") == "message_delta" and event.get("parent_tool_use_id") in streaming:
            conversation.bill(streaming[event.get("parent_tool_use_id")], part(inner, "usage"))
    trace = conversation.trace()
    trace.root = root or None
    if result:
        _close(trace, result)
    elif retry := _last_retry(records):
        trace.end, trace.error = "not_run", f"the API was still failing: {text_of(retry.get('error'))}"
    elif trace.end != "not_run":
        trace.end = "cut_off"
    return trace


def unread(records: Sequence[Record]) -> Iterator[str]:
    return unread_events(event for event in records if event.get("type") not in _BESIDE_MESSAGES)


def _last_retry(records: Sequence[Record]) -> Record | None:
    """The last event, if it says that a request is being sent again."""
    last = next((event for event in reversed(records) if event.get("subtype") != "status"), {})
    return last if last.get("subtype") == "api_retry" else None


def _context(event: Record) -> str:
    """The text that a hook added. A denial's reason is left out: it comes again as the call's result."""
    printed = text_of(event.get("stdout") or event.get("output"))
    if event.get("exit_code"):
        return ""
    try:
        return text_of(part(json.loads(printed), "hookSpecificOutput").get("additionalContext"))
    except (ValueError, RecursionError):
        return printed.strip() if event.get("hook_event") in _PLAIN_CONTEXT else ""


def _close(trace: Trace, result: Record) -> None:
    # Only the counts by model include subagents, as the cost does.
    models = part(result, "modelUsage")
    by_model = (Usage(*(count(part(models, name), key) for key in _MODEL_COUNTS)) for name in models)
    trace.usage = total(by_model) or total([usage_of(part(result, "usage"))]) or trace.usage
    trace.usd, trace.ms = number(result.get("total_cost_usd")), number(result.get("duration_ms"))
    subtype, text = str(result.get("subtype")), text_of(result.get("result"))
    if subtype in _LIMITS:
        trace.end, trace.error = _LIMITS[subtype], None
    elif subtype == "success" and not result.get("is_error"):
        trace.end, trace.error, trace.final_text = "answered", None, text or trace.final_text
    else:
        # The loop "succeeds" with an error when it is the API that gave up.
        is_api = subtype == "success" or trace.end == "not_run" or result.get("api_error_status")
        trace.end = "not_run" if is_api else "failed"
        trace.error = text or trace.error or text_of(result.get("errors")) or subtype


FORMAT = LogFormat(recognises, read, unread, order=20, tools=TOOLS, family="claude", has_mcp_calls=True)
