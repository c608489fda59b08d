"""Translate to and from the Responses API, so that all else sees only chat completions."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from goldtrace.agents.traces.values import count, objects, part, text_of

ITEMS = "items"
"""The key under which a reply keeps its items as they came, since a model needs its reasoning back."""


def as_request(body: Mapping[str, Any]) -> dict[str, Any]:
    """A request for a chat completion, as one for a response. It asks the provider to store nothing."""
    own = {key: value for key, value in body.items() if key != "messages"}
    tools = [{"type": "function", "strict": False, **tool["function"]} for tool in body["tools"]]
    stateless = {"store": False, "include": ["reasoning.encrypted_content"]}
    return stateless | own | {"input": list(_items(body["messages"])), "tools": tools}


def _items(messages: Sequence[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    for message in messages:
        if message["role"] == "tool":
            yield {
                "type": "function_call_output",
                "call_id": message["tool_call_id"],
                "output": message["content"],
            }
        elif message["role"] == "assistant":
            yield from (item for item in message.get(ITEMS, ()) if item.get("type") == "reasoning")
            if text := message["content"]:
                yield {
                    "type": "message",
                    "role": "assistant",
                    "content": [{"type": "output_text", "text": text}],
                }
            for call in message.get("tool_calls", ()):
                yield {"type": "function_call", "call_id": call["id"], **call["function"]}
        else:
            yield dict(message)


def as_completion(text: str) -> str:
    """A response as a chat completion. Anything else, such as an error, is left as it is."""
    try:
        response = part(json.loads(text))
    except (ValueError, RecursionError):
        return text
    if not isinstance(response.get("output"), list):
        return text
    items, usage = objects(response["output"]), part(response, "usage")
    calls = [
        {"id": item.get("call_id"), "function": item} for item in items if item.get("type") == "function_call"
    ]
    said = "".join(text_of(item.get("content")) for item in items if item.get("type") == "message")
    is_cut = part(response, "incomplete_details").get("reason") == "max_output_tokens"
    reason = "error" if response.get("status") == "failed" else "length" if is_cut else "stop"
    message = {"content": said, "tool_calls": calls, ITEMS: items}
    counts = {
        "prompt_tokens": count(usage, "input_tokens"),
        "completion_tokens": count(usage, "output_tokens"),
    }
    choice = {"message": message, "finish_reason": reason}
    return json.dumps({"choices": [choice], "usage": usage and usage | counts})
