"""What rules/agents.smk needs."""

from collections.abc import Mapping
from typing import Any

from goldtrace.workflow.plan.specs import as_param, one_of, whereabouts


class AgentPlan:
    def __init__(self, specs: Mapping[str, Any]) -> None:
        self._specs = specs
        self.arms = [arm for arm in specs["arms"] if "retrievers" in specs["run_arm"][arm]]
        self.pattern = one_of(self.arms)

    def is_seeded(self, arm: str) -> bool:
        return arm in self._specs["seed"]

    def seed_ranker(self, arm: str) -> str | None:
        spec = self._specs["seed"][arm]
        return str(spec["seed_from"]) if spec["seed"] == "ranker" else None

    def model_files(self, wildcards: Any) -> list[str]:
        retrievers = self._specs["run_arm"][wildcards.arm]["retrievers"].values()
        lists = (paths for spec in retrievers for paths in spec.get("model_inputs", {}).values())
        return [path.format(repo=wildcards.repo) for paths in lists for path in paths]

    def loads_model(self, arm: str) -> bool:
        return any("model_inputs" in spec for spec in self._specs["run_arm"][arm]["retrievers"].values())

    def all_requests(self, wildcards: Any) -> list[str]:
        """A pilot and a spending cap are shared out over all repositories."""
        return list(self._specs["run_arm"][wildcards.arm].get("paid", {}).get("requests", {}).values())

    def seed_spec(self, wildcards: Any) -> str:
        return self._spec("seed", wildcards)

    def run_spec(self, wildcards: Any) -> str:
        return self._spec("run_arm", wildcards)

    def _spec(self, job: str, wildcards: Any) -> str:
        where = whereabouts(self._specs, wildcards.repo)
        return as_param(where | {"folder": wildcards.repo} | self._specs[job][wildcards.arm])
