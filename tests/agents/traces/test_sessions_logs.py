"""What is particular to the logs that agents keep of long sessions."""

import json

import pytest

from goldtrace.agents.traces.attribution import attribute
from goldtrace.agents.traces.paths import KnownPaths
from goldtrace.agents.traces.reading import LogSet, read_log
from goldtrace.agents.traces.records import Ref, Usage
from goldtrace.errors import InputError
from support import logs
from support.logs import Session, log_text

TEXT = "".join(f"line_{number} = {number}\n" for number in range(1, 9))


def saved(folder, events, name="log.jsonl"):
    (folder / name).write_text(log_text(events))
    return folder / name


def test_rows_that_a_resumed_session_wrote_again_count_once(tmp_path):
    rows = Session().asks("Fix the cart").reads("a.py", TEXT).reads("b.py", TEXT).says().rows
    assert read_log(saved(tmp_path, rows[:5] + rows)) == read_log(saved(tmp_path, rows))


def test_a_subagents_calls_are_read_from_progress_events(tmp_path):
    own, inner = (
        Session().asks("Fix the cart").calls("Task", "It is in a.py"),
        Session(start=5).reads("a.py", TEXT),
    )
    progress = [
        {
            "type": "progress",
            "sessionId": "s",
            "data": {"type": "agent_progress", "agentId": "x", "message": row},
        }
        for row in inner.rows
    ]
    trace = read_log(saved(tmp_path, [*own.rows[:2], *progress, own.rows[2]]))
    assert ([step.action for step in trace.steps], trace.turns) == (["Read", "Task"], 1)
    assert "subagent" in trace.flags and trace.usage.input == 18


def test_an_output_is_sent_and_can_be_read_again_only_until_a_compaction(tmp_path):
    session = (
        Session()
        .asks("Fix the cart")
        .reads("a.py", TEXT)
        .reads("a.py", TEXT)
        .reads("a.py", TEXT + "x = 1")
        .says()
    )
    session.rows.append({"type": "system", "subtype": "compact_boundary"})
    session.add("user", "A summary", isCompactSummary=True).reads("a.py", TEXT).says()
    trace = attribute(read_log(session.save(tmp_path / "log.jsonl")), KnownPaths(["a.py"]))
    assert [(step.times_sent, step.is_reread) for step in trace.steps] == [
        (3, False),
        (2, True),
        (1, False),
        (1, False),
    ]
    assert [prompt.text for prompt in trace.prompts] == ["Fix the cart"]


@pytest.mark.parametrize(
    "added",
    [
        "<system-reminder>Be brief.</system-reminder>",
        "<ide_opened_file>The user opened a.py</ide_opened_file>",
        "[Request interrupted by user]",
    ],
)
def test_a_prompt_is_the_users_own_words(tmp_path, added):
    session = Session().asks(added).says().asks(f"{added}\nFix the <b>cart</b>").says()
    assert [one.text for one in read_log(session.save(tmp_path / "a.jsonl")).prompts] == [
        "Fix the <b>cart</b>"
    ]


def test_a_script_of_codexs_is_read_as_the_commands_and_patches_that_it_ran(tmp_path):
    call = '{"cmd": "sed -n \'1,8p\' a.py", workdir: "/repo/src"}'
    script = f"const r = await tools.exec_command({call}); text(r.output)"
    output = [{"text": "Script completed\nWall time 0.1 seconds\nOutput:\n"}, {"text": TEXT}]
    patched = {
        "type": "patch_apply_end",
        "changes": {"/repo/src/a.py": {"type": "update", "unified_diff": "-old"}},
    }
    items = [
        ("response_item", {"type": "custom_tool_call", "name": "exec", "input": script, "call_id": "1"}),
        ("response_item", {"type": "custom_tool_call_output", "call_id": "1", "output": output}),
        ("response_item", {"type": "custom_tool_call", "name": "exec", "input": "patch()", "call_id": "2"}),
        ("event_msg", patched),
    ]
    events = [{"type": kind, "payload": item} for kind, item in [("session_meta", {"cwd": "/repo"}), *items]]
    read, edit = attribute(read_log(saved(tmp_path, events)), KnownPaths([])).steps
    assert (read.refs, read.command, edit.replaced) == (
        [Ref("src/a.py", "read", 1, 8)],
        "sed",
        {"src/a.py": "old"},
    )


def test_anthropics_messages(tmp_path):
    use = {"type": "tool_use", "id": "c", "name": "bash", "input": {"command": "cat a.py"}}
    usage = {"input_tokens": 3, "cache_read_input_tokens": 7, "output_tokens": 2}
    said = [
        {"role": "user", "content": "Fix the cart"},
        {"role": "assistant", "content": [use], "usage": usage},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": TEXT}]},
    ]
    trace = read_log(saved(tmp_path, [said], "log.json"))
    assert ([step.output for step in trace.steps], trace.usage, len(trace.prompts)) == (
        [TEXT],
        Usage(3, 2, 7),
        1,
    )


def test_harbors_summaries_are_no_repeats_and_its_continuation_is_joined(tmp_path):
    first, summary, rest = (logs.atif([(command, "")], "a.py")[0] for command in ("one", "summarise", "two"))
    rest["steps"].insert(0, first["steps"][0] | {"is_copied_context": True})
    first["continued_trajectory_ref"] = "trajectory.cont-1.json"
    for name, log in {"": first, "summarization-1-summary.": summary, "cont-1.": rest}.items():
        saved(tmp_path, [log], f"trajectory.{name}json")
    (log,) = (found := LogSet(tmp_path)).logs
    assert [step.input for step in found.read(log).steps] == ["one", "two"]


def test_a_users_reader_is_one_function(tmp_path):
    def read(path):
        return (
            logs.messages([json.loads(path.read_text())], "a.py")[0]["messages"]
            if path.suffix == ".own"
            else None
        )

    saved(tmp_path, [["cat a.py", TEXT]], "t1.own")
    saved(tmp_path, logs.codex([("ls", "a.py")], "a.py"), "t2.jsonl")
    found = LogSet(tmp_path, read)
    assert [found.read(log).steps[0].input for log in found.logs] == ["cat a.py", "ls"]
    for broken, words in (
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: ["text"], "no list of messages"),
    ):
        with pytest.raises(InputError, match=words):
            LogSet(tmp_path / "t1.own", broken)
