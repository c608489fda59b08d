"""Run one agent on one repository's requests. Whatever the agent does, every task gets an outcome."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa

from goldtrace.agents.protocol import Agent, Assignment
from goldtrace.agents.seeds import seed_step
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.tables import Recorder, Tables
from goldtrace.arms.faults import Overdue, deadline
from goldtrace.arms.runner import describe_error, request_of
from goldtrace.arms.settings import RunSettings
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import Matrices
from goldtrace.io.parquet import group_rows

Assigned = tuple[str, Assignment]
"""With its task's id, which is not for the agent."""
Attempts = Callable[[Iterable[Assigned]], Iterable[tuple[Assigned, Trace]]]
"""Gives a trace for each assignment, in any order."""


def one_by_one(
    agent: Agent, timeout_s: float, prepare: Callable[[Snapshot], None], assigned: Iterable[Assigned]
) -> Iterator[tuple[Assigned, Trace]]:
    """`prepare` readies the agent's retriever, outside the task's time and its limit."""
    for task_id, assignment in assigned:
        started = time.perf_counter()
        try:
            prepare(assignment.snapshot)
            started = time.perf_counter()
            with deadline(timeout_s):
                trace = agent.attempt(assignment)
        except (Exception, Overdue) as error:
            trace = Trace(end="failed", error=describe_error(error))
        if trace.ms is None and getattr(agent, "is_timed", True):
            trace.ms = (time.perf_counter() - started) * 1000
        yield (task_id, assignment), trace


def assignments(
    agent: object, requests: pa.Table, matrices: Matrices, spec: Mapping[str, Any], seeds: Sequence[Any]
) -> Iterator[Assigned]:
    """Oldest snapshot first. An agent with a method `repeats(request)` says itself how many runs it has."""
    settings, seeded = spec["settings"], group_rows(seeds, "task_id")
    for commit, rows in group_rows(requests.to_pylist(), "base_commit").items():
        snapshot = Snapshot(matrices, commit)
        for row in rows:
            request = request_of(row, snapshot, RunSettings(**spec["run"]))
            paths = (seed["path"] for seed in seeded.get(row["task_id"], ()))
            seed = [seed_step(snapshot, path, settings["seed_file_tokens"]) for path in paths]
            repeats = agent.repeats(request) if hasattr(agent, "repeats") else settings.get("repeats", 1)
            for repeat in range(max(repeats, 1)):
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
