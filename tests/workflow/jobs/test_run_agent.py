"""The job that runs an agent, on one task."""

from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import pyarrow as pa
import pytest

from goldtrace.arms import faults
from goldtrace.arms.harness import Site
from goldtrace.arms.settings import RunSettings
from goldtrace.io.retry import Retry
from goldtrace.rankers import bm25
from goldtrace.workflow.jobs import run_agent
from goldtrace.workflow.jobs.job import Repo
from goldtrace.workflow.jobs.run_arm import ArmSpec
from support.stages import harness


@pytest.mark.parametrize("work", ["__init__", "prepare"])
def test_a_retriever_gets_ready_outside_the_first_tasks_time_and_limit(stages, tmp_path, monkeypatch, work):
    snapshot, written = stages.snapshot({"cart.py": "total = 1\n"}), {}
    clock = SimpleNamespace(now=0, is_limited=False, was_limited=[])
    real = getattr(bm25.Arm, work)

    def slow_at_first(*arguments):
        clock.now = 100
        clock.was_limited.append(clock.is_limited)
        real(*arguments)

    @contextmanager
    def deadline(_):
        clock.is_limited = True
        yield

    own = harness(snapshot)
    own.site = Site("shop", tmp_path, tmp_path)
    monkeypatch.setattr(bm25.Arm, work, slow_at_first)
    monkeypatch.setattr(faults, "deadline", deadline)
    monkeypatch.setattr("time.perf_counter", lambda: clock.now)
    monkeypatch.setattr(run_agent, "harnessed", lambda *_: nullcontext(own))
    agent = ArmSpec("agent", "search_agent", {"search": "bm25"}, RunSettings())
    retrievers = {"bm25": ArmSpec("bm25", "bm25", {}, RunSettings())}
    spec = run_agent.AgentSpec(Repo("shop", "shop", tmp_path), agent, retrievers, Retry(tmp_path / "retry"))
    row = {"task_id": "t", "base_commit": snapshot.commit, "title": "total", "want": "source"}
    requests = pa.Table.from_pylist([row | {"body": "", "diff": "", "given": []}])
    job = SimpleNamespace(spec=spec, inputs={"seeds": []}, write=written.update)
    job.read, job.source = lambda _: requests, lambda _: tmp_path

    run_agent.run(job)

    (run,) = written["runs"].to_pylist()
    assert (run["answer"], run["ms"], clock.was_limited[0]) == (["cart.py"], 0, False)
    assert written["timings"]["ms"].to_pylist() == [100_000]
