"""Time `goldtrace search` and `goldtrace mcp` on a fresh clone: first build, warm, and after an edit.

    python benchmarks/search_speed.py CLONE [--rev REV] [--queries 18] [--builds 3]

The queries are the repository's newest mined tasks, and no answer is cached. An edit adds a line that
calls a new name to a source file, another one each time. Builds and searches take turns with the baseline,
`python -c "import numpy, pyarrow"`. Bytecode is cached for both, as it is after `pip install`. The server's
peak memory covers its first build, its searches, and an update after half of all files have changed.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import anyio
import psutil
from mcp import Client, StdioServerParameters

from goldtrace.index.roles import role_of
from goldtrace.index.scope import Scope
from goldtrace.io.git.process import user_git
from goldtrace.io.git.repository import Repository
from goldtrace.serve.scanning import MAX_BYTES, SETTLED_NS
from goldtrace.tasks.kinds import WANT_BY_KIND
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.mine.stage import mine

GOLDTRACE = [sys.executable, "-m", "goldtrace"]
BASELINE = [sys.executable, "-c", "import numpy, pyarrow"]
Ask = dict[str, Any]


def seconds(command: Sequence[str], stdin: str = "") -> float:
    started = time.perf_counter()
    subprocess.run(command, input=stdin.encode(), capture_output=True, check=True)
    return time.perf_counter() - started


def search(tree: Path, ask: Ask) -> float:
    given = [f"--given={path}" for path in ask["given"]]
    return seconds(
        [*GOLDTRACE, "search", "-", f"--repo={tree}", f"--want={ask['want']}", *given], ask["query"]
    )


def checked_out(clone: Path, revision: str, tree: Path) -> Path:
    user_git(Path(), "clone", "--shared", "--no-checkout", "--", str(clone), str(tree))
    user_git(tree, "checkout", "--detach", user_git(clone, "rev-parse", f"{revision}^{{commit}}"))
    return tree


def asks_for(tree: Path, count: int) -> list[Ask]:
    with Repository(tree) as repository:
        head = user_git(tree, "rev-parse", "HEAD")
        mined = mine(repository, "subject", head, MineSettings(per_kind=count), Scope(), MAX_BYTES)
    asks = [
        {
            "query": "\n".join((row["title"], row["body"], row["diff"])),
            "given": row["given"],
            "want": WANT_BY_KIND[row["kind"]],
        }
        for row in sorted(mined.candidates.to_pylist(), key=lambda row: row["task_id"])
        if all((tree / path).is_file() for path in row["given"])
    ]
    return asks[:count]


def edits(tree: Path, count: int) -> Iterator[None]:
    """A series of edits, each to one more file."""
    sources = [path for path in user_git(tree, "ls-files", "-z").split("\0") if role_of(path) == "source"]
    for number in range(count):
        with (tree / sources[number * len(sources) // count]).open("a") as file:
            file.write(f"\nfreshName{number}(value);\n")
        yield


async def serve(
    tree: Path, asks: Sequence[Ask], editing: Iterator[None]
) -> tuple[float, list[list[float]], int]:
    """A server's first build, its searches before and after edits, and its peak memory, workers included."""
    peak, times = 0, []

    async def watch() -> None:
        nonlocal peak
        while True:
            try:
                peak = max(
                    peak, sum(own.memory_info().rss for own in psutil.Process().children(recursive=True))
                )
            except psutil.Error:  # one ended meanwhile
                continue
            await anyio.sleep(0.05)

    async def call(tool: str, arguments: Ask) -> float:
        started = time.perf_counter()
        if (reply := await client.call_tool(tool, arguments)).is_error:
            raise RuntimeError(reply.content)
        return time.perf_counter() - started

    arguments = [*GOLDTRACE[1:], "mcp", f"--repo={tree}"]
    server = StdioServerParameters(command=GOLDTRACE[0], args=arguments, env=dict(os.environ))
    async with Client(server) as client, anyio.create_task_group() as group:
        group.start_soon(watch)
        build = await call("status", {})
        for ask, other in zip(asks, reversed(asks), strict=True):
            warm = await call("search", ask)
            next(editing)
            times.append([warm, await call("search", other)])
        for path in user_git(tree, "ls-files", "-z").split("\0")[:-1:2]:  # which merges all the index anew
            if not (tree / path).is_symlink() and (tree / path).is_file():
                with (tree / path).open("a") as file:
                    file.write("\n")
        await call("status", {})
        group.cancel_scope.cancel()
    return build, times, peak


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rev", default="HEAD")
    parser.add_argument("--queries", type=int, default=18)
    parser.add_argument("--builds", type=int, default=3)
    arguments = parser.parse_args()
    commit = user_git(arguments.clone, "rev-parse", f"{arguments.rev}^{{commit}}")
    with tempfile.TemporaryDirectory() as scratch:
        tree = checked_out(arguments.clone, commit, Path(scratch, "tree"))
        asks = asks_for(tree, arguments.queries)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{scratch}/bytecode"
        seconds(
            [
                sys.executable,
                "-c",
                "import goldtrace.serve.history, goldtrace.agents.mcp_server, scipy.sparse",
            ]
        )
        os.sync()
        time.sleep(SETTLED_NS / 1e9)
        editing, builds, turns = edits(tree, 2 * len(asks)), list[float](), []
        for number, (ask, other) in enumerate(zip(asks, reversed(asks), strict=True)):
            if len(builds) <= number * arguments.builds // len(asks):
                os.environ["GOLDTRACE_CACHE"] = f"{scratch}/cache{number}"
                builds.append(search(tree, asks[number - 1]))
                os.sync()
            turn = [seconds(BASELINE), search(tree, ask)]
            next(editing)
            turns.append([*turn, search(tree, other)])
        os.environ["GOLDTRACE_CACHE"] = f"{scratch}/served"
        served_build, served, peak = anyio.run(serve, tree, asks, editing)

    build, (baseline, warm, edited) = median(builds), map(median, zip(*turns, strict=True))
    served_warm, served_edited = map(median, zip(*served, strict=True))
    print(f"{commit[:12]}: medians of {len(asks)} queries and {len(builds)} builds")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(f"command: first build {build:.1f} s")
    print(f"  warm {warm:.2f} s, {warm / baseline:.2f} times the baseline's {baseline:.3f} s")
    print(f"  after an edit {edited:.2f} s, {edited / build:.1%} of the build")
    print(f"server: first build {served_build:.1f} s, peak memory {peak / 2**20:.0f} MiB")
    print(f"  warm {served_warm:.2f} s")
    print(f"  after an edit {served_edited:.2f} s, {served_edited / served_build:.1%} of the build")


if __name__ == "__main__":
    main()
