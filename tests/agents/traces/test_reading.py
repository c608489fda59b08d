"""Made-up logs, for what the real ones do not hold."""

import json

import pytest

from goldtrace.agents.traces.attribution import attribute
from goldtrace.agents.traces.paths import KnownPaths
from goldtrace.agents.traces.reading import FORMATS, read_log, read_logs
from goldtrace.agents.traces.records import HOOK, Ref, Usage
from goldtrace.errors import InputError
from goldtrace.workflow.fingerprint import reachable


@pytest.fixture
def log(tmp_path):
    def log(*events, tail=""):
        (path := tmp_path / "log").write_text("".join(json.dumps(event) + "\n" for event in events) + tail)
        return path

    return log


def said(message_id, block, **more):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 7, "output_tokens": 1}
    return {"type": "assistant", "message": {"id": message_id, "content": [block], "usage": usage}} | more


def use(message_id, call_id, name, **more):
    return said(message_id, {"type": "tool_use", "id": call_id, "name": name, "input": {}}, **more)


def result(call_id, text, **more):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": [{"type": "text", "text": text}]}
    return {"type": "user", "message": {"content": [block]}} | more


def hook(event, **output):
    printed = json.dumps({"hookSpecificOutput": output})
    return {"type": "system", "subtype": "hook_response", "hook_event": event, "stdout": printed}


STREAM = [
    hook("SessionStart", additionalContext="note"),
    {"type": "stream_event", "event": {"type": "message_start", "message": {"id": "m1"}}},
    said("m1", {"type": "text", "text": "Looking."}),
    use("m1", "a", "Grep"),
    hook("PreToolUse", additionalContext="five results"),
    use("m1", "b", "mcp__s__search"),
    hook("PreToolUse", permissionDecision="deny", permissionDecisionReason="denied"),
    {"type": "stream_event", "event": {"type": "message_delta", "usage": {"output_tokens": 40}}},
    result("b", "second"),
    result("a", "denied"),
    use("m2", "c", "Task"),
    use("s1", "d", "Read", parent_tool_use_id="c"),
    result("d", "inner", parent_tool_use_id="c"),
    said("s2", {"type": "text", "text": "not the answer"}, parent_tool_use_id="c"),
    result("c", "report"),
]


def test_a_stream_that_breaks_off_is_counted_by_message(log):
    trace = read_log(log(*STREAM, tail='{"type": "result", "subtype": "success", "res'))
    assert [(step.action, step.output, step.turn, step.is_retriever) for step in trace.steps] == [
        (HOOK, "note", 0, False),
        ("Grep", "denied", 1, False),
        ("mcp__s__search", "second", 1, True),
        (HOOK, "five results", 1, True),
        ("Read", "inner", 2, False),
        ("Task", "report", 2, False),
    ]
    assert (trace.steps[1].reason, trace.final_text, trace.turns) == ("Looking.", "", 2)
    assert (trace.usage, trace.end, trace.flags) == (Usage(400, 43, 28), "cut_off", ["subagent", "cut_off"])


@pytest.mark.parametrize(
    ("subtype", "is_error", "end"),
    [
        ("success", False, "answered"),
        ("error_max_turns", True, "turn_limit"),
        ("success", True, "not_run"),
        ("error_during_execution", True, "failed"),
    ],
)
def test_the_result_has_the_totals_and_the_end(log, subtype, is_error, end):
    totals = {"usage": {"input_tokens": 5, "output_tokens": 6}, "total_cost_usd": 0.5, "num_turns": 9}
    trace = read_log(log(*STREAM, {"type": "result", "subtype": subtype, "is_error": is_error} | totals))
    assert (trace.end, trace.usage, trace.usd, trace.turns) == (end, Usage(5, 6), 0.5, 2)


def test_warnings_and_a_broken_line_lose_no_other_event(log):
    path = log(*STREAM)
    whole, lines = read_log(path), path.read_text().splitlines()
    path.write_text("\n".join(["[warn] slow {disk}", *lines[:3], lines[3][:50], *lines[3:]]))
    trace = read_log(path)
    assert trace.steps == whole.steps and "damaged" in trace.flags


def test_codex(log):
    def item(kind, **fields):
        return {"type": "item.completed", "item": {"type": kind, **fields}}

    command = """/bin/bash -lc "cd src && sed -n '3,9p' a.py\""""
    trace = read_log(
        log(
            {"type": "thread.started"},
            {"type": "item.started", "item": {"type": "command_execution", "command": command}},
            item("command_execution", command=command, aggregated_output="x = 1\n" * 7),
            item("mcp_tool_call", server="s", tool="search", result={"content": [{"text": "src/a.py:2"}]}),
            item("web_search", query="the bug"),
            item("file_change", changes=[{"path": "src/a.py", "kind": "update"}]),
            item("agent_message", text="Done."),
            {"type": "turn.completed", "usage": {"input_tokens": 9, "cached_input_tokens": 4}},
        )
    )
    attribute(trace, KnownPaths(["src/a.py"]))
    assert [step.refs for step in trace.steps[:2]] == [[Ref("src/a.py", "read", 3, 9)], [Ref("src/a.py")]]
    assert trace.steps[1].is_retriever and trace.flags == ["network", "fix"]
    assert (trace.answer, trace.usage, trace.end) == (["src/a.py"], Usage(5, 0, 4), "answered")


def test_mini_swe_agent_with_tool_calls_at_its_limit(log):
    calls = [{"function": {"name": "bash", "arguments": json.dumps({"command": word})}} for word in "ab"]
    messages = [{"role": "assistant", "tool_calls": calls}, *({"role": "tool", "content": n} for n in "12")]
    trace = read_log(log({"info": {"exit_status": "LimitsExceeded"}, "messages": messages}))
    assert [(step.input, step.output) for step in trace.steps] == [("a", "1"), ("b", "2")]
    assert trace.end == "turn_limit"


def test_an_openhands_evaluation_has_a_run_on_each_line(log):
    history = [
        {"id": 1, "source": "agent", "action": "run", "args": {"command": "cat big"}},
        {"id": 2, "source": "agent", "observation": "run", "cause": 1, "content": "x" * 50_000},
    ]
    rows = ({"instance_id": name, "history": history, "error": "reached maximum iteration"} for name in "ab")
    traces = list(read_logs(log(*rows)))
    assert [(trace.task_id, trace.end) for trace in traces] == [("a", "turn_limit"), ("b", "turn_limit")]
    assert traces[0].steps[0].output.count("x") == 30_000


def test_what_is_no_log_is_refused(log):
    with pytest.raises(InputError, match="is no log that goldtrace knows"):
        read_log(log({"id": "t1", "files": ["a.py"]}))
    with pytest.raises(InputError, match="is a log of claude_stream, not of codex"):
        read_log(log(*STREAM), "codex")
    with pytest.raises(InputError, match="did you mean 'codex'"):
        read_log(log(), "codx")
    assert read_log(log(), "codex").end == "cut_off"


def test_no_two_formats_give_one_tool_different_kinds():
    kinds = {(name, kind) for one in FORMATS.values() for kind, names in one.tools.items() for name in names}
    assert len(kinds) == len(dict(kinds))


def test_editing_any_format_reruns_the_arms_that_read_logs():
    readers = {f"goldtrace.agents.traces.logs.{name}" for name in FORMATS}
    assert readers and readers <= reachable("goldtrace.agents.builtin.agent_logs")
