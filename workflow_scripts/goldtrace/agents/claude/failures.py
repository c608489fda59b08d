"""Tell from Claude Code's stream whether a run failed through no fault of the agent's."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from goldtrace.agents.protocol import ApiFailure

_HOPELESS_STATUSES = (401, 402, 403, 404)
_HOPELESS_ERRORS = ("authentication_failed", "billing_error", "model_not_found")
_OWN_FAULT = re.compile(r"prompt is too long|request too large|output token maximum|context window", re.I)
_MAX_CAUSE_CHARS = 200


def api_failure(stream: str, ending: str | None) -> ApiFailure | None:
    """`ending` says how the program ended, if badly."""
    events = list(_events(stream))
    start = next((event for event in events if event.get("subtype") == "init"), None)
    result: dict[str, Any] = next((event for event in reversed(events) if event.get("type") == "result"), {})
    # Without a result, nothing says what the replies so far have cost.
    usd = result.get("total_cost_usd", None if any(e.get("type") == "assistant" for e in events) else 0)
    if start is None:
        return ApiFailure(f"Claude Code did not start: {ending or 'it printed nothing'}", usd)
    if any(server.get("status") != "connected" for server in start.get("mcp_servers", ())):
        return ApiFailure("Claude Code could not reach the retriever's server", usd)
    last = next(event for event in reversed(events) if event.get("subtype") != "status")
    if not result and last.get("subtype") == "api_retry":
        return ApiFailure(f"the API was still failing when the run ended: {last.get('error')}", usd)
    said = str(result.get("result") or "")
    if not (result.get("is_error") and result.get("subtype") == "success") or _OWN_FAULT.search(said):
        return None
    is_final = result.get("api_error_status") in _HOPELESS_STATUSES or any(
        event.get("type") == "assistant" and event.get("error") in _HOPELESS_ERRORS for event in events
    )
    return ApiFailure(" ".join(said.split())[:_MAX_CAUSE_CHARS], usd, final=is_final)


def _events(stream: str) -> Iterator[dict[str, Any]]:
    for line in stream.split("\n"):
        with suppress(ValueError):
            if isinstance(event := json.loads(line), dict):
                yield event
