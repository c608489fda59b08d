"""One run, written as each agent would log it: some shell commands with their outputs, then an answer."""

import json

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


WRITERS = [claude_stream, claude_transcript, codex, swe_agent, mini_swe_agent, openhands, atif]


def log_text(events):
    return "".join(json.dumps(event) + "\n" for event in events)
