"""Run an arm that needs a model on one repository."""

import time
from pathlib import Path

from goldtrace.arms.protocol import Context
from goldtrace.embedding.context import ChunkVectors, ModelContext
from goldtrace.embedding.encoder import Recipe
from goldtrace.embedding.loading import open_encoder, stay_offline
from goldtrace.embedding.store import VECTORS
from goldtrace.index.matrices import Matrices
from goldtrace.io.parquet import concatenate, read_table
from goldtrace.workflow.jobs import run_arm
from goldtrace.workflow.jobs.job import Job, Repo
from goldtrace.workflow.jobs.run_arm import ArmModel, RunSpec


def run(job: Job[RunSpec]) -> None:
    started = time.perf_counter()
    assert job.spec.arm.model
    equip = equipment(job.spec.arm.model, job.spec.repo, job.threads)
    run_arm.run(job, equip, (time.perf_counter() - started) * 1000)


def equipment(model: ArmModel, repo: Repo, threads: int) -> run_arm.Equip:
    """Load the model. Its files are those of rules/embed.smk, which the job has as inputs."""
    stay_offline()
    converted = Path("work", "converted", model.conversion) if model.conversion else None
    # Opened outside the harness: a missing GPU is for the user to put right, not the arm's failure.
    encoder = open_encoder(Recipe(**model.recipe), converted, threads)

    def equip(harness: Context, matrices: Matrices) -> ModelContext:
        if converted and encoder.dtype != "int8":
            harness.note("ran_in_float32", "the model does not convert to int8")
        if not model.space:
            return ModelContext(harness, encoder)
        folder = Path("work", "repos", repo.folder, "embed", model.space)
        vectors = concatenate((folder / f"vectors{at}.parquet" for at in range(1, model.shards + 1)), VECTORS)
        chunks = ChunkVectors(matrices, read_table(folder / "chunk_keys.parquet"), vectors)
        return ModelContext(harness, encoder, chunks)

    return equip
