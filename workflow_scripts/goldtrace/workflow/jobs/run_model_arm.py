"""Run an arm that needs a model on one repository."""

import time
from pathlib import Path

from goldtrace.arms.protocol import Context
from goldtrace.embedding.context import ChunkVectors, ModelContext
from goldtrace.embedding.encoder import Recipe
from goldtrace.embedding.loading import open_encoder, stay_offline
from goldtrace.embedding.store import VECTORS
from goldtrace.index.matrices import Matrices
from goldtrace.workflow.jobs import run_arm
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    started = time.perf_counter()
    equip = equipment(job)
    run_arm.run(job, equip, (time.perf_counter() - started) * 1000)


def equipment(job: Job) -> run_arm.Equip:
    stay_offline()
    converted = next(map(Path, job.inputs["converted"]), None)
    # Opened outside the harness: a missing GPU is for the user to put right, not the arm's failure.
    encoder = open_encoder(Recipe(**job.spec["recipe"]), converted, job.threads)

    def equip(harness: Context, matrices: Matrices) -> ModelContext:
        if converted and encoder.dtype != "int8":
            harness.note("ran_in_float32", "the model does not convert to int8")
        if not job.inputs["vectors"]:
            return ModelContext(harness, encoder)
        chunks = ChunkVectors(matrices, job.read("chunk_keys"), job.read_all("vectors", VECTORS))
        return ModelContext(harness, encoder, chunks)

    return equip
