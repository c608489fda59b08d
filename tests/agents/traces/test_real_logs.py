"""Logs that real agents wrote. The expected steps are model-labelled, from reading each log."""

import json

import pytest

from goldtrace.agents.traces.attribution import attribute
from goldtrace.agents.traces.paths import KnownPaths
from goldtrace.agents.traces.reading import read_log
from goldtrace.agents.traces.records import Ref
from goldtrace.io.unified_diff import parse_patch
from support.running import ROOT

DATA = ROOT.parent / "shared" / "data" / "trajectories"
FORMAT_BY_FOLDER = {
    "atif": "atif",
    "claude-stream-json": "claude_stream",
    "claude-transcript": "claude_transcript",
    "codex-exec": "codex",
    "mini-swe-agent": "mini_swe_agent",
    "openhands": "openhands",
    "swe-agent": "swe_agent",
}
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the agents' logs in ../shared/data")


def test_every_log_is_read_whole_and_as_far_as_it_goes(tmp_path):
    logs = sorted(DATA.glob("*/*"))
    assert {log.parent.name for log in logs} == FORMAT_BY_FOLDER.keys()
    for log in logs:
        trace = read_log(log)
        assert trace == read_log(log, FORMAT_BY_FOLDER[log.parent.name])
        assert trace.end == "answered" and trace.turns and (trace.steps or trace.final_text), log
        assert not trace.unread, log
        assert all(step.is_attributed for step in attribute(trace, KnownPaths([])).steps[:5]), log
        data = log.read_bytes()
        (cut := tmp_path / "cut").write_bytes(data[: len(data) * 9 // 10])
        part = read_log(cut)
        assert part.end == "cut_off" and part.flags == ["cut_off"], log
        calls = [step.input for step in part.steps[:-1]]
        assert calls == [step.input for step in trace.steps[: len(calls)]], log
        assert len(part.steps) >= len(trace.steps) // 2, log


@pytest.mark.parametrize(
    ("task_id", "named", "glimpsed", "read", "lines"),
    [
        # `ls -R` lists it, and `cat` shows it, cut after 5,000 characters in its 129th line.
        ("pallets__flask-5014", 1, 2, 2, ("src/flask/blueprints.py", 1, 129)),
        # `ls -R`; `grep -n qop` shows six lines, at most two in a row; `nl | sed -n 130,160p`.
        ("psf__requests-1766", 1, 2, 3, ("requests/auth.py", 130, 160)),
        # `ls -R`; `grep -n` shows line 428; `nl | sed -n 415,440p`.
        ("psf__requests-2317", 1, 2, 3, ("requests/sessions.py", 415, 440)),
        # After three steps of reproducing: `ls src/_pytest`, then `cat`, cut in line 157.
        ("pytest-dev__pytest-10081", 4, 5, 5, ("src/_pytest/unittest.py", 1, 157)),
        # `ls -R`; pytest's traceback quotes lines 125 and 71; `nl | sed -n 60,80p`.
        ("pytest-dev__pytest-5631", 1, 5, 6, ("src/_pytest/compat.py", 60, 80)),
        # `find`; three greps without context show scattered lines; the editor views 1-50, and numbers 51.
        ("sphinx-doc__sphinx-8551", 1, 2, 5, ("sphinx/domains/python.py", 1, 51)),
    ],
)
def test_the_first_step_to_show_gold(task_id, named, glimpsed, read, lines):
    tasks = map(json.loads, (DATA / "tasks.jsonl").read_text("utf-8").splitlines())
    gold = [
        file.path for task in tasks if task["instance_id"] == task_id for file in parse_patch(task["patch"])
    ]
    (log,) = DATA.glob(f"*/{task_id}.*")
    trace = attribute(read_log(log), KnownPaths(gold))
    refs = [
        (at, ref) for at, step in enumerate(trace.steps, start=1) for ref in step.refs if ref.path in gold
    ]
    kinds = (("named", "glimpsed", "read"), ("glimpsed", "read"), ("read",))
    assert [min(at for at, ref in refs if ref.shown in kind) for kind in kinds] == [named, glimpsed, read]
    assert (read, Ref(lines[0], "read", *lines[1:])) in refs
    assert trace.answer == [lines[0]]
    assert trace.flags == ["network"] * task_id.endswith("5631")  # it installs numpy


def test_three_formats_of_one_run_agree():
    for stream in (DATA / "claude-stream-json").iterdir():
        logs = [stream, DATA / "claude-transcript" / stream.name, DATA / "atif" / f"{stream.stem}.json"]
        first, *others = map(read_log, logs)
        for other in others:
            assert (other.turns, other.usage, other.final_text) == (
                first.turns,
                first.usage,
                first.final_text,
            )
            assert [step.input for step in other.steps] == [step.input for step in first.steps]
