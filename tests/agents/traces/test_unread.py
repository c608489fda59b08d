"""Events that a reader does not know are counted, and those known to be harmless are not."""

import pytest

from goldtrace.agents.builtin import agent_logs
from goldtrace.agents.programs.agent import ProgramAgent, ProgramSettings
from goldtrace.agents.protocol import AgentContext, Assignment
from goldtrace.agents.traces.reading import FORMATS, LogSet, read_log, read_logs
from goldtrace.agents.traces.records import UNREAD
from goldtrace.arms.harness import request_id
from goldtrace.arms.protocol import Request
from goldtrace.cli.main import main
from goldtrace.errors import InputError
from support import logs
from support.stages import harness

CALLS = [("cat a.py", "one\n"), ("ls", "a.py\n")]
ORPHAN = {"user: the result of no call": 1}
ALTERED = logs.log_text(logs.codex(CALLS * 2, "a.py")).replace("command_execution", "exec", 2)
MOSTLY_ALTERED = ALTERED.replace("command_execution", "exec", 1)
ALL_ALTERED = ALTERED.replace("command_execution", "exec").replace("agent_message", "reply")


def saved(folder, text, name="log.json"):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize(
    ("writer", "old", "new", "unread"),
    [
        (logs.claude_stream, '"assistant"', '"model"', {"model": 1} | ORPHAN),
        (logs.claude_stream, '"tool_use"', '"tool_call"', {"assistant: tool_call": 1} | ORPHAN),
        (logs.claude_stream, '"message"', '"body"', {"assistant: no content": 1} | ORPHAN),
        (logs.claude_stream, '"tool_use_id"', '"call_id"', ORPHAN),
        (logs.claude_transcript, '"user"', '"tool"', {"tool": 1}),
        (logs.claude_transcript, '"tool_result"', "[1]", {"user: no type": 1}),
        (logs.codex, '"item.completed"', '"item.done"', {"item.done": 1}),
        (logs.codex, '"command_execution"', '"exec"', {"item: exec": 1}),
        (logs.swe_agent, '"action"', '"command"', {"no action": 1}),
        (logs.mini_swe_agent, '"assistant"', '"model"', {"model": 1}),
        (logs.openhands, '"action"', '"kind"', {"no action or observation": 1}),
        (logs.openhands, '"agent"', '"model"', {"model": 1}),
        (logs.atif, '"agent"', '"model"', {"model": 1}),
    ],
)
def test_an_altered_event_is_counted_and_the_rest_is_read(tmp_path, writer, old, new, unread):
    trace = read_log(saved(tmp_path, logs.log_text(writer(CALLS, "a.py")).replace(old, new, 1)))
    assert (trace.flags, trace.unread) == (["unread"], unread)
    assert (trace.steps[-1].input, trace.steps[-1].output) == CALLS[-1]


@pytest.mark.parametrize(
    ("writer", "event"),
    [
        (logs.claude_stream, {"type": "rate_limit_event"}),
        (logs.claude_stream, {"type": "system", "subtype": "anything_new"}),
        (logs.claude_stream, {"type": "goldtrace", "ending": None}),
        (logs.claude_transcript, {"type": "file-history-snapshot"}),
        (logs.claude_transcript, {"type": "a-new-title", "sessionId": "s"}),
        (logs.codex, {"type": "item.completed", "item": {"type": "todo_list"}}),
        (logs.codex, {"type": "error", "message": "Reconnecting"}),
        (logs.codex, {"instance_id": "t1"}),
    ],
)
def test_bookkeeping_is_quiet(tmp_path, writer, event):
    assert read_log(saved(tmp_path, logs.log_text([*writer(CALLS, "a.py"), event]))).flags == []


@pytest.mark.parametrize("name", FORMATS)
def test_a_given_format_does_not_make_a_log_of_any_json(tmp_path, name):
    with pytest.raises(InputError, match=f"no step or answer that goldtrace can read as {name}"):
        read_log(saved(tmp_path, '{"type": "step", "command": "ls"}\n'), name)


def test_a_file_is_refused_only_if_none_of_its_runs_is_understood(tmp_path):
    saved(tmp_path, ALL_ALTERED)
    with pytest.raises(InputError, match=r"log\.json: .* such as 'item: exec'"):
        LogSet(tmp_path)
    run = logs.log_text(logs.atif(CALLS, "a.py"))
    traces = read_logs(saved(tmp_path, run.replace('"agent"', '"model"') + run))
    assert [(len(trace.steps), trace.flags) for trace in traces] == [(0, ["unread"]), (2, [])]


def test_arms_note_what_they_could_not_read(stages, tmp_path):
    (folder := tmp_path / "logs").mkdir()
    log = saved(folder, ALTERED, "t1.json")
    saved(folder, ALL_ALTERED, "t1-run2.json")
    snapshot = stages.snapshot({"a.py": "one\n"})
    assignment = Assignment(Request(request_id("t1"), "one"), snapshot)
    stored, live = (AgentContext(harness(snapshot)) for _ in range(2))
    agent_logs.Arm(agent_logs.Settings(logs=str(folder)), stored).attempt(assignment)
    assert stored.harness.notes == {(UNREAD, "item: exec"): 2, ("logs_ignored", "unreadable"): 1}
    ProgramAgent(ProgramSettings(), live, None).read(assignment, log)
    assert live.harness.notes == {(UNREAD, "item: exec"): 2}


def test_score_says_what_it_could_not_read(tmp_path, capsys):
    tasks = saved(tmp_path, '{"id": "t1", "repo": "r", "query": "one", "gold": ["a.py"]}\n', "tasks.jsonl")
    assert main(["score", "--tasks", str(tasks), "--logs", f"mine={saved(tmp_path, ALTERED)}"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "mine: log events not understood (item: exec): 2" in printed and "steps may be missing" in printed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MOSTLY_ALTERED, "most of its events are unknown"),
        (logs.log_text(logs.atif([("cat a.py", "")] * 3, "a.py")), "no call has any output"),
        (
            logs.log_text(logs.atif(CALLS[:1] * 3, "a.py")).replace('"bash"', '"peek"'),
            "unknown tools, such as 'peek'",
        ),
    ],
)
def test_a_log_that_is_mostly_not_understood_is_not_scored_as_a_miss(stages, tmp_path, text, cause):
    log, snapshot = saved(tmp_path, text, "t1.json"), stages.snapshot({"a.py": "other\n"})
    assignment, context = (
        Assignment(Request(request_id("t1"), "one"), snapshot),
        AgentContext(harness(snapshot)),
    )
    trace = agent_logs.Arm(agent_logs.Settings(logs=str(log)), context).attempt(assignment)
    assert trace.end == "not_run" and cause in trace.error
    with pytest.raises(InputError, match=cause):  # a paid run's log is then kept, and not paid for again
        ProgramAgent(ProgramSettings(), context, None).read(assignment, log)
