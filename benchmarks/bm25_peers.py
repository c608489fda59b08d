"""Time the `bm25` arm against bm25s and rank-bm25 on one snapshot.

    python benchmarks/bm25_peers.py CLONE [--rev REV] [--queries 300]

All three hold the same documents and terms, and return their best 100 files on one thread. A query is the
first 8 or 150 words of a commit message. Each side answers each query once (rank-bm25 one in ten), taking
turns by blocks of queries, so that a change in the machine's speed meets them all.

goldtrace is timed from the query's text to its hits and confidence. The libraries are handed the query's
terms, and return numbers of documents. Making each side's tables is timed apart.
"""

import argparse
import gc
import os
import platform
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
from rank_bm25 import BM25Okapi

from goldtrace.arms.harness import Harness
from goldtrace.arms.protocol import Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.index.scope import Scope
from goldtrace.index.settings import IndexSettings
from goldtrace.index.stage import build_index
from goldtrace.index.words import STOPWORDS, terms
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import write_table
from goldtrace.matching.query import content_terms
from goldtrace.rankers import bm25

K = 100
LENGTHS = (8, 150)
BLOCK = 50
SLOW_SHARE = 10  # rank-bm25 is asked one query in this many


def timed(work: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    """The result, and the CPU seconds that it took. As in `timeit`, no garbage is collected meanwhile."""
    gc.disable()
    started = time.thread_time()
    result = work(*arguments)
    seconds = time.thread_time() - started
    gc.enable()
    return result, seconds


def terms_for_peers(text: str) -> list[str]:
    """The arm's `content_terms`, but without filling the cache of words that it would then find warm."""
    return [term for term in terms(text) if term not in STOPWORDS]


def openings(messages: Sequence[str], length: int, count: int) -> list[str]:
    split = (message.split() for message in messages)
    texts = dict.fromkeys(" ".join(words[:length]) for words in split if len(words) >= length)
    return [text for text in list(texts)[:count] if terms_for_peers(text)]


class Sides:
    def __init__(self, matrices: Matrices, commit: str) -> None:
        settings = bm25.Settings()
        self.snapshot = Snapshot(matrices, commit)
        self.arm, loading = timed(bm25.Arm, settings, Harness(matrices, {}))
        self.unprepared = bm25.Arm(settings, Harness(matrices, {}))
        _, preparing = timed(lambda: [self.arm.prepare(self.snapshot) for _ in range(bm25.BUSY_AFTER + 1)])
        counted = self.snapshot.field("text").term_counts(range(len(self.snapshot)))
        documents = [list(Counter(counts).elements()) for counts in counted]
        self.bm25s = bm25s.BM25(method="lucene", k1=settings.k1, b=settings.b)
        _, theirs = timed(lambda: self.bm25s.index(documents, show_progress=False))
        self.okapi, okapi = timed(lambda: BM25Okapi(documents, k1=settings.k1, b=settings.b))
        print(
            f"tables, s: goldtrace {loading:.2f} to load its index and {preparing:.2f} for the impacts; "
            f"from terms, bm25s {theirs:.2f} and rank-bm25 {okapi:.2f}"
        )

    def ask(self, arm: bm25.Arm, texts: Sequence[str]) -> None:
        for text in texts:
            arm.rank(self.snapshot, Request("", text, limit=K))

    def retrieve(self, queries: Sequence[list[str]]) -> Any:
        return self.bm25s.retrieve(queries, k=K, show_progress=False, n_threads=0)

    def race(self, texts: Sequence[str]) -> dict[str, float]:
        """Each implementation's seconds per query."""
        queries = [terms_for_peers(text) for text in texts]
        work: dict[str, Callable[[], object]] = {
            "goldtrace": lambda: self.ask(self.arm, texts),
            "goldtrace, before its impacts": lambda: self.ask(self.unprepared, texts),
            "bm25s, a query a call": lambda: [self.retrieve([query]) for query in queries],
            f"bm25s, {BLOCK} queries a call": lambda: self.retrieve(queries),
        }
        seconds = {side: timed(its)[1] / len(texts) for side, its in work.items()}
        few = queries[::SLOW_SHARE]
        _, slow = timed(lambda: [np.argsort(self.okapi.get_scores(query))[-K:] for query in few])
        return seconds | {"rank-bm25": slow / len(few)}

    def check(self, text: str) -> None:
        hits = self.arm.rank(self.snapshot, Request("", text, limit=K)).hits
        theirs = self.retrieve([content_terms(text)]).scores[0]
        # bm25s adds in 32 bits.
        np.testing.assert_allclose([hit.score for hit in hits], theirs[theirs > 0], rtol=1e-4)


def show(sides: Sides, texts: Sequence[str], length: int) -> None:
    starts = range(0, len(texts), BLOCK)
    blocks = [sides.race(texts[at : at + BLOCK]) for at in starts]
    sizes = np.diff([*starts, len(texts)])
    means = {side: np.average([block[side] for block in blocks], weights=sizes) for side in blocks[0]}
    for text in texts:
        sides.check(text)
    print(f"\n{f'{len(texts)} queries of {length} words':32}{'ms a query':>11}{'times goldtrace':>17}")
    for side, mean in means.items():
        print(f"{side:32}{mean * 1000:11.3f}{mean / means['goldtrace']:17.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rev", default="HEAD")
    parser.add_argument("--queries", type=int, default=300, help="of each length, at most")
    parser.add_argument("--blobs", type=Path, help="a folder that keeps the parsed files for the next time")
    arguments = parser.parse_args()
    resolve = ["git", "-C", arguments.clone, "rev-parse", f"{arguments.rev}^{{commit}}"]
    commit = subprocess.check_output(resolve, text=True).strip()
    with Repository(arguments.clone) as repository, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        store = BlobStore(arguments.blobs or folder / "blobs", repository, IndexSettings().max_file_bytes)
        index = build_index("subject", [commit], store, Scope(), os.cpu_count() or 1)
        for name, table in index._asdict().items():
            write_table(folder / f"{name}.parquet", table, table.schema)
        machine = f"{platform.machine()}, Python {platform.python_version()}, bm25s {bm25s.__version__}"
        print(f"{commit[:12]}: {index.files.num_rows:,} text files; {machine}")
        sides = Sides(Matrices(Index(folder, repository)), commit)
        log = repository.run("log", "--no-merges", "-z", "--format=%B", commit)
        messages = log.decode(errors="replace").split("\0")
        for length in LENGTHS:
            if texts := openings(messages, length, arguments.queries):
                show(sides, texts, length)


if __name__ == "__main__":
    main()
