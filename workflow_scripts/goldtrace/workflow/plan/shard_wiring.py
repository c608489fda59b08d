"""What rules/shards.smk needs."""

from collections.abc import Callable, Mapping
from typing import Any

from goldtrace.workflow.plan.specs import as_param, one_of


class ShardPlan:
    def __init__(self, specs: Mapping[str, Any]) -> None:
        self._specs, self._plan = specs, specs["shards"]
        self.repo_pattern, self.arm_pattern = one_of(self._plan["repos"]), one_of(self._plan["arms"])

    def mem_mb(self, wildcards: Any) -> int:
        return int(self._plan["repos"][wildcards.repo]["mem_mb"])

    def every(self, work: str, path: str) -> Callable[[Any], list[str]]:
        """The input function that gives `path` for each shard of `work`, which is `parse` or `run`."""

        def paths(wildcards: Any) -> list[str]:
            shards = range(1, self._plan["repos"][wildcards.repo][work] + 1)
            return [path.format(shard=shard, **wildcards) for shard in shards]

        return paths

    def spec_of(self, job: str) -> Callable[[Any], str]:
        """The params function of a rule: the spec of the unsplit job, and which part of it this one does."""

        def spec(wildcards: Any) -> str:
            own, arm = self._specs["repos"][wildcards.repo], wildcards.get("arm")
            found = own["run_arm"] | self._specs["run_arm"][arm] if arm else own["index"]
            if shard := wildcards.get("shard"):
                count = self._plan["repos"][wildcards.repo]["run" if arm else "parse"]
                found = found | {"shard": int(shard), "shards": count}
            return as_param(found | {"shard_code": self._plan["code"][job]})

        return spec
