"""Run one agent on one repository."""

import importlib
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from goldtrace.agents.protocol import AgentContext
from goldtrace.agents.runner import Attempts, assignments, one_by_one, record
from goldtrace.arms.catalog import load_arm
from goldtrace.arms.external.own_tools import query_argument
from goldtrace.arms.faults import Fault, guarded, needs_retry
from goldtrace.arms.harness import Harness
from goldtrace.arms.protocol import Hit, Ranking, Request
from goldtrace.arms.runner import RunningArm, is_failure
from goldtrace.arms.snapshot import Snapshot
from goldtrace.io.retry import Retry
from goldtrace.io.ticker import Ticker
from goldtrace.workflow.jobs.job import Job, Repo
from goldtrace.workflow.jobs.run_arm import ArmSpec, harnessed, notes_and_timings, started


@dataclass(frozen=True)
class AgentSpec:
    repo: Repo
    arm: ArmSpec
    retrievers: Mapping[str, ArmSpec]
    """The ranker that it searches with, and all that this fuses."""
    retry: Retry


def run(
    job: Job[AgentSpec],
    scheduling: Callable[[Any, AgentContext], Attempts] | None = None,
    hidden: Sequence[Path] = (),
) -> None:
    """Make the agent's runs, one by one unless `scheduling` says how. It may not see the `hidden` folders."""
    spec, arm, requests, begun = job.spec, job.spec.arm, job.read("requests"), time.perf_counter()
    module, seeds = load_arm(arm.ranker), job.read("seeds").to_pylist() if job.inputs["seeds"] else []
    history = job.source("history").parent if arm.reads_history else None
    with (
        harnessed(spec.repo, job.source("index").parent, history) as harness,
        Retrievers(job, harness) as retrievers,
    ):
        search = retrievers.search if spec.retrievers else None
        is_server = search and spec.retrievers[arm.settings["search"]].ranker == "mcp"
        own_tools = retrievers if is_server else None
        context = AgentContext(harness, search, [Path.cwd(), spec.repo.location, *hidden], own_tools)
        agent = module.build(arm.settings, context)
        prepare_ms = (time.perf_counter() - begun) * 1000
        in_turn = partial(one_by_one, agent, arm.run.timeout_s, retrievers.prepare)
        attempts = scheduling(agent, context) if scheduling else in_turn
        runs = requests.num_rows * arm.settings.get("repeats", 1)
        with Ticker(f"run {arm.name} on {spec.repo.name}", runs, "runs") as ticker:
            results = attempts(assignments(agent, requests, harness.matrices, arm.settings, arm.run, seeds))
            tables = record(arm.name, ticker.each(results), requests["task_id"].to_pylist(), arm.run)
    ends = [(run["end"], run["error"]) for run in tables.runs.to_pylist()]
    if needs_retry(module, ends) or any("searches" in event for event, _ in harness.notes):
        spec.retry.ask()
    job.write(tables._asdict())
    job.write(notes_and_timings(spec.repo.name, arm.name, harness.notes, prepare_ms + retrievers.prepare_ms))


class Retrievers(ExitStack):
    """An agent's search tool: a ranker and the arms that it fuses, asked as the agent asks.

    No arm is started until it is prepared or asked, so rescoring stored logs starts none.
    """

    def __init__(self, job: Job[AgentSpec], harness: Harness) -> None:
        super().__init__()
        self._job, self._harness = job, harness
        self._running: dict[str, RunningArm] = {}
        self._commit = ""
        self.prepare_ms = 0.0

    def prepare(self, snapshot: Snapshot) -> None:
        """Start every arm and show it `snapshot`. One that fails at that says so when it is asked."""
        begun = time.perf_counter()
        for arm in self._job.spec.retrievers:
            self._arm(arm).prepare(snapshot.commit)
        self.prepare_ms += (time.perf_counter() - begun) * 1000

    def search(self, snapshot: Snapshot, request: Request) -> Sequence[Hit]:
        self._commit = snapshot.commit
        return self.ask(self._job.spec.arm.settings["search"], request).hits

    def ask(self, arm: str, request: Request) -> Ranking:
        hits, outcome = self._arm(arm).ask(
            vars(request) | {"task_id": request.id, "base_commit": self._commit}
        )
        if is_failure(outcome):
            self._harness.note("searches_that_failed", outcome["error"])
            raise Fault(outcome["error"])
        return Ranking(hits)

    @property
    def search_call(self) -> tuple[str, str]:
        settings = self._job.spec.retrievers[self._job.spec.arm.settings["search"]].settings
        return settings["tool"], query_argument(settings["arguments"])

    def offer(self, snapshot: Snapshot, seen_at: str) -> dict[str, Any]:
        return self._of_server(snapshot, lambda server: server.offer(seen_at))

    def relay(
        self, snapshot: Snapshot, tool: str, arguments: Mapping[str, Any], seen_at: str
    ) -> dict[str, Any]:
        return self._of_server(snapshot, lambda server: server.relay(tool, arguments, seen_at))

    def _of_server(self, snapshot: Snapshot, ask: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        """What the arm of an MCP server says, or else an error as the result of a call."""
        running, timeout_s = (
            self._arm(self._job.spec.arm.settings["search"]),
            self._job.spec.arm.run.timeout_s,
        )
        if not (failure := running.prepare(snapshot.commit)):
            if (asked := guarded(partial(ask, running.ranker), timeout_s)).value is not None:
                return asked.value
            failure = {"error": asked.error}
        self._harness.note("searches_that_failed", failure["error"])
        # The cause may name folders that the agent is not to know of.
        return {
            "content": [{"type": "text", "text": "The call failed; try again, or use another tool."}],
            "isError": True,
        }

    def _arm(self, name: str) -> RunningArm:
        if name not in self._running:
            self._running[name] = self.enter_context(self._start(self._job.spec.retrievers[name]))
        return self._running[name]

    def _start(self, arm: ArmSpec) -> RunningArm:
        equip = None
        if arm.model:
            # By name, so that an agent's fingerprint holds the embedding code only if it uses a model.
            module = importlib.import_module("goldtrace.workflow.jobs.run_model_arm")
            equip = module.equipment(arm.model, self._job.spec.repo, self._job.threads)
        return started(arm, _LiveHarness(self._harness, self), equip)


class _LiveHarness(Harness):
    """A harness that asks the arms which a ranker fuses, where the usual one reads their stored rankings."""

    def __init__(self, own: Harness, retrievers: Retrievers) -> None:
        super().__init__(own.matrices, {}, own.history, own.site)
        self._retrievers = retrievers

    def stored(self, arm: str, request: Request) -> Ranking:
        return self._retrievers.ask(arm, request)
