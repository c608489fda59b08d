"""What rules/embed.smk needs. Each public method takes a job's wildcards."""

from collections.abc import Callable, Mapping
from typing import Any

from goldtrace.workflow.plan.specs import as_param, one_of, whereabouts

_SHARD_THREADS = 4


def space_files(spaces: Mapping[str, Any], space: str | None, repo: str, table: str) -> list[str]:
    if not space:
        return []
    shards = range(1, spaces[space]["spec"]["shards"] + 1)
    names = [f"vectors{shard}" for shard in shards] if table == "vectors" else [table]
    return [f"work/repos/{repo}/embed/{space}/{name}.parquet" for name in names]


def converted_files(conversion: str | None) -> list[str]:
    return [f"work/converted/{conversion}"] if conversion else []


class EmbedPlan:
    def __init__(self, specs: Mapping[str, Any]) -> None:
        self._specs, self._plan = specs, specs["embedding"]
        self.arms: list[str] = list(self._plan["arms"])
        self.pattern = one_of(self.arms)

    def need(self, name: str) -> Callable[[Any], Any]:
        """The function that gives a job's `mem_mb` or `gpu`."""
        return lambda wildcards: self._entry(wildcards)[name]

    def label(self, wildcards: Any) -> str:
        return str(self._entry(wildcards)["label"])

    def threads(self, wildcards: Any) -> int:
        """A bi-encoder's arm embeds one query at a time, and a GPU needs one thread to feed it."""
        entry = self._entry(wildcards)
        return 1 if entry["gpu"] or (wildcards.get("arm") and entry["space"]) else _SHARD_THREADS

    def converted(self, wildcards: Any) -> list[str]:
        return converted_files(self._entry(wildcards)["conversion"])

    def of_space(self, table: str) -> Callable[[Any], list[str]]:
        """The input function for `chunk_keys` or `vectors`; an arm may have no space."""

        def paths(wildcards: Any) -> list[str]:
            return space_files(self._plan["spaces"], self._entry(wildcards)["space"], wildcards.repo, table)

        return paths

    def convert_spec(self, wildcards: Any) -> str:
        return as_param(self._entry(wildcards)["spec"])

    def passages_spec(self, wildcards: Any) -> str:
        return as_param(whereabouts(self._specs, wildcards.repo) | self._entry(wildcards)["passages"])

    def embed_spec(self, wildcards: Any) -> str:
        spec = self._entry(wildcards)["spec"]
        own = {
            "shard": int(wildcards.shard),
            "vector_cache": f"cache/{wildcards.repo}/vectors/{spec['vector_cache']}",
        }
        return as_param(whereabouts(self._specs, wildcards.repo) | spec | own)

    def arm_spec(self, wildcards: Any) -> str:
        spec = self._specs["run_arm"][wildcards.arm] | self._entry(wildcards)["spec"]
        return as_param(whereabouts(self._specs, wildcards.repo) | spec)

    def _entry(self, wildcards: Any) -> Any:
        kind = next(kind for kind in ("arm", "space", "conversion") if wildcards.get(kind))
        return self._plan[f"{kind}s"][wildcards.get(kind)]
