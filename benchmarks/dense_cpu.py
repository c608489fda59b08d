"""Race goldtrace's int8 path against plain `encode` on the same chunks, and compare the MRR of each.

    python benchmarks/dense_cpu.py RESULTS [--model NAME] [--threads 1]

RESULTS is the folder of a finished run, with any arms. The two sides take turns on blocks of its chunks
with the same number of threads, so other load on the machine falls on both. goldtrace's time includes
writing each batch to its cache. Loading and converting the model are not timed.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from sentence_transformers import SentenceTransformer

from goldtrace.arms.harness import Harness
from goldtrace.arms.runner import RunningArm
from goldtrace.arms.settings import RunSettings
from goldtrace.embedding.context import ChunkVectors, ModelContext
from goldtrace.embedding.conversion import convert
from goldtrace.embedding.encoder import Encoder, Input, Recipe, Role, Rows
from goldtrace.embedding.fetching import fetch_model
from goldtrace.embedding.onnx_encoder import OnnxEncoder
from goldtrace.embedding.passages import list_passages
from goldtrace.embedding.store import VECTORS, VectorStore, as_matrix
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import read_rows, read_table
from goldtrace.rankers import dense
from goldtrace.score.compare.statistics import bootstrap_interval
from goldtrace.workflow.folder import PLAN_KEY

BLOCK = 128  # chunks: a multiple of `encode`'s batch size
RESAMPLES = 10_000


class Plain(Encoder):
    """`encode` as it comes."""

    def __init__(self, recipe: Recipe) -> None:
        self.model = SentenceTransformer(recipe.folder, device="cpu")
        self.recipe, self.dtype, self.limit = recipe, "float32", self.model.max_seq_length

    def _length(self, item: Input, role: Role) -> int:
        return 1

    def _run(self, inputs: Sequence[Input], role: Role, width: int) -> Rows:
        return np.asarray(self.model.encode(list(inputs), normalize_embeddings=True))


class Clock:
    def __init__(self) -> None:
        self.wall = self.cpu = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self.wall += time.perf_counter() - wall
        self.cpu += time.process_time() - cpu


def race(passages: pa.Table, plain: Plain, ours: Encoder, clocks: dict[str, Clock]) -> dict[str, pa.Table]:
    # In `encode`'s own order, so that cutting the chunks into blocks adds nothing to its padding.
    passages = passages.take(np.argsort([-len(text) for text in passages["text"].to_pylist()], kind="stable"))
    parts: dict[str, list[pa.Table]] = {"plain": [], "int8": []}
    for start in range(0, passages.num_rows, BLOCK):
        block = passages.slice(start, BLOCK)
        with clocks["plain"].running():
            vectors = plain.model.encode(block["text"].to_pylist(), normalize_embeddings=True)
        parts["plain"].append(pa.table([block["key"], list(vectors), [False] * len(block)], schema=VECTORS))
        with tempfile.TemporaryDirectory() as cache, clocks["int8"].running():
            parts["int8"].append(VectorStore(Path(cache)).ensure(block, lambda: ours))
    return {side: pa.concat_tables(tables).sort_by("key") for side, tables in parts.items()}


def reciprocal_ranks(
    folder: Path, matrices: Matrices, encoder: Encoder, chunks: ChunkVectors
) -> dict[str, float]:
    harness = Harness(matrices, {})
    arm = dense.Arm(dense.Settings(), ModelContext(harness, encoder, chunks))
    with RunningArm(lambda _: arm, harness, RunSettings()) as running:
        rankings = running.ask_all("dense", read_table(folder / "requests.parquet")).rankings
    gold = {(row["task_id"], row["path"]) for row in read_rows(folder / "gold.parquet")}
    found = {task: 0.0 for task, _ in gold}
    for row in rankings.to_pylist():
        if (row["task_id"], row["path"]) in gold:
            found[row["task_id"]] = max(found[row["task_id"]], 1 / row["rank"])
    return found


def report(clocks: dict[str, Clock], cosines: Rows, ranks: dict[str, Any], groups: dict[str, str]) -> None:
    print(f"{len(cosines):,} chunks, {len(ranks['plain'])} tasks")
    print(f"{'':6}{'chunks/s':>10}{'per CPU s':>11}{'MRR':>8}")
    for side, clock in clocks.items():
        mrr = np.mean(list(ranks[side].values()))
        print(f"{side:6}{len(cosines) / clock.wall:10.1f}{len(cosines) / clock.cpu:11.1f}{mrr:8.4f}")
    plain, ours = clocks.values()
    print(f"speed-up: {plain.wall / ours.wall:.2f} by the clock, {plain.cpu / ours.cpu:.2f} by CPU time")
    print(f"cosine of the two vectors of a chunk: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    sizes = Counter(groups[task] for task in ranks["plain"])
    sums = dict.fromkeys(sizes, 0.0)
    for task, value in ranks["plain"].items():
        sums[groups[task]] += ranks["int8"][task] - value
    column = np.array(list(sums.values()))[:, None]
    low, high = bootstrap_interval(column, np.array(list(sizes.values()), float), RESAMPLES, seed=0)
    print(f"MRR, int8 less plain: {column.sum() / sizes.total():+.4f} ({low[0]:+.4f} to {high[0]:+.4f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("--model", default=dense.Settings().model)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    plan = json.loads((arguments.results / "logs" / "plan.json").read_bytes())[PLAN_KEY]
    groups = {row["task_id"]: row["group_id"] for row in read_rows(arguments.results / "tasks.parquet")}
    recipe = Recipe(str(fetch_model(arguments.model, None).folder))
    with tempfile.TemporaryDirectory() as converted:
        convert(recipe, Path(converted))
        ours = OnnxEncoder(recipe, Path(converted), arguments.threads)
    plain = Plain(recipe)
    torch.set_num_threads(arguments.threads)

    encoders: dict[str, Encoder] = {"plain": plain, "int8": ours}
    clocks = {side: Clock() for side in encoders}
    ranks: dict[str, dict[str, float]] = {side: {} for side in encoders}
    cosines = []
    for name, repo in plan["repos"].items():
        folder = arguments.results / "work" / "repos" / name
        with Repository(Path(repo["location"])) as repository:
            matrices = Matrices(Index(folder / "index", repository))
            passages, chunk_keys = list_passages(matrices, with_path=True)
            vectors = race(passages, plain, ours, clocks)
            cosines.append((as_matrix(vectors["plain"]) * as_matrix(vectors["int8"])).sum(axis=1))
            for side, encoder in encoders.items():
                chunks = ChunkVectors(matrices, chunk_keys, vectors[side])
                ranks[side] |= reciprocal_ranks(folder, matrices, encoder, chunks)
    report(clocks, np.concatenate(cosines), ranks, groups)


if __name__ == "__main__":
    main()
