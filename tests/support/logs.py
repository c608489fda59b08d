"""One run, written as each agent would log it: some shell commands with their outputs, then an answer."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

USAGE = {"prompt_tokens": 9, "completion_tokens": 2, "input_tokens": 9, "output_tokens": 2}
PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n"
STAMP = "2024-01-01T12:00:00Z"


def _claude(calls, answer, **more):
    def event(kind, block, **message):
        return {"type": kind, "message": {"content": [block], **message}, "timestamp": STAMP, **more}

    for at, (command, output) in enumerate(calls):
        use = {"type": "tool_use", "id": f"c{at}", "name": "Bash", "input": {"command": command}}
        yield event("assistant", use, id=f"m{at}", usage=USAGE)
        yield event("user", {"type": "tool_result", "tool_use_id": f"c{at}", "content": output})
    yield event("assistant", {"type": "text", "text": answer}, id="last", usage=USAGE)


def claude_stream(calls, answer):
    start = {"type": "system", "subtype": "init", "cwd": "/repo"}
    end = {"type": "result", "subtype": "success", "result": answer, "total_cost_usd": 0.1, "duration_ms": 5}
    return [start, *_claude(calls, answer), end | {"usage": USAGE}]


def claude_transcript(calls, answer):
    return list(_claude(calls, answer, sessionId="s", uuid="u", parentUuid=None, cwd="/repo"))


def codex(calls, answer):
    items = [{"type": "command_execution", "command": c, "aggregated_output": out} for c, out in calls]
    items.append({"type": "agent_message", "text": answer})
    events = ({"type": "item.completed", "item": item} for item in items)
    return [{"type": "thread.started"}, *events, {"type": "turn.completed", "usage": USAGE}]


def swe_agent(calls, answer):
    steps = [{"action": c, "observation": out, "thought": answer, "execution_time": 1} for c, out in calls]
    stats = {"tokens_sent": 9, "tokens_received": 2, "instance_cost": 0.1, "api_calls": 2}
    info = {"exit_status": "submitted", "submission": PATCH, "model_stats": stats}
    return [{"trajectory": steps, "history": [], "info": info}]


def mini_swe_agent(calls, answer):
    messages, billed = [], {"response": {"usage": USAGE}}
    for command, output in calls:
        use = {"function": {"name": "bash", "arguments": json.dumps({"command": command})}}
        messages.append({"role": "assistant", "content": answer, "tool_calls": [use], "extra": billed})
        messages.append({"role": "tool", "content": output})
    info = {"exit_status": "Submitted", "submission": PATCH, "model_stats": {"instance_cost": 0.1}}
    return [{"info": info, "messages": messages}]


def openhands(calls, answer):
    history = []
    for at, (command, output) in enumerate(calls, start=1):
        history.append({"id": 2 * at, "source": "agent", "action": "run", "args": {"command": command}})
        history.append({"source": "agent", "observation": "run", "cause": 2 * at, "content": output})
    end = {"id": 0, "source": "agent", "action": "finish", "args": {"final_thought": answer}}
    return [{"history": [*history, end | {"timestamp": STAMP}], "test_result": {"git_patch": PATCH}}]


def atif(calls, answer):
    steps = [
        {"source": "agent", "metrics": USAGE | {"cost_usd": 0.1}, "timestamp": STAMP}
        | {"tool_calls": [{"tool_call_id": "c", "function_name": "bash", "arguments": {"command": command}}]}
        | {"observation": {"results": [{"source_call_id": "c", "content": output}]}}
        for command, output in calls
    ]
    return [{"schema_version": "ATIF-v1.2", "steps": [*steps, {"source": "agent", "message": answer}]}]


def messages(calls, answer):
    said = [{"role": "user", "content": "Find it."}]
    for at, (command, output) in enumerate(calls):
        use = {"id": f"c{at}", "function": {"name": "bash", "arguments": json.dumps({"command": command})}}
        said.append({"role": "assistant", "tool_calls": [use], "usage": USAGE})
        said.append({"role": "tool", "tool_call_id": f"c{at}", "content": output})
    return [{"messages": [*said, {"role": "assistant", "content": answer}]}]


def inspect(calls, answer):
    return [{"eval": {"task": "t"}, "samples": [messages(calls, answer)[0] | {"model_usage": {"m": USAGE}}]}]


def codex_rollout(calls, answer):
    items = []
    for at, (command, output) in enumerate(calls):
        arguments = json.dumps({"cmd": command})
        items.append({"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": at})
        items.append({"type": "function_call_output", "call_id": at, "output": output})
    items.append({"type": "message", "role": "assistant", "content": [{"text": answer}]})
    events = ({"type": "response_item", "payload": item, "timestamp": STAMP} for item in items)
    return [{"type": "session_meta", "payload": {"cwd": "/repo", "git": {"branch": "main"}}}, *events]


def gemini(calls, answer):
    uses = (
        {"name": "run_shell_command", "args": {"command": command}, "status": "success"}
        | {"result": [{"functionResponse": {"response": {"output": output}}}]}
        for command, output in calls
    )
    replies = ({"type": "gemini", "toolCalls": [use], "tokens": {"input": 9}} for use in uses)
    return [{"sessionId": "s", "projectHash": "h"}, *replies, {"type": "gemini", "content": answer}]


def opencode(calls, answer):
    states = ({"status": "completed", "input": {"command": command}, "output": out} for command, out in calls)
    pieces = [
        *({"type": "tool", "tool": "bash", "state": state} for state in states),
        {"type": "text", "text": answer},
    ]
    replies = [{"info": {"role": "assistant", "tokens": {"input": 9}}, "parts": [piece]} for piece in pieces]
    return [{"info": {"projectID": "p", "directory": "/repo"}, "messages": replies}]


def openhands_sdk(calls, answer):
    events = []
    for at, (command, output) in enumerate(calls):
        use = {"id": at + 1, "tool_call_id": at, "tool_name": "terminal"}
        events.append(use | {"kind": "ActionEvent", "action": {"command": command}})
        events.append(use | {"kind": "ObservationEvent", "observation": {"content": [{"text": output}]}})
    return [*events, {"kind": "ActionEvent", "tool_name": "finish", "action": {"message": answer}}]


WRITERS = [
    *(claude_stream, claude_transcript, codex, codex_rollout, gemini, opencode, swe_agent, mini_swe_agent),
    *(openhands, openhands_sdk, inspect, messages, atif),
]


def log_text(events):
    return "".join(json.dumps(event) + "\n" for event in events)


RECORDED = Path(__file__).parents[1] / "agents" / "traces" / "recorded"


def recorded_home(home, program, shop="/home/dev/shop"):
    """A home folder as a real program left it, had it worked in the folder `shop`."""
    for file in filter(Path.is_file, (RECORDED / program).glob(".*/**/*")):
        name = str(file.relative_to(RECORDED / program))
        copy = home / name.replace("-home-dev-shop", re.sub(r"[^A-Za-z0-9]", "-", str(shop)))
        copy.parent.mkdir(parents=True, exist_ok=True)
        text = file.read_text("utf-8").replace("/home/dev/shop", str(shop))
        if file.suffix == ".sql":
            with closing(sqlite3.connect(copy.with_suffix(".db"))) as database:
                database.executescript(text)
        else:
            copy.write_text(text, "utf-8")
    return home


class Session:
    """A transcript of Claude Code's, written call by call."""

    def __init__(self, root="/home/dev/shop", start=1_900_000_000, branch="trunk"):
        self.rows, self.root, self.start, self.branch = [], root, start, branch

    def add(self, kind, content, **more):
        at = len(self.rows)
        message = {"role": kind, "content": content, "id": f"m{self.start}.{at}", "usage": USAGE}
        stamp = datetime.fromtimestamp(self.start + at, UTC).isoformat()
        row = {"type": kind, "message": message, "uuid": message["id"], "timestamp": stamp, "sessionId": "s"}
        self.rows.append(row | {"cwd": self.root, "gitBranch": self.branch} | more)
        return self

    def asks(self, text):
        return self.add("user", text)

    def says(self, text="Done."):
        return self.add("assistant", [{"type": "text", "text": text}])

    def calls(self, name, output, **arguments):
        key = f"c{len(self.rows)}"
        self.add("assistant", [{"type": "tool_use", "id": key, "name": name, "input": arguments}])
        return self.add("user", [{"type": "tool_result", "tool_use_id": key, "content": output}])

    def reads(self, path, text):
        numbered = "".join(f"{at}\t{line}\n" for at, line in enumerate(text.splitlines(), start=1))
        return self.calls("Read", numbered, file_path=f"{self.root}/{path}")

    def edits(self, path, old):
        return self.calls(
            "Edit", "Updated.", file_path=f"{self.root}/{path}", old_string=old, new_string="new"
        )

    def save(self, file):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(log_text(self.rows))
        return file
