"""Replies to Claude Code's hook events, the same in a benchmark and in a user's own work."""

import hashlib
import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path
from typing import Any

from goldtrace.arms.search import Searches

_GREPS = {"grep", "egrep", "fgrep", "rg", "ag", "ack"}
_WRAPPERS = {"git", "xargs", "command", "env", "time", "timeout", "nice", "do", "then", "if", "!", "{"}
_LISTERS = {"find", "fd", "ls", "tree", "ls-files", "--files"}
_OPERATORS = "();|&\n"
_SHORT_WITH_VALUE = "ABCMdefgjmtT"
_LONG_WITH_VALUE = {
    *("--glob", "--iglob", "--type", "--type-not", "--include", "--exclude", "--exclude-dir", "--sort"),
    *("--context", "--after-context", "--before-context", "--max-count", "--max-depth", "--file", "--regexp"),
}
_SYNTAX = re.compile(r"\\[A-Za-z]|\[[^\]]*\]+|\{\d*,?\d*\}|\(\?[a-z]*[:)]")
_MAX_QUERY_CHARS = 300

Event = Mapping[str, Any]

RESULTS, BUDGET, DENIALS = 5, 500, 2
HANDED = "Results of a ranked search of this repository for: {query}\n{results}"
NOTE = (
    "This repository has a ranked code search, the tool {tool}. Give it the task in plain words, "
    "and it returns the most likely files and lines. Call it before you grep."
)
DENIAL = "Use the ranked search before grep. Call {tool} with {arguments}"


def searched_for(tool: str, arguments: Mapping[str, Any]) -> str:
    """The words in the patterns of a grep or glob call. Empty if it is no search, or has none."""
    if tool in ("Grep", "Glob"):
        patterns = [str(arguments.get("pattern", ""))]
    elif tool == "Bash":
        commands = _commands(str(arguments.get("command", "")))
        patterns = [pattern for words in commands for pattern in _patterns(words)]
    else:
        return ""
    words = (word for pattern in patterns for word in re.findall(r"\w+", _SYNTAX.sub(" ", pattern)))
    return " ".join(dict.fromkeys(words))[:_MAX_QUERY_CHARS]


def _commands(line: str) -> Iterator[list[str]]:
    """The arguments of each grep. One that filters the output of, say, a test run searches no files."""
    lexer = shlex.shlex(line.replace("\\\n", " "), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = [*lexer, ";"]
    except ValueError:
        return
    words: list[str] = []
    is_filter = False
    for token in tokens:
        if not token or token.strip(_OPERATORS):
            words.append(token)
            continue
        if "-exec" in words:
            words = words[words.index("-exec") + 1 :]
        command = list(dropwhile(_is_prefix, words))
        if command and command[0].rpartition("/")[2] in _GREPS and (not is_filter or "xargs" in words):
            yield command[1:]
        is_filter = token.strip() in ("|", "|&") and _LISTERS.isdisjoint(words[:2])
        words = []


def _is_prefix(word: str) -> bool:
    return word in _WRAPPERS or bool(re.match(r"-|\d|\w+=|\{\}", word))


def _patterns(arguments: Sequence[str]) -> list[str]:
    named, plain, rest = [], [], iter(arguments)
    for word in rest:
        if word == "--":
            plain += list(rest)
        elif word.startswith("-"):
            if word.startswith("--"):
                option, _, value = word.partition("=")
                takes_value = option in _LONG_WITH_VALUE
            else:
                found = re.search(f"([{_SHORT_WITH_VALUE}])(.*)", word, re.DOTALL)
                option, value, takes_value = (found[1], found[2], True) if found else ("", "", False)
            value = value or (next(rest, "") if takes_value else "")
            if option in ("--files", "--file", "f"):
                return []
            if option in ("e", "--regexp"):
                named.append(value)
        else:
            plain.append(word)
    return named or plain[:1]


def hand_results(event: Event, searcher: Searches) -> str:
    """The hook reply that adds the retriever's results to a search. It does not decide permission."""
    if not (query := query_of(event)):
        return ""
    found = searcher.search(query, limit=RESULTS, budget=BUDGET)
    if not (found.results or found.withheld):
        return ""
    return _reply("PreToolUse", additionalContext=HANDED.format(query=query, results=found.render()))


def steer(event: Event, tool: str, tallies: Path, argument: str = "query") -> str:
    """The plugin's hook reply: a note at start-up, or the denial of a grep.

    `tool` is the search's full name, and `argument` takes its query. The folder `tallies` counts the denials.
    """
    if event.get("hook_event_name") == "SessionStart":
        return _reply("SessionStart", additionalContext=NOTE.format(tool=tool))
    query = event.get("tool_name") != "Glob" and query_of(event)
    if not (query and _may_deny(str(event.get("session_id")), tallies)):
        return ""
    reason = DENIAL.format(tool=tool, arguments=json.dumps({argument: query}, ensure_ascii=False))
    return _reply("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)


def query_of(event: Event) -> str:
    return searched_for(event.get("tool_name", ""), event.get("tool_input") or {})


def _may_deny(session: str, tallies: Path) -> bool:
    """Whether the session has a denial left. Each takes a file, since hooks may run in parallel."""
    tallies.mkdir(parents=True, exist_ok=True)
    name = hashlib.sha256(session.encode()).hexdigest()[:16]
    for number in range(DENIALS):
        with suppress(FileExistsError):
            (tallies / f"{name}.{number}").touch(exist_ok=False)
            return True
    return False


def _reply(event: str, **fields: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}})
