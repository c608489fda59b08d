"""The values that log formats have in common: content, calls, token counts, times and how a run ended."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from goldtrace.agents.traces.records import End, Step, Trace, Usage
from goldtrace.io.json_rows import is_too_deep

Record = dict[str, Any]

_MAX_NUMBER = 10**14
_MAX_KIND_CHARS = 60
_CACHE_READS = ("cache_read_input_tokens", "cached_input_tokens", "cached_tokens")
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


def part(value: Any, *keys: str) -> Record:
    """The object under `keys`, or an empty one: logs leave out and null what they please."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: Any) -> str:
    """Content is a string or a list of blocks, of which only text counts."""
    if isinstance(content, list):
        texts = (block.get("text") if isinstance(block, dict) else block for block in content)
        return "\n".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def kind_of(record: Record, key: str = "type") -> str:
    """What an event is called in a message to the user."""
    return text_of(record.get(key))[:_MAX_KIND_CHARS] or f"no {key}"


def call(name: Any, arguments: Any, turn: int, reason: str = "") -> Step:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            arguments = {"input": arguments}
    name, arguments = str(name or "unknown"), {} if is_too_deep(arguments) else part(arguments)
    is_command = isinstance(arguments.get("command"), str) and "path" not in arguments
    shown = arguments["command"] if is_command else json.dumps(arguments, ensure_ascii=False)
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
    """Of providers whose count of prompt tokens includes those read from and written to the cache."""
    details = (
        part(usage, "extra") | part(usage, "prompt_tokens_details") | part(usage, "input_tokens_details")
    )
    read, written = count(details | usage, *_CACHE_READS), count(details | usage, *_CACHE_WRITES)
    fresh = max(count(usage, "prompt_tokens", "input_tokens") - read, 0)
    # Some gateways leave the writes out of that count, which shows when it is too small to hold them.
    fresh -= written if written <= fresh else 0
    return Usage(fresh, count(usage, "completion_tokens", "output_tokens"), read, written)


def total(usages: Iterable[Usage]) -> Usage | None:
    """None where nothing was counted, as in a replayed run."""
    sums = [sum(counts) for counts in zip(*(vars(usage).values() for usage in usages), strict=True)]
    return Usage(*sums) if any(sums) else None


def span_ms(records: Iterable[Record]) -> float | None:
    """From the first `timestamp` to the last."""
    times = []
    for record in records:
        try:
            times.append(
                number(record["timestamp"]) or datetime.fromisoformat(record["timestamp"]).timestamp()
            )
        except (KeyError, TypeError, ValueError):
            continue
    return (max(times) - min(times)) * 1000 if len(times) > 1 else None


def close(trace: Trace, info: Record) -> Trace:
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
