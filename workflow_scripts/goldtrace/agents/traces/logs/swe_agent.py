"""SWE-agent's `.traj` files."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise

from goldtrace.agents.traces.records import Trace, Usage
from goldtrace.agents.traces.values import (
    LogFormat,
    Record,
    call,
    count,
    number,
    objects,
    part,
    read_exit_status,
    text_of,
    total,
)


def recognises(records: Sequence[Record]) -> bool:
    return isinstance(records[0].get("trajectory"), list)


def read(records: Sequence[Record]) -> Trace:
    log, trace = records[0], Trace()
    entries, received = objects(log.get("trajectory")), _received(objects(log.get("history")))
    for turn, entry in enumerate(entries, start=1):
        action = text_of(entry.get("action")).strip()
        step = call("shell", {"command": action}, turn, text_of(entry.get("thought")))
        step.output = text_of(entry.get("observation"))
        # The history has what the model got, which is clipped and templated. Old results may be elided there.
        sent = received[turn - 1] if turn <= len(received) else ""
        if sent and (not step.output.strip() or step.output.strip()[:40] in sent):
            step.output = sent
        step.ms = seconds * 1000 if (seconds := number(entry.get("execution_time"))) else None
        trace.steps.append(step)
    stats = part(log, "info", "model_stats")
    trace.usage = total([Usage(count(stats, "tokens_sent"), count(stats, "tokens_received"))])
    trace.turns, trace.root = len(entries), _folder(entries[0]) if entries else None
    return read_exit_status(trace, part(log, "info"))


def unread(records: Sequence[Record]) -> Iterator[str]:
    if not isinstance(entries := records[0].get("trajectory"), list):
        yield "no trajectory"
    for entry in objects(entries):
        yield from [f"no {key}" for key in ("action", "observation") if key not in entry][:1]


def _received(history: Sequence[Record]) -> list[str]:
    """The message after each of the model's own."""
    own = [message for message in history if not message.get("is_demo")]
    return [
        text_of(after.get("content")) if after.get("role") != "assistant" else ""
        for message, after in pairwise(own)
        if message.get("role") == "assistant"
    ]


def _folder(entry: Record) -> str | None:
    state = entry.get("state")
    try:
        return (
            text_of(part(json.loads(state) if isinstance(state, str) else state).get("working_dir")) or None
        )
    except ValueError:
        return None


FORMAT = LogFormat(
    recognises,
    read,
    unread,
    order=40,
    tools={"shell": ["shell"], "editor": ["str_replace_editor"]},
    run_key="trajectory",
    suffixes=[".traj"],
)
