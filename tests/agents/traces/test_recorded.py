"""Logs that the real programs wrote against a scripted API. scripts/agent_logs/record.py records them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from goldtrace.agents.traces.attribution import attribute, not_understood
from goldtrace.agents.traces.paths import KnownPaths
from goldtrace.agents.traces.reading import log_files, read_log
from goldtrace.agents.traces.records import Ref, Usage
from goldtrace.errors import InputError
from support.logs import RECORDED, recorded_home

# Each log, and how many requests its program made of the API.
LOGS = {
    "claude/.claude/projects/*/*.jsonl": 10,
    "codex/exec.jsonl": 5,
    "codex/.codex/**/rollout-*": 7,
    "gemini/.gemini/tmp/shop/chats/*": 7,
    "opencode/export.json": 7,
    "mini/run.traj.json": 5,
    "mini_xml/run.traj.json": 5,
    "openhands/conversations/*/base_state.json": 5,
    "inspect/logs/*.eval": 5,
    "inspect/logs/*.json": 5,
}


def trace_of(pattern):
    (log,) = RECORDED.glob(pattern)
    return attribute(read_log(log), KnownPaths(["cart.py"]))


@pytest.mark.parametrize(("pattern", "requests"), LOGS.items())
def test_its_greps_reads_edit_and_bill_are_those_of_the_script(pattern, requests):
    trace = trace_of(pattern)
    shown = [step.refs for step in trace.steps if step.refs and not step.edited]
    assert shown[:3] == [
        [Ref("cart.py", "glimpsed", 6, 6), Ref("tax.py", "glimpsed", 5, 5)],
        [Ref("tax.py", "read", 1, 6)],
        [Ref("cart.py", "read", 1, 8)],
    ]
    assert next(step.edited for step in trace.steps if step.edited) == ["cart.py"]
    assert trace.usage == Usage(600 * requests, 50 * requests, 400 * requests)
    assert (trace.end, trace.unread, not_understood(trace)) == ("answered", {}, None)


@pytest.mark.parametrize("pattern", [pattern for pattern, requests in LOGS.items() if requests > 5])
def test_a_session_has_just_the_prompts_that_were_typed(pattern):
    prompts = trace_of(pattern).prompts
    assert [prompt.text.strip('"')[:12] for prompt in prompts] == ["Cart totals ", "The tax rate"]
    assert {prompt.folder for prompt in prompts} == {"/home/dev/shop"}
    assert 0 < prompts[1].time - prompts[0].time < 600


@pytest.mark.parametrize("api", ["anthropic", "openai"])
def test_the_messages_that_a_program_sent_read_as_its_own_log(api):
    sent, log = trace_of(f"{api}_messages/sent.json"), trace_of("opencode/export.json")
    assert [set(step.refs) for step in sent.steps[:3]] == [set(step.refs) for step in log.steps[:3]]
    assert [step.edited for step in sent.steps if step.edited] == [["cart.py"], ["tax.py"]]
    assert [prompt.text.strip('"')[:12] for prompt in sent.prompts] == ["Cart totals ", "The tax rate"]


def test_a_subagents_outputs_are_sent_only_while_it_runs():
    steps = trace_of("claude/.claude/projects/*/*.jsonl").steps
    assert [(step.action, step.times_sent) for step in steps[:4]] == [
        ("Bash", 2),
        ("Read", 1),
        ("Agent", 6),
        ("Read", 5),
    ]
    assert not any(step.is_reread for step in steps)  # tax.py is read twice, but not in one context


@pytest.mark.parametrize("program", ["claude/.claude", "openhands"])
def test_the_parts_of_a_log_are_no_repeats(program):
    assert len(log_files(RECORDED / program)) == 1


def test_opencodes_database_and_its_old_folders_read_as_its_export(tmp_path):
    (database,) = recorded_home(tmp_path / "home", "opencode").rglob("*.db")
    exported = json.loads((RECORDED / "opencode/export.json").read_bytes())
    files = {f"session/project/{exported['info']['id']}": exported["info"]}
    for message in exported["messages"]:
        files[f"message/{exported['info']['id']}/{message['info']['id']}"] = message["info"]
        files |= {f"part/{message['info']['id']}/{part['id']}": part for part in message["parts"]}
    for name, content in files.items():
        (file := tmp_path / "storage" / f"{name}.json").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(content))
    (old,) = log_files(tmp_path / "storage")
    traces = [read_log(log) for log in (database, old, RECORDED / "opencode/export.json")]
    assert len({repr([(s.action, s.input, s.output, s.turn) for s in trace.steps]) for trace in traces}) == 1
    assert [trace.usd for trace in traces] == pytest.approx([0.01869] * 3)
    assert list(database.parent.iterdir()) == [database]


def test_an_archive_that_is_no_log_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE other (id)")
    cut = Path(shutil.copy(next(RECORDED.glob("inspect/logs/*.eval")), tmp_path))
    cut.write_bytes(cut.read_bytes()[:900])
    for log, words in ((tmp_path / "other.db", "no database of opencode's"), (cut, "cannot be unpacked")):
        with pytest.raises(InputError, match=words):
            read_log(log)
