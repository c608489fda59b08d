"""Time warm `learned` queries against one ripgrep scan of the same tree, taking turns.

    python benchmarks/learned_latency.py CLONE [--rev REV] [--tasks FILE] [--per-kind 30]

The queries are those of the repository's newest mined tasks, or of a task file, all asked on one snapshot
and each timed the first time that it is asked. ripgrep lists the files that hold the query's longest word,
with all cores and a warm page cache. Run it on an idle machine.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from goldtrace.arms.harness import Harness
from goldtrace.arms.history import History
from goldtrace.arms.protocol import Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.history import read_history
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.index.scope import Scope
from goldtrace.index.settings import IndexSettings
from goldtrace.index.stage import build_index
from goldtrace.index.words import words
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import write_table
from goldtrace.rankers import learned
from goldtrace.tasks.formats.task_files import read_samples
from goldtrace.tasks.kinds import WANT_BY_KIND
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.mine.stage import mine

MAX_BYTES = IndexSettings().max_file_bytes
# The tree holds only tracked files, and reading ignore rules would slow ripgrep down.
RIPGREP = ("rg", "--no-config", "--no-ignore", "--files-with-matches", "--fixed-strings")


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def requests_for(repository: Repository, commit: str, arguments: argparse.Namespace) -> list[Request]:
    if arguments.tasks:
        rows = [vars(sample.candidate) for sample in read_samples([arguments.tasks])]
    else:
        settings = MineSettings(per_kind=arguments.per_kind)
        rows = mine(repository, "subject", commit, settings, Scope(), MAX_BYTES).candidates.to_pylist()
    return [
        Request("", row["title"], row["body"], row["diff"], tuple(row["given"]), WANT_BY_KIND[row["kind"]])
        for row in rows
    ]


def prepare(repository: Repository, commit: str, folder: Path) -> None:
    store = BlobStore(folder / "blobs", repository, MAX_BYTES)
    index = build_index("subject", [commit], store, Scope(), os.cpu_count() or 1)
    for stage, tables in (("index", index), ("history", read_history(repository, [commit]))):
        for name, table in tables._asdict().items():
            write_table(folder / stage / f"{name}.parquet", table, table.schema)
    (folder / "tree").mkdir()
    subprocess.run(["tar", "-xC", folder / "tree"], input=repository.run("archive", commit), check=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rev", default="HEAD")
    parser.add_argument("--tasks", type=Path)
    parser.add_argument("--per-kind", type=int, default=30)
    arguments = parser.parse_args()
    resolve = ["git", "-C", arguments.clone, "rev-parse", f"{arguments.rev}^{{commit}}"]
    commit = subprocess.check_output(resolve, text=True).strip()
    with Repository(arguments.clone) as repository, tempfile.TemporaryDirectory() as scratch:
        folder, requests = Path(scratch), requests_for(repository, commit, arguments)
        prepare(repository, commit, folder)
        os.sync()

        def scan(word: str) -> None:
            command = [*RIPGREP, "--", word, "."]
            if (
                subprocess.run(
                    command, cwd=folder / "tree", stdout=subprocess.DEVNULL, check=False
                ).returncode
                > 1
            ):
                sys.exit("ripgrep failed")

        started = time.perf_counter()
        matrices = Matrices(Index(folder / "index", repository))
        snapshot = Snapshot(matrices, commit)
        arm = learned.Arm(learned.Settings(), Harness(matrices, {}, History(folder / "history")))
        arm.rank(snapshot, Request("", "warm up"))
        loading = time.perf_counter() - started
        scan("warm")
        times = np.array(
            [
                [
                    milliseconds(partial(arm.rank, snapshot, request)),
                    milliseconds(partial(scan, max(words(request.title), key=len, default="none"))),
                ]
                for request in requests
            ]
        )
    version = subprocess.check_output(["rg", "--version"], text=True).splitlines()[0]
    print(f"{commit[:12]}: {len(snapshot):,} text files, {len(requests)} queries, loaded in {loading:.1f} s")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {version}")
    for name, (median, slow) in zip(
        ("learned", "ripgrep"), np.percentile(times, [50, 95], axis=0).T, strict=True
    ):
        print(f"{name}: median {median:.1f} ms, 95th percentile {slow:.1f} ms")
    print(f"ratio of medians: {np.divide(*np.median(times, axis=0)):.2f}")


if __name__ == "__main__":
    main()
