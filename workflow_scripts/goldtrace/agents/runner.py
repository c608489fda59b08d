"""Run one agent on one repository's requests, and record its traces as tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa

from goldtrace.agents.protocol import Agent, Assignment
from goldtrace.agents.seeds import seed_step
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.tables import Recorder, Tables
from goldtrace.arms.catalog import Hooks
from goldtrace.arms.faults import guarded
from goldtrace.arms.runner import request_of
from goldtrace.arms.settings import RunSettings
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import Matrices
from goldtrace.io.parquet import group_rows

Assigned = tuple[str, Assignment]
"""An assignment with its task's id, which the agent does not see."""
Attempts = Callable[[Iterable[Assigned]], Iterable[tuple[Assigned, Trace]]]
"""Gives a trace for each assignment, in any order."""


def one_by_one(
    agent: Agent, timeout_s: float, prepare: Callable[[Snapshot], None], assigned: Iterable[Assigned]
) -> Iterator[tuple[Assigned, Trace]]:
    """Run the agent on each assignment. `prepare` readies its retriever, outside the task's time limit."""
    hooks = Hooks(agent)
    for task_id, assignment in assigned:
        prepared = guarded(partial(prepare, assignment.snapshot))
        ran = guarded(partial(agent.attempt, assignment), timeout_s) if prepared.status == "ok" else prepared
        trace = ran.value or Trace(end="failed", error=ran.error)
        if trace.ms is None:
            trace.ms = hooks.latency(ran.ms)
        yield (task_id, assignment), trace


def assignments(
    agent: object,
    requests: pa.Table,
    matrices: Matrices,
    settings: Mapping[str, Any],
    run: RunSettings,
    seeds: Sequence[Any],
) -> Iterator[Assigned]:
    """Every run that the agent is to make, oldest snapshot first."""
    seeded = group_rows(seeds, "task_id")
    for commit, rows in group_rows(requests.to_pylist(), "base_commit").items():
        snapshot = Snapshot(matrices, commit)
        for row in rows:
            request = request_of(row, snapshot, run)
            paths = (seed["path"] for seed in seeded.get(row["task_id"], ()))
            seed = [seed_step(snapshot, path, settings["seed_file_tokens"]) for path in paths]
            for repeat in range(Hooks(agent).repeats(request) or settings.get("repeats", 1)):
                yield row["task_id"], Assignment(request, snapshot, repeat, seed)


def record(
    arm: str, results: Iterable[tuple[Assigned, Trace]], task_ids: Sequence[str], settings: RunSettings
) -> Tables:
    recorder, unknown = Recorder(arm), Counter[str]()
    for (task_id, assignment), trace in results:
        known = [path for path in trace.answer if assignment.snapshot.place(path) is not None]
        unknown[task_id] += len(trace.answer) - len(known)
        trace.answer = known[: settings.depth]
        if trace.end != "not_run":
            trace.steps = list(chain(assignment.seed, trace.steps))
        recorder.add(task_id, assignment.repeat, trace, assignment.request.given * (settings.given == "drop"))
    return recorder.tables(task_ids, unknown)
