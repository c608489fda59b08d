"""`goldtrace.evaluate` and `goldtrace.load`."""

import asyncio
import os
import pkgutil
import shutil
import signal
import sys
import threading
from pathlib import Path

import pytest

import goldtrace
from goldtrace.workflow.fingerprint import reachable
from goldtrace.workflow.kept_runs import begin_run, kept_runs
from support.histories import shop
from support.running import PACKAGE, ROOT, jobs_run, python

STORED = ROOT / "tests/stored/version1/results"
CELL = """
import goldtrace
from by_length import shortest

BACKWARDS = False

def mine(snapshot, request):
    return sorted(snapshot.paths, reverse=BACKWARDS)

def evaluate():
    return goldtrace.evaluate("shop", [shortest, mine], baseline="mine", cores=2)
"""


def test_importing_the_package_loads_nothing_and_no_job_depends_on_the_notebook_s_code():
    loaded = python("-c", "import sys, goldtrace; print(*sys.modules)").stdout.split()
    assert [name for name in loaded if name.startswith(("goldtrace", "pandas"))] == ["goldtrace"]
    jobs = pkgutil.iter_modules([str(ROOT / PACKAGE / "workflow/jobs")], "goldtrace.workflow.jobs.")
    assert reachable(*(job.name for job in jobs)).isdisjoint({"goldtrace.notebook", "cloudpickle"})


def test_a_folder_loads_as_data_frames_and_shows_its_text_as_text(tmp_path):
    out = shutil.copytree(STORED, tmp_path / "out")
    summary = out / "summary.json"
    summary.write_text(summary.read_text().replace('"verdict": "', '"verdict": "<b>'))
    run = goldtrace.load(out)
    means = run.scores.query("metric == 'mrr'").groupby("arm")["value"].mean()
    assert run.leaderboard.set_index("arm")["mrr"].to_dict() == pytest.approx(means.to_dict())
    assert set(run.rankings["arm"]) == {"bm25", "grep_agent"} and len(run.tasks) == 12
    assert run.verdict in repr(run) and "&lt;b&gt;" in run._repr_html_() and "<table" in run._repr_html_()


def test_a_folder_with_no_whole_run_does_not_load(tmp_path):
    with pytest.raises(goldtrace.InputError, match="holds no finished run"):
        goldtrace.load(tmp_path)
    out = shutil.copytree(STORED, tmp_path / "out")
    (out / ".goldtrace").mkdir()
    begin_run(out)
    os.utime(out / "rankings/bm25.parquet")
    with pytest.raises(goldtrace.InputError, match="finish"):
        goldtrace.load(out)


def test_wrong_input_is_an_exception_with_the_command_s_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lock, cell = threading.Lock(), {"__name__": "__main__"}
    exec("import functools\nwords = functools.cache(lambda text: text.split())", cell)
    for options, line in (
        (
            {"mine": {"per_knd": 1}},
            "^goldtrace.evaluate: unknown key 'mine.per_knd'; did you mean 'per_kind'",
        ),
        ({"arms": [lambda snapshot, request: []]}, "has no name"),
        ({"arms": {"mine": lambda snapshot, request: lock}}, "arm 'mine' cannot be sent"),
        ({"arms": {"mine": lambda snapshot, request: cell["words"]}}, "uses the cached function"),
        ({"mine": {"seed": lock}}, "cannot be a setting"),
    ):
        with pytest.raises(goldtrace.InputError, match=line):
            goldtrace.evaluate(**options)
    assert not any(tmp_path.iterdir())


@pytest.fixture
def cell(tmp_path, monkeypatch):
    """A notebook's variables: `evaluate` runs one arm that it imports and one that it defines."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "by_length", raising=False)
    Path("by_length.py").write_text("def shortest(snapshot, request): return sorted(snapshot.paths, key=len)")
    shop(tmp_path / "shop", 3)
    exec(CELL, cell := {"__name__": "__main__"})
    return cell


def top(run):
    return set(run.rankings.query("arm == 'mine' and rank == 1")["path"])


def test_functions_are_evaluated_from_a_thread_of_an_event_loop_and_the_caller_is_left_alone(cell, capsys):
    async def in_a_loop():
        return await asyncio.to_thread(cell["evaluate"])

    def state():
        return Path.cwd(), dict(os.environ), signal.getsignal(signal.SIGTERM)

    before, run = state(), asyncio.run(in_a_loop())
    assert set(run.outcomes["status"]) == {"ok"} and set(run.comparisons["baseline"]) == {"mine"}
    assert top(run) == {"CHANGELOG.md"} and not run.moved and state() == before
    printed = capsys.readouterr().out
    assert "shortest: 9 tasks scored" in printed and "Report:" not in printed


@pytest.mark.slow
def test_an_arm_from_a_cell_reruns_only_when_a_value_that_it_uses_changes(cell):
    first = cell["evaluate"]()
    assert jobs_run(cell["evaluate"]().folder) == set()
    cell["BACKWARDS"] = True
    second = cell["evaluate"]()
    assert top(first).isdisjoint(top(second))
    assert {job for job in jobs_run(second.folder) if job.startswith("run")} == {"run mine on shop"}
    assert "mine " in second.moved and len(kept_runs(second.folder)) == 2
