"""Run one agent on one repository."""

import importlib
import time
from functools import partial
from pathlib import Path

from goldtrace.agents.protocol import AgentContext
from goldtrace.agents.runner import Attempts, assignments, one_by_one, record
from goldtrace.arms.catalog import load_arm
from goldtrace.arms.faults import needs_retry
from goldtrace.arms.settings import RunSettings
from goldtrace.io.retry import ask_for_retry
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.retrieving import Retrievers
from goldtrace.workflow.jobs.run_arm import harnessed, write_notes


def run(job: Job) -> None:
    spec, requests, started = job.spec, job.read("requests"), time.perf_counter()
    settings, module = RunSettings(**spec["run"]), load_arm(spec["ranker"])
    seeds = job.read("seeds").to_pylist() if job.inputs["seeds"] else []
    history = job.source("history").parent if spec["history"] else None
    with (
        harnessed(spec, job.source("index").parent, history) as harness,
        Retrievers(job, harness) as retrievers,
    ):
        hidden = [Path.cwd(), Path(spec["location"]), *map(Path, spec.get("hidden", ()))]
        context = AgentContext(harness, retrievers.search if spec["retrievers"] else None, hidden)
        agent = module.build(spec["settings"], context)
        prepare_ms = (time.perf_counter() - started) * 1000
        attempts: Attempts = partial(one_by_one, agent, settings.timeout_s, retrievers.prepare)
        if "paid" in spec:
            # By name, so that the free agents do not rerun when this is edited.
            paid = importlib.import_module("goldtrace.agents.paid.dispatch")
            attempts = partial(paid.run_paid, agent, spec, context=context)
        results = attempts(assignments(agent, requests, harness.matrices, spec, seeds))
        tables = record(spec["arm"], results, requests["task_id"].to_pylist(), settings)
    ends = [(run["end"], run["error"]) for run in tables.runs.to_pylist()]
    if needs_retry(module, ends) or any("searches" in event for event, _ in harness.notes):
        ask_for_retry(spec)
    job.write(tables._asdict())
    write_notes(job, harness.notes, prepare_ms + retrievers.prepare_ms)
