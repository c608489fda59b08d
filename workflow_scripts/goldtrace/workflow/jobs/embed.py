"""Embed one shard of a repository's passages."""

from dataclasses import dataclass
from pathlib import Path

from goldtrace.embedding.encoder import Recipe
from goldtrace.embedding.loading import dtype_used, open_encoder, runtime_id, stay_offline
from goldtrace.embedding.store import VectorStore, shard_of
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class EmbedSpec:
    repo: Repo
    recipe: Recipe
    vector_cache: Path
    shard: int
    shards: int
    label: str
    """What its rule calls the model."""


def run(job: Job[EmbedSpec]) -> None:
    stay_offline()
    spec, recipe = job.spec, job.spec.recipe
    converted = next(map(Path, job.inputs["converted"]), None)
    name = f"embed shard {spec.shard} with {spec.label} for {spec.repo.name}"
    store = VectorStore(spec.vector_cache / runtime_id(dtype_used(recipe, converted)), name)
    passages = shard_of(job.read("passages"), spec.shard, spec.shards)
    job.write({"vectors": store.ensure(passages, lambda: open_encoder(recipe, converted, job.threads))})
    job.announce(
        f"{spec.repo.name}: shard {spec.shard} of {spec.shards} has {passages.num_rows:,} vectors "
        f"({store.embedded:,} newly embedded)"
    )
