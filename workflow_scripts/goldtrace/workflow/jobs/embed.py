"""Embed one shard of a repository's passages."""

from dataclasses import dataclass
from pathlib import Path

from goldtrace.embedding.encoder import Recipe
from goldtrace.embedding.loading import dtype_used, open_encoder, runtime_id, stay_offline
from goldtrace.embedding.store import VectorStore, shard_of
from goldtrace.io.cache import short_name, store
from goldtrace.io.ids import stable_id
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class EmbedSpec:
    repo: Repo
    recipe: Recipe
    cache_key: str
    """A hash of all that a vector depends on, but its text and the job's libraries."""
    shard: int
    shards: int
    label: str
    """What its rule calls the model."""


def run(job: Job[EmbedSpec]) -> None:
    stay_offline()
    spec, recipe = job.spec, job.spec.recipe
    converted = next(map(Path, job.inputs["converted"]), None)
    name = f"embed shard {spec.shard} with {spec.label} for {spec.repo.name}"
    passages = shard_of(job.read("passages"), spec.shard, spec.shards)
    key = stable_id(spec.cache_key, runtime_id(dtype_used(recipe, converted)))
    with store("vectors", f"{short_name(spec.repo.name)}-{key}") as folder:
        vectors = VectorStore(folder, name)
        job.write({"vectors": vectors.ensure(passages, lambda: open_encoder(recipe, converted, job.threads))})
    job.announce(
        f"{spec.repo.name}: shard {spec.shard} of {spec.shards} has {passages.num_rows:,} vectors "
        f"({vectors.embedded:,} newly embedded)"
    )
