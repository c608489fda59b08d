"""The `LogFormat` that each reader of logs declares, and helpers for the values that logs have in common."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from goldtrace.agents.traces.records import End, Step, Trace, Usage
from goldtrace.io.json_rows import is_too_deep

Record = dict[str, Any]
"""One JSON object of a log."""
ToolKind = Literal["shell", "read", "edit", "editor", "list"]
"""What a tool does. An editor both views and edits, as its `command` argument says."""

Load = Callable[[Path], list[Record]]
"""Gives the JSON objects of a file."""

_MAX_NUMBER = 10**14
_MILLISECONDS = 10**11  # a count of seconds this large would be thousands of years ahead
_MAX_KIND_CHARS = 60
_CACHE_READS = ("cache_read_input_tokens", "cached_input_tokens", "cached_tokens", "cache_read_tokens")
_CACHE_WRITES = (
    *("cache_creation_input_tokens", "cache_creation_tokens"),
    *("cache_write_input_tokens", "cache_write_tokens"),
)

_ENDS: dict[str, End] = {
    r"cost|context": "token_limit",
    r"limit|total_execution_time": "turn_limit",
    r"^submitted": "answered",
}
PROVIDER_ERROR = re.compile(
    r"exit_api|api\w*error|ratelimit|authentication|retryerror|serviceunavailable|internalservererror"
    r"|badgateway|permissiondeniederror|\bnotfounderror|^timeout$|litellm\.timeout|error_llm_(?!content)"
    r"|insufficient_quota|credit balance",
    re.IGNORECASE,
)
"""How agents that call a model through LiteLLM name the API's failures."""


@dataclass(frozen=True)
class LogFormat:
    """A reader of one format of logs. Each module of `logs/` has one as `FORMAT`, and gives it its name."""

    recognises: Callable[[Sequence[Record]], bool]
    """Whether a file's records, of which there is at least one, are in this format."""
    read: Callable[[Sequence[Record]], Trace]
    """One run's records as a trace."""
    unread: Callable[[Sequence[Record]], Iterable[str]]
    """The kind of each event that `read` skips and that is not known to be harmless."""
    order: int = 0
    """Formats are tried from the lowest, then by name. One that is recognised loosely needs a high one."""
    tools: Mapping[ToolKind, Sequence[str]] = field(default_factory=dict)
    """The agent's tools by kind, in lower case. They hold for every format, as logs get converted."""
    run_key: str | None = None
    """If one JSON object holds a whole run, the key of its list of events."""
    suffixes: Sequence[str] = ()
    """Any file suffixes beyond the usual ones for JSON and text."""
    family: str | None = None
    """Shared by formats so alike that a log of one may be read as the other."""
    has_mcp_calls: bool = False
    """Whether the log is sure to show every call of an MCP tool."""
    parts: Callable[[Path], Iterable[Path]] = lambda _: ()
    """By names alone, the other files that belong to a log, such as its subagents'. They are no logs."""
    runs: Callable[[Path, list[Record], Load], Iterable[list[Record]]] | None = None
    """The records of each run, from a log's path and its own records, where it takes more than those."""
    archive: str | None = None
    """The suffix of its logs that are not text. `runs` opens them, and is given no records."""


def part(value: Any, *keys: str) -> Record:
    """The object under `keys`, or an empty one: any key of a log may be missing or null."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: Any) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, list):
        texts = (block.get("text") if isinstance(block, dict) else block for block in content)
        return "\n".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def kind_of(record: Record, key: str = "type") -> str:
    """An event's kind, as it is shown in a message to the user."""
    return text_of(record.get(key))[:_MAX_KIND_CHARS] or f"no {key}"


def call(name: Any, arguments: Any, turn: int, reason: str = "") -> Step:
    """The step for a tool call, whose arguments are an object or its JSON. The reader adds the output."""
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            arguments = {"input": arguments}
    name, arguments = str(name or "unknown"), {} if is_too_deep(arguments) else part(arguments)
    command = arguments.get("command", arguments.get("cmd"))
    is_command = isinstance(command, str) and "path" not in arguments
    shown = str(command) if is_command else json.dumps(arguments, ensure_ascii=False)
    return Step(
        name, shown, turn=turn, reason=reason.strip(), arguments=arguments, is_retriever=name[:5] == "mcp__"
    )


def number(value: Any) -> float | None:
    """A count, a cost or a time. What is negative, or too large for the tables to sum, is none of them."""
    return float(value) if isinstance(value, int | float) and 0 <= value < _MAX_NUMBER else None


def count(record: Mapping[str, Any], *keys: str) -> int:
    """The first of `keys` that holds a count."""
    return next((int(record[key]) for key in keys if number(record.get(key))), 0)


def chat_usage(usage: Record) -> Usage:
    """Token usage from a provider whose prompt count includes the cache's reads and writes."""
    details = (
        part(usage, "extra") | part(usage, "prompt_tokens_details") | part(usage, "input_tokens_details")
    )
    read, written = count(details | usage, *_CACHE_READS), count(details | usage, *_CACHE_WRITES)
    fresh = max(count(usage, "prompt_tokens", "input_tokens") - read, 0)
    # Some gateways leave the writes out of that count, which shows when it is too small to hold them.
    fresh -= written if written <= fresh else 0
    return Usage(fresh, count(usage, "completion_tokens", "output_tokens"), read, written)


def total(usages: Iterable[Usage]) -> Usage | None:
    """The sum of token usages, or None if nothing was counted, as in a replayed run."""
    sums = [sum(counts) for counts in zip(*(vars(usage).values() for usage in usages), strict=True)]
    return Usage(*sums) if any(sums) else None


def seconds(time: Any) -> float | None:
    """A time since 1970, from seconds, milliseconds or ISO 8601."""
    if counted := number(time):
        return counted / 1000 if counted > _MILLISECONDS else counted
    try:
        return datetime.fromisoformat(time).timestamp()
    except (TypeError, ValueError):
        return None


def span_ms(records: Iterable[Record]) -> float | None:
    """The milliseconds from the records' first `timestamp` to their last."""
    times = [time for record in records if (time := seconds(record.get("timestamp"))) is not None]
    return (max(times) - min(times)) * 1000 if len(times) > 1 else None


def read_exit_status(trace: Trace, info: Record) -> Trace:
    """Set a trace's end, cost and patch from the `info` of SWE-agent or mini-swe-agent."""
    status = text_of(info.get("exit_status"))
    trace.usd = number(part(info, "model_stats").get("instance_cost")) or None
    trace.patch = text_of(info.get("submission"))
    if not status:
        trace.end = "cut_off"
    elif PROVIDER_ERROR.search(status) or PROVIDER_ERROR.search(text_of(info.get("exception_str"))):
        trace.end, trace.error = "not_run", status
    else:
        trace.end = next((end for words, end in _ENDS.items() if re.search(words, status.lower())), "failed")
        trace.error = status if trace.end == "failed" else None
    return trace
