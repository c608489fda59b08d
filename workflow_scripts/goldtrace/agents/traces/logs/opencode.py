"""opencode's sessions: its database, `opencode export`, or the folders of JSON files that it kept before."""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from goldtrace.agents.traces.dialogue import Dialogue
from goldtrace.agents.traces.records import Trace, Usage
from goldtrace.agents.traces.values import (
    Load,
    LogFormat,
    Record,
    count,
    kind_of,
    number,
    objects,
    part,
    span_ms,
    text_of,
)
from goldtrace.errors import InputError

_PARTS = (
    *("text", "tool", "reasoning", "step-start", "step-finish", "snapshot", "patch"),
    *("file", "agent", "subtask", "retry", "compaction"),
)


def recognises(records: Sequence[Record]) -> bool:
    return {"projectID", "directory"} <= (part(records[0], "info") or records[0]).keys()


def parts(path: Path) -> list[Path]:
    if path.suffix == ".db":
        return [file for file in [path.with_name(f"{path.name}-wal")] if file.is_file()]
    if path.parent.parent.name != "session":
        return []
    storage = path.parents[2]
    messages = sorted((storage / "message" / path.stem).glob("*.json"))
    return [
        *messages,
        *(file for one in messages for file in sorted((storage / "part" / one.stem).glob("*"))),
    ]


def runs(path: Path, records: list[Record], load: Load) -> Iterator[list[Record]]:
    if not records:
        yield from _in_database(path)
    elif "messages" in records[0] or "directory" not in records[0] or len(path.absolute().parents) < 3:
        yield from ([record] for record in records)
    else:
        storage = path.absolute().parents[2]

        def inside(kind: str, owner: Record) -> list[Record]:
            folder = storage / kind / Path(str(owner.get("id"))).name
            return [record for file in sorted(folder.glob("*.json")) for record in load(file)]

        messages = [{"info": one, "parts": inside("part", one)} for one in inside("message", records[0])]
        yield [{"info": records[0], "messages": messages}]


def _in_database(path: Path) -> Iterator[list[Record]]:
    # SQLite writes beside a database even to read it, so it gets a copy.
    with tempfile.TemporaryDirectory(prefix="goldtrace-log-") as folder:
        for file in (path, *parts(path)):
            shutil.copyfile(file, Path(folder, file.name))
        try:
            with closing(sqlite3.connect(Path(folder, path.name))) as database:
                for (name,) in database.execute("SELECT id FROM session WHERE parent_id IS NULL ORDER BY id"):
                    yield [_session(database, name)]
        except (sqlite3.Error, ValueError) as error:
            raise InputError(f"{path}: is no database of opencode's ({error}); leave it out") from None


def _session(database: sqlite3.Connection, name: str) -> Record:
    def rows(query: str) -> sqlite3.Cursor:
        return database.execute(query, [name])

    pieces: dict[str, list[Record]] = {}
    for message, data in rows("SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"):
        pieces.setdefault(message, []).append(json.loads(data))
    messages = rows("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id")
    return {
        "info": {"directory": rows("SELECT directory FROM session WHERE id = ?").fetchone()[0]},
        "messages": [{"info": json.loads(data), "parts": pieces.get(key, [])} for key, data in messages],
        "children": {
            key: _session(database, key) for (key,) in rows("SELECT id FROM session WHERE parent_id = ?")
        },
    }


def read(records: Sequence[Record]) -> Trace:
    session = records[0]
    dialogue, messages = Dialogue(part(session, "info").get("directory")), objects(session.get("messages"))
    for message in messages:
        about, pieces = part(message, "info"), objects(message.get("parts"))
        said = text_of([one for one in pieces if one.get("type") == "text" and not one.get("synthetic")])
        if about.get("role") == "user":
            dialogue.prompt(said, part(about, "time").get("created"))
        elif about.get("role") == "assistant":
            dialogue.reply()
            dialogue.bill(_usage(part(about, "tokens")), number(about.get("cost")))
            dialogue.say(said)
            for one in pieces:
                if one.get("type") == "tool":
                    _add_call(dialogue, one, part(session, "children"))
            if about.get("summary") is True:
                dialogue.context.end()
            if part(about, "error").get("name") in ("APIError", "ProviderAuthError"):
                dialogue.trace.end = "not_run"
                dialogue.trace.error = text_of(part(about, "error", "data").get("message"))
    trace = dialogue.finished()
    if part(session, "info").get("parentID"):
        trace.prompts, trace.flags = [], ["subagent"]
    trace.ms = span_ms({"timestamp": time} for one in messages for time in part(one, "info", "time").values())
    return trace


def _usage(tokens: Record) -> Usage:
    cache, written = part(tokens, "cache"), count(tokens, "output") + count(tokens, "reasoning")
    return Usage(count(tokens, "input"), written, count(cache, "read"), count(cache, "write"))


def _add_call(dialogue: Dialogue, one: Record, children: Record) -> None:
    state = part(one, "state")
    if child := children.pop(str(part(state, "metadata").get("sessionId")), None):
        dialogue.subagent(read([child]))
    dialogue.call(
        None, one.get("tool"), state.get("input"), text_of(part(state, "input").get("workdir")) or "."
    )
    dialogue.result(
        None, text_of(state.get("output") or state.get("error")), state.get("status") != "completed"
    )


def unread(records: Sequence[Record]) -> Iterator[str]:
    if not isinstance(records[0].get("messages"), list):
        yield "no messages"
    for message in objects(records[0].get("messages")):
        if part(message, "info").get("role") not in ("user", "assistant"):
            yield kind_of(part(message, "info"), "role")
        yield from (kind_of(one) for one in objects(message.get("parts")) if one.get("type") not in _PARTS)


FORMAT = LogFormat(
    recognises,
    read,
    unread,
    order=6,
    tools={"shell": ["bash"], "read": ["read"], "edit": ["edit", "write", "patch"], "list": ["list"]},
    parts=parts,
    runs=runs,
    archive=".db",
)
