"""The chats that Gemini CLI keeps: one object, or lines in which a later form of a message replaces it."""

import json
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from goldtrace.agents.traces.dialogue import Dialogue
from goldtrace.agents.traces.records import Trace, Usage
from goldtrace.agents.traces.values import (
    Load,
    LogFormat,
    Record,
    count,
    kind_of,
    objects,
    part,
    span_ms,
    text_of,
)
from goldtrace.io.text_files import read_text

PROJECT_FILE = ".project_root"
"""Beside the folder of a project's chats, the file that holds the project's path."""


def recognises(records: Sequence[Record]) -> bool:
    return "sessionId" in records[0] and "projectHash" in records[0]


def runs(path: Path, records: list[Record], _: Load) -> Iterator[list[Record]]:
    named = path.absolute().parent.parent / PROJECT_FILE
    yield [records[0] | {"cwd": read_text(named).strip()}, *records[1:]] if named.is_file() else records


def read(records: Sequence[Record]) -> Trace:
    dialogue, messages = Dialogue(records[0].get("cwd")), _messages(records)
    for message in messages:
        if message.get("type") == "user":
            dialogue.prompt(text_of(message.get("content")), message.get("timestamp"))
        elif message.get("type") == "gemini":
            dialogue.reply()
            tokens = part(message, "tokens")
            cached, written = count(tokens, "cached"), count(tokens, "output") + count(tokens, "thoughts")
            dialogue.bill(Usage(max(count(tokens, "input") - cached, 0), written, cached))
            dialogue.say(text_of(message.get("content")))
            for one in objects(message.get("toolCalls")):
                _add_call(dialogue, one)
        elif message.get("type") == "error":
            dialogue.trace.end, dialogue.trace.error = "not_run", text_of(message.get("content"))
    trace = dialogue.finished()
    if records[0].get("kind") == "subagent":
        trace.prompts, trace.flags = [], ["subagent"]
    trace.ms = span_ms(messages)
    return trace


def _add_call(dialogue: Dialogue, one: Record) -> None:
    name, arguments = text_of(one.get("name")), part(one, "args")
    folder = text_of(arguments.get("dir_path") or arguments.get("directory")) * ("command" in arguments)
    name = "mcp__" + name[4:].replace("_", "__", 1) if name.startswith("mcp_") else name
    dialogue.call(None, name, arguments, posixpath.join(".", folder))
    replies = [part(block, "functionResponse", "response") for block in objects(one.get("result"))]
    texts = [text_of(r.get("output") or r.get("error")) or json.dumps(r) for r in replies if r]
    output = "\n".join(filter(None, (*texts, text_of(one.get("result")))))
    dialogue.result(None, output, one.get("status") != "success")


def _messages(records: Sequence[Record]) -> list[Record]:
    by_id: dict[object, Record] = {}
    for record in records:
        listed = objects(record.get("messages")) + objects(part(record, "$set").get("messages"))
        for message in listed or [record] * _is_message(record):
            by_id[text_of(message.get("id")) or len(by_id)] = message
    return list(by_id.values())


def _is_message(record: Record) -> bool:
    return "sessionId" not in record and not any(key.startswith("$") for key in record)


def unread(records: Sequence[Record]) -> Iterator[str]:
    known = ("user", "gemini", "info", "warning", "error")
    return (kind_of(message) for message in _messages(records) if message.get("type") not in known)


FORMAT = LogFormat(
    recognises,
    read,
    unread,
    order=5,
    tools={
        "shell": ["run_shell_command"],
        "read": ["read_file"],
        "edit": ["write_file", "replace"],
        "list": ["list_directory"],
    },
    runs=runs,
    has_mcp_calls=True,
)
