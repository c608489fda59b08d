"""A chat completion, read as leniently as servers write it."""

import json
import secrets
from contextlib import suppress
from typing import Any, NamedTuple

from goldtrace.traces.records import Usage

Message = dict[str, Any]

# Some providers refuse a later request that does not give these back.
_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
_ID_CHARS = 9  # the only length that Mistral's template takes


class Call(NamedTuple):
    id: str
    name: str
    arguments: str
    """Just as the model wrote them."""


class Reply(NamedTuple):
    message: Message
    """Fit to be sent back."""
    calls: list[Call]
    usage: Usage | None
    unparsed: str = ""
    """The server's complaint, if it kept back a call that it could not parse."""


def reply_in(text: str) -> Reply | None:
    """None if `text` is no completion. Some gateways report an error with status 200."""
    try:
        completion = json.loads(text)
        choice = completion["choices"][0]
        given = choice["message"]
        written = [call if isinstance(call, dict) else {} for call in given.get("tool_calls") or ()]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if choice.get("finish_reason") == "error":
        return None
    calls = list(map(_call, written))
    message = {"role": "assistant", "content": _text(given.get("content"))} | _reasoning(given)
    if calls:
        message["tool_calls"] = [
            _echo(call) | _reasoning(raw) for call, raw in zip(calls, written, strict=True)
        ]
    return Reply(message, calls, _usage(completion.get("usage")))


def _call(written: Message) -> Call:
    function = found if isinstance(found := written.get("function"), dict) else {}
    arguments = function.get("arguments") or "{}"
    return Call(
        str(written.get("id") or secrets.token_hex(_ID_CHARS)[:_ID_CHARS]),
        str(function.get("name") or "unnamed"),
        arguments if isinstance(arguments, str) else json.dumps(arguments),
    )


def _echo(call: Call) -> Message:
    """vLLM and llama.cpp refuse every later request if its history has arguments that are no JSON object."""
    arguments = "{}"
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(call.arguments), dict):
            arguments = call.arguments
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _reasoning(given: Message) -> Message:
    return {key: given[key] for key in _REASONING if given.get(key)}


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    return str(content or "")


def _usage(given: Any) -> Usage | None:
    try:
        prompt, output = int(given["prompt_tokens"]), int(given["completion_tokens"])
        cached = int((given.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
        # Some providers bill reasoning, but count it only in the total.
        output = max(output, int(given.get("total_tokens") or 0) - prompt)
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    return Usage(prompt - cached, output, cached)
