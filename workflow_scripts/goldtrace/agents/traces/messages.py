"""Messages as model APIs have them: OpenAI's chat messages and Responses items, and Anthropic's blocks."""

import posixpath
from collections.abc import Iterator
from typing import Any

from goldtrace.agents.traces.dialogue import Dialogue
from goldtrace.agents.traces.values import Record, kind_of, objects, part, text_of

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call", "web_search_call")
_RESULTS = (
    "function_call_output",
    "custom_tool_call_output",
    "local_shell_call_output",
    "tool_search_output",
)
_QUIET = ("reasoning", "ghost_snapshot", "compaction", "agent_message", "image_generation_call")
_FOLDER_KEYS = ("workdir", "cwd")


def add_item(dialogue: Dialogue, item: Record, time: Any = None, cwd: str | None = None) -> None:
    """Add a message or an item. `cwd` is where each call starts, if the agent's shell does not last."""
    role, kind, content = item.get("role"), item.get("type"), item.get("content")
    if kind in _CALLS:
        dialogue.reply(is_new=False)
        name = item.get("name") or str(kind).removesuffix("_call")
        if (space := text_of(item.get("namespace"))).startswith("mcp__"):
            name = f"{space.rstrip('_')}__{name}"
        arguments = item.get("arguments") or item.get("action") or {"input": item.get("input")}
        _call(dialogue, item.get("call_id"), name, arguments, cwd)
    elif kind in _RESULTS:
        output = item.get("output")
        dialogue.result(item.get("call_id"), text_of(part(output).get("content") or output))
    elif role == "assistant":
        dialogue.reply(is_new=False)
        dialogue.say(text_of(content))
        for block in objects(content):
            if block.get("type") == "tool_use":
                _call(dialogue, block.get("id"), block.get("name"), block.get("input"), cwd)
        for one in objects(item.get("tool_calls")):
            function = part(one, "function") or {"name": one.get("function")} | one
            _call(dialogue, one.get("id"), function.get("name"), function.get("arguments"), cwd)
        if function := part(item, "function_call"):
            _call(dialogue, None, function.get("name"), function.get("arguments"), cwd)
    elif role in ("tool", "function"):
        error = text_of(part(item, "error").get("message"))
        dialogue.result(item.get("tool_call_id"), text_of(content) or error, error)
    elif role == "user":
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        for block in results:
            dialogue.result(block.get("tool_use_id"), text_of(block.get("content")), block.get("is_error"))
        if not results:
            dialogue.prompt(text_of(content), time)


def _call(dialogue: Dialogue, key: Any, name: Any, arguments: Any, cwd: str | None) -> None:
    step = dialogue.call(key, name, arguments, cwd)
    if folder := next(filter(None, (text_of(step.arguments.get(key)) for key in _FOLDER_KEYS)), None):
        step.cwd = posixpath.join(cwd or ".", folder)


def unread_item(item: Record) -> Iterator[str]:
    if item.get("role") not in _ROLES and item.get("type") not in (*_CALLS, *_RESULTS, *_QUIET):
        yield kind_of(item, "role" if "role" in item else "type")
