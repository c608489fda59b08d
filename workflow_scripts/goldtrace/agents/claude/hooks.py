"""Replies to Claude Code's hook events, the same in a benchmark and in a user's own work."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from goldtrace.agents.claude.greps import searched_for
from goldtrace.arms.searching import Searches

Event = Mapping[str, Any]

RESULTS, BUDGET, DENIALS = 5, 500, 2
HANDED = "Results of a ranked search of this repository for: {query}\n{results}"
NOTE = (
    "This repository has a ranked code search, the tool {tool}. Give it the task in plain words, "
    "and it returns the most likely files and lines. Call it before you grep."
)
DENIAL = "Use the ranked search before grep. Call {tool} with {arguments}"


def hand_results(event: Event, searcher: Searches) -> str:
    """Adds the retriever's results to a search. It decides nothing about permission."""
    if not (query := query_of(event)):
        return ""
    found = searcher.search(query, limit=RESULTS, budget=BUDGET)
    if not (found.results or found.withheld):
        return ""
    return _reply("PreToolUse", additionalContext=HANDED.format(query=query, results=found.render()))


def steer(event: Event, tool: str, tallies: Path) -> str:
    """The plugin's note and denials. `tool` is the search's full name, and `tallies` counts the denials."""
    if event.get("hook_event_name") == "SessionStart":
        return _reply("SessionStart", additionalContext=NOTE.format(tool=tool))
    query = event.get("tool_name") != "Glob" and query_of(event)
    if not (query and _may_deny(str(event.get("session_id")), tallies)):
        return ""
    reason = DENIAL.format(tool=tool, arguments=json.dumps({"query": query}, ensure_ascii=False))
    return _reply("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)


def query_of(event: Event) -> str:
    return searched_for(event.get("tool_name", ""), event.get("tool_input") or {})


def _may_deny(session: str, tallies: Path) -> bool:
    """A file for each denial, since the hooks of parallel calls run at the same time."""
    tallies.mkdir(parents=True, exist_ok=True)
    name = hashlib.sha256(session.encode()).hexdigest()[:16]
    for number in range(DENIALS):
        with suppress(FileExistsError):
            (tallies / f"{name}.{number}").touch(exist_ok=False)
            return True
    return False


def _reply(event: str, **fields: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}})
