"""Time a `Searcher`'s first build and warm searches, beside one ripgrep scan and beside semble.

    python benchmarks/search_peers.py CLONE[@REV]... [--semble PYTHON] [--queries 30]

The queries are each repository's newest mined tasks, each asked once, and a search includes its check for
changed files. ripgrep takes turns with it, looking for the query's longest word. PYTHON is one that has
semble, whose model `SEMBLE_MODEL_NAME` may name. Builds start with empty caches, and include the imports.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from costs import MACHINE, empty_cache, timed
from learned_latency import RIPGREP
from search_speed import Ask, asks_for, checked_out

from goldtrace.index.words import words
from goldtrace.serve.scanning import SETTLED_NS
from goldtrace.serve.searcher import Searcher

BUILD = "import sys; from goldtrace.serve.searcher import Searcher; Searcher(sys.argv[1]).files()"
SEMBLE_BUILD = "import sys, semble; index = semble.SembleIndex.from_path(sys.argv[1])"
SEMBLE_SEARCH = f"""{SEMBLE_BUILD}
import json, time
index.search("warm up")
for query in json.load(sys.stdin):
    started = time.perf_counter(), time.process_time()
    index.search(query)
    print(time.perf_counter() - started[0], time.process_time() - started[1])
"""


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """Wall time, and the processor time of this process and its children."""

    def spent() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, before = time.perf_counter(), spent()
    work()
    return time.perf_counter() - started, spent() - before


def show(name: str, times: object) -> None:
    wall, cpu = np.median(np.array(times, float), axis=0) * 1000
    print(f"  {name}: {wall:.1f} ms, {cpu:.1f} ms of processor time")


def scan(command: list[str]) -> None:
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode > 1:
        sys.exit("ripgrep failed")


def time_ours(tree: Path, asks: list[Ask]) -> None:
    with empty_cache():
        build = timed(tree, sys.executable, "-c", BUILD, tree)
        searcher = Searcher(tree)
        print(f"  goldtrace builds {searcher.files():,} files: {build.wall:.1f} s, {build.cpu:.1f} CPU s")
        searcher.search("warm up")
        ours, scans = [], []
        for ask in asks:
            command = [*RIPGREP, "--", max(words(ask["query"]), key=len), str(tree)]
            scans.append(seconds(partial(scan, command)))
            ours.append(seconds(partial(searcher.search, **ask)))
    show("goldtrace searches", ours)
    show("ripgrep scans", scans)
    wall, cpu = np.median(ours, axis=0) / np.median(scans, axis=0)
    print(f"  a search takes {wall:.2f} of a scan, and {cpu:.2f} by processor time")


def time_semble(python: str, tree: Path, asks: list[Ask]) -> None:
    os.environ["SEMBLE_CACHE_LOCATION"] = str(tree.with_name("semble"))
    build = timed(tree, python, "-c", SEMBLE_BUILD, tree)
    print(f"  semble builds: {build.wall:.1f} s, {build.cpu:.1f} CPU s")
    queries = json.dumps([ask["query"] for ask in asks])
    lines = subprocess.check_output([python, "-c", SEMBLE_SEARCH, tree], input=queries, text=True)
    show("semble searches, with no check for changes", [line.split() for line in lines.splitlines()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--semble", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--queries", type=int, default=30)
    arguments = parser.parse_args()
    print(MACHINE)
    for given in arguments.clones:
        clone, _, revision = given.partition("@")
        with tempfile.TemporaryDirectory() as scratch:
            tree = checked_out(Path(clone), revision or "HEAD", Path(scratch, "tree"))
            asks = asks_for(tree, arguments.queries)
            os.sync()
            time.sleep(SETTLED_NS / 1e9)
            print(f"{given}: medians of {len(asks)} queries")
            time_ours(tree, asks)
            if arguments.semble:
                time_semble(arguments.semble, tree, asks)


if __name__ == "__main__":
    main()
