"""Logs of every format: read as written, flagged when cut, and never the cause of a traceback."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldtrace.agents.traces.attribution import attribute
from goldtrace.agents.traces.paths import KnownPaths
from goldtrace.agents.traces.reading import FORMATS, read_log, read_logs
from goldtrace.agents.traces.tables import Recorder
from goldtrace.errors import InputError
from support.logs import WRITERS, codex, log_text
from support.mangling import mangled, prose, retyped

CALLS = [("cat a.py", "one\ntwo\n"), ("grep -n two a.py", "2:two\n")]
SHELL = [
    *("cat", "sed -n", "head -n", "tail -n", "grep -n -A", "awk", "nl", "cd", "bash -c", "git show", "xargs"),
    *(
        "a.py",
        "/repo/a.py",
        "..",
        "*",
        "$x",
        "-",
        "0",
        "3",
        "-3",
        "+2",
        "²",
        "+" + "9" * 12,
        "'2,1p'",
        "1,99999999999p",
    ),
    *(
        "'NR>=0 && NR<=99999999999'",
        "|",
        "&&",
        ";",
        ">",
        "<<E",
        "\n",
        "'",
        '"',
        "(",
        ")",
        "$(",
        "`",
        "\\",
        "\ud83d",
    ),
]
PRINTED = [
    "one",
    "a.py",
    "a.py:1:one",
    "0:one",
    "99999999999:one",
    "a.py:99999999999:x",
    "     2\ttwo",
    "--",
    "",
]
PRINTED += ['  File "a.py", line 99999999999, in f', "+++ b/a.py", "@@ -0,0 +0 @@", "==> a.py <==", "\ud83d"]

writers = st.sampled_from(WRITERS)


class Snapshot:
    paths = ("a.py",)

    def text(self, path):
        return "one\ntwo\n"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "log"

    def save(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def stored(trace, files):
    recorder = Recorder("arm")
    recorder.add("task", 0, attribute(trace, files))
    return recorder.tables(["task"])


def test_every_format_is_written():
    assert sorted(writer.__name__ for writer in WRITERS) == list(FORMATS)


@given(writers, st.lists(st.tuples(prose, prose), min_size=1, max_size=3), st.sampled_from([None, 1]))
def test_calls_and_outputs_are_read_as_written(saved, writer, calls, indent):
    text = "\n".join(json.dumps(event, indent=indent) for event in writer(calls, "a.py"))
    trace = read_log(saved(text))
    assert [(step.input, step.output) for step in trace.steps] == calls
    assert (trace.end, trace.flags) == ("answered", [])
    assert trace == read_log(saved(text), writer.__name__)


@given(writers, st.sampled_from([None, 1]), st.data())
def test_a_log_that_is_cut_inside_an_event_is_flagged_and_invents_nothing(saved, writer, indent, data):
    events = [json.dumps(event, indent=indent) for event in writer(CALLS, "a.py")]
    *whole, last = events[: data.draw(st.integers(1, len(events)))]
    text = "\n".join([*whole, last[: data.draw(st.integers(1, len(last) - 1))]])
    trace = read_log(saved(text), writer.__name__)
    assert trace.end == "cut_off" and "cut_off" in trace.flags and len(trace.steps) <= len(CALLS)
    assert all(output.startswith(step.output) for step, (_, output) in zip(trace.steps, CALLS, strict=False))


@settings(max_examples=3 * settings().max_examples)
@given(writers, st.data())
def test_a_damaged_log_is_refused_by_name_or_can_be_stored(saved, writer, data):
    events = writer(CALLS, "")
    path = saved(data.draw(mangled(log_text(events).encode()) | retyped(events).map(json.dumps)))
    try:
        traces = list(read_logs(path))
    except InputError as error:
        assert str(error).startswith(f"{path}:")
        return
    for trace in traces:
        (run,) = stored(trace, KnownPaths(["a.py"])).runs.to_pylist()
        assert all(0 <= (run[key] or 0) < 1e18 for key in ("usd", "ms", "input_tokens", "output_tokens"))


@settings(max_examples=3 * settings().max_examples)
@given(st.lists(st.sampled_from(SHELL), max_size=7), st.lists(st.sampled_from(PRINTED), max_size=4))
def test_any_command_and_output_give_lines_that_exist(saved, words, lines):
    path = saved(log_text(codex([(" ".join(words), "\n".join(lines))], "")))
    for files, most in ((KnownPaths(["a.py"]), 2**31), (Snapshot(), 2)):
        (refs,) = stored(read_log(path), files).steps["refs"].to_pylist()
        assert all(r["start_line"] is None or 1 <= r["start_line"] <= r["end_line"] <= most for r in refs)
