"""OpenHands' list of events, alone or as the `history` of an evaluation's row."""

import re
from collections.abc import Iterator, Sequence

from goldtrace.agents.traces.records import Step, Trace
from goldtrace.agents.traces.values import (
    PROVIDER_ERROR,
    LogFormat,
    Record,
    call,
    chat_usage,
    kind_of,
    number,
    objects,
    part,
    span_ms,
    text_of,
    total,
)

_NO_CALLS = ("message", "finish", "system", "recall", "change_agent_state", "condensation")
_MESSAGE_CHARS = 30_000
"""OpenHands' default `max_message_chars`. The log has a result whole, and the model got its two ends."""


def recognises(records: Sequence[Record]) -> bool:
    return any(
        "source" in event and ("action" in event or "observation" in event) for event in _events(records)
    )


def read(records: Sequence[Record]) -> Trace:
    trace, events = Trace(end="cut_off"), _events(records)
    calls: dict[str, Step] = {}
    responses: dict[str, Record] = {}
    for event in events:
        action, arguments = event.get("action"), part(event, "args")
        if action and event.get("source") == "agent" and action != "system":
            response = part(event, "tool_call_metadata", "model_response")
            responses[str(response.get("id") or event.get("id"))] = response
            trace.usd = number(part(event, "llm_metrics").get("accumulated_cost")) or trace.usd
            if action in ("message", "finish"):
                said = text_of(arguments.get("final_thought") or arguments.get("content"))
                trace.end, trace.final_text = "answered", said or trace.final_text
            elif action not in _NO_CALLS:
                step = call(action, arguments, len(responses), text_of(arguments.get("thought")))
                calls[str(event.get("id"))], trace.end, trace.final_text = step, "cut_off", ""
        elif "observation" in event and str(event.get("cause")) in calls:
            calls[str(event["cause"])].output = _received(event)
            trace.root = trace.root or text_of(part(event, "extras", "metadata").get("working_dir")) or None
    trace.steps, trace.turns, trace.ms = list(calls.values()), len(responses), span_ms(events)
    trace.usage = total(chat_usage(part(response, "usage")) for response in responses.values())
    trace.patch = text_of(part(records[0], "test_result").get("git_patch"))
    reasons = (text_of(part(event, "extras").get("reason")) for event in events[-1:])
    if error := text_of(records[0].get("error")) or next(reasons, ""):
        limit = re.search(r"maximum (iteration|budget)", error)
        trace.end = "failed" if not limit else "turn_limit" if limit[1] == "iteration" else "token_limit"
        trace.error = None if limit else error
        if not limit and PROVIDER_ERROR.search(error):
            trace.end = "not_run"
    return trace


def unread(records: Sequence[Record]) -> Iterator[str]:
    for event in _events(records):
        if not (event.get("action") or "observation" in event):
            yield "no action or observation"
        elif event.get("source") not in ("agent", "user", "environment"):
            yield kind_of(event, "source")


def _events(records: Sequence[Record]) -> Sequence[Record]:
    return objects(records[0]["history"]) if "history" in records[0] else records


def _received(event: Record) -> str:
    around = part(event, "extras", "metadata")
    text = text_of(around.get("prefix")) + text_of(event.get("content")) + text_of(around.get("suffix"))
    if len(text) <= _MESSAGE_CHARS:
        return text
    half = _MESSAGE_CHARS // 2
    return f"{text[:half]}\n[... Observation truncated due to length ...]\n{text[-half:]}"


FORMAT = LogFormat(
    recognises,
    read,
    unread,
    order=60,
    tools={
        "shell": ["run", "execute_bash", "terminal"],
        "read": ["read"],
        "edit": ["edit", "write"],
        "editor": ["str_replace_editor", "file_editor"],
    },
    run_key="history",
)
