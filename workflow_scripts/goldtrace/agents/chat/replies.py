"""Parse chat completions, leniently, since servers differ."""

import json
import secrets
from contextlib import suppress
from typing import Any, NamedTuple

from goldtrace.agents.chat.responses import ITEMS
from goldtrace.agents.traces.records import Usage
from goldtrace.agents.traces.values import chat_usage

Message = dict[str, Any]

# Some providers refuse a later request that does not give these back.
_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "extra_content", ITEMS)
_SERVER_FAULTS = ("error", "abort", "insufficient_system_resource", "network_error")
_ID_CHARS = 9  # the only length that Mistral's template takes


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str
    """Just as the model wrote them."""


class Completion(NamedTuple):
    message: Message
    """Fit to be sent back."""
    calls: list[ToolCall]
    usage: Usage | None
    unparsed: str = ""
    """The server's complaint, if it kept back a call that it could not parse."""
    is_cut: bool = False
    """Whether it ended at a limit on its length."""


def reply_in(text: str) -> Completion | None:
    """Parse a completion, or give None if `text` is none. Some gateways report errors with status 200."""
    try:
        choice = json.loads(text)["choices"][0]
        given = choice["message"]
        written = [call if isinstance(call, dict) else {} for call in given.get("tool_calls") or ()]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    reason, usage = choice.get("finish_reason"), usage_in(text)
    is_empty = not (reason or written or given.get("content")) and usage and not usage.output
    if reason in _SERVER_FAULTS or choice.get("error") or is_empty:
        return None
    calls = list(map(_call, written))
    message = {"role": "assistant", "content": _text(given.get("content"))} | _reasoning(given)
    if calls:
        message["tool_calls"] = [
            _echo(call) | _reasoning(raw) for call, raw in zip(calls, written, strict=True)
        ]
    return Completion(message, calls, usage, is_cut=reason == "length")


def _call(written: Message) -> ToolCall:
    function = found if isinstance(found := written.get("function"), dict) else {}
    arguments = function.get("arguments") or "{}"
    return ToolCall(
        str(written.get("id") or secrets.token_hex(_ID_CHARS)[:_ID_CHARS]),
        str(function.get("name") or "unnamed"),
        arguments if isinstance(arguments, str) else json.dumps(arguments),
    )


def _echo(call: ToolCall) -> Message:
    """A tool call as it is sent back in the history.

    vLLM and llama.cpp refuse every later request if its history has arguments that are no JSON object.
    """
    arguments = "{}"
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(call.arguments), dict):
            arguments = call.arguments
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _reasoning(given: Message) -> Message:
    # DeepSeek wants even an empty one back.
    empty = {"reasoning_content": ""} if "reasoning_content" in given else {}
    return empty | {key: given[key] for key in _REASONING if given.get(key)}


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    return str(content or "")


def usage_in(text: str) -> Usage | None:
    """What a response says was billed, even if it holds no completion."""
    try:
        given = json.loads(text)["usage"]
        prompt, output = int(given["prompt_tokens"]), int(given["completion_tokens"])
        # Some providers bill reasoning, but count it only in the total.
        output = max(output, int(given.get("total_tokens") or 0) - prompt)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return None
    return chat_usage(given | {"prompt_tokens": prompt, "completion_tokens": output})
