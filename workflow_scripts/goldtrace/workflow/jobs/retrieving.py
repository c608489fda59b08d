"""Any ranker arm as an agent's search tool, with all the arms that it fuses, asked as the agent asks."""

import importlib
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from goldtrace.arms.faults import Fault
from goldtrace.arms.harness import Harness, Site
from goldtrace.arms.protocol import Hit, Ranking, Request
from goldtrace.arms.runner import RunningArm, is_failure
from goldtrace.arms.snapshot import Snapshot
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.run_arm import started


class Retrievers(ExitStack):
    """No arm is started until it is prepared or asked, so rescoring stored logs starts none."""

    def __init__(self, job: Job, harness: Harness) -> None:
        super().__init__()
        self._job, self._harness = job, harness
        self._running: dict[str, RunningArm] = {}
        self._commit = ""
        self.prepare_ms = 0.0

    def prepare(self, snapshot: Snapshot) -> None:
        """Start every arm and show it `snapshot`. One that fails at that says so when it is asked."""
        begun = time.perf_counter()
        for arm in self._job.spec["retrievers"]:
            self._arm(arm).prepare(snapshot.commit)
        self.prepare_ms += (time.perf_counter() - begun) * 1000

    def search(self, snapshot: Snapshot, request: Request) -> Sequence[Hit]:
        self._commit = snapshot.commit
        return self.ask(self._job.spec["settings"]["search"], request).hits

    def ask(self, arm: str, request: Request) -> Ranking:
        hits, outcome = self._arm(arm).ask(
            vars(request) | {"task_id": request.id, "base_commit": self._commit}
        )
        if is_failure(outcome):
            self._harness.note("searches_that_failed", outcome["error"])
            raise Fault(outcome["error"])
        return Ranking(hits)

    def _arm(self, name: str) -> RunningArm:
        if name not in self._running:
            self._running[name] = self.enter_context(self._start(self._job.spec["retrievers"][name]))
        return self._running[name]

    def _start(self, spec: Mapping[str, Any]) -> RunningArm:
        own, equip = self._harness, None
        assert own.site
        if files := spec.get("model_inputs"):
            # By name, so that an agent's fingerprint holds the embedding code only if it uses a model.
            module = importlib.import_module("goldtrace.workflow.jobs.run_model_arm")
            paths = {
                name: [path.format(repo=self._job.spec["folder"]) for path in its]
                for name, its in files.items()
            }
            equip = module.equipment(Job(dict(spec), paths, {}, self._job.threads))
        site = own.site._replace(builds=spec.get("builds"), build_id=spec.get("build_id", ""))
        return started(spec, _Live(own, site, self), equip)


class _Live(Harness):
    def __init__(self, own: Harness, site: Site, retrievers: Retrievers) -> None:
        super().__init__(own.matrices, {}, own.history, site)
        self._retrievers = retrievers

    def stored(self, arm: str, request: Request) -> Ranking:
        return self._retrievers.ask(arm, request)
