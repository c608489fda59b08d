"""Score a TREC run of a million lines with `goldtrace score` and with ir_measures, as whole processes.

    python benchmarks/large_run.py [--tasks 1000] [--hits 1000] [--repeats 3]

It fails if the figures differ, or if goldtrace takes over twice the processor time or the memory.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from costs import GOLDTRACE, MACHINE, median, show_costs, timed

MOST_TIMES = 2
PATHS = 30_000
PEER = (sys.executable, "-m", "ir_measures")
# ir_measures' name for each of goldtrace's metrics that it defines alike.
METRICS = {"mrr": "RR", "map": "AP"} | {
    f"{ours}@{k}": f"{theirs}@{k}"
    for ours, theirs in {"recall": "R", "precision": "P", "ndcg": "nDCG", "hit": "Success"}.items()
    for k in (1, 3, 5, 10, 20)
}

_TOPS = ("src", "src", "lib", "packages", "services", "tests", "docs")
_ENDINGS = ("py", "py", "ts", "go", "java", "rs", "md", "json")
_WORDS = (
    *("account", "api", "auth", "billing", "cache", "client", "config", "core", "events", "export"),
    *("gateway", "handlers", "index", "models", "network", "orders", "parser", "queue", "search", "storage"),
)


def write_inputs(folder: Path, tasks: int, hits: int) -> None:
    """Write run.trec and qrels.txt. Each task has one to four gold files, most of them ranked high."""
    rng, unique = random.Random(0), dict[str, None]()
    while len(unique) < PATHS:
        folders = "/".join(rng.choices(_WORDS, k=rng.randint(1, 3)))
        top, stem, ending = rng.choice(_TOPS), "_".join(rng.sample(_WORDS, 2)), rng.choice(_ENDINGS)
        unique[f"{top}/{folders}/{stem}.{ending}"] = None
    paths = list(unique)
    with (folder / "run.trec").open("w") as run, (folder / "qrels.txt").open("w") as qrels:
        for task in range(tasks):
            drawn, score = rng.sample(paths, 2 * hits), 40.0
            for rank, path in enumerate(drawn[:hits], start=1):
                score -= rng.uniform(0.001, 0.05)  # no ties, which the two break differently
                run.write(f"task-{task} Q0 {path} {rank} {score:.4f} bm25\n")
            places = {int((2 * hits) ** rng.random()) - 1 for _ in range(rng.randint(1, 4))}
            qrels.writelines(f"task-{task} 0 {drawn[place]} 1\n" for place in sorted(places))


def check_agreement(folder: Path, ours: tuple[str, ...], theirs: tuple[str, ...]) -> None:
    subprocess.run([*ours, "--out", "out"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    (own,) = json.loads((folder / "out" / "summary.json").read_text())["leaderboard"]
    printed = subprocess.check_output([*theirs, "--places", "9"], cwd=folder, text=True)
    peer = {name: float(value) for name, value in map(str.split, printed.splitlines())}
    if differing := [name for name, other in METRICS.items() if abs(own[name] - peer[other]) > 1e-6]:
        raise SystemExit(f"the figures differ: {', '.join(differing)}")
    print(f"All {len(METRICS)} figures agree; MRR is {own['mrr']:.4f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--hits", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    commands = {
        "goldtrace score": (*GOLDTRACE, "score", "--tasks", "qrels.txt", "--run", "run.trec"),
        "ir_measures": (*PEER, "qrels.txt", "run.trec", *METRICS.values()),
    }
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(folder := Path(scratch), arguments.tasks, arguments.hits)
        size = (folder / "run.trec").stat().st_size / 10**6
        print(f"{arguments.tasks:,} tasks of {arguments.hits:,} hits, {size:.0f} MB; {MACHINE}")
        check_agreement(folder, *commands.values())
        rounds = [
            [timed(folder, *command) for command in commands.values()] for _ in range(arguments.repeats)
        ]
    ours, theirs = map(median, zip(*rounds, strict=True))
    show_costs(dict(zip(commands, (ours, theirs), strict=True)))
    times, memory = ours.cpu / theirs.cpu, ours.peak_mib / theirs.peak_mib
    print(f"goldtrace takes {times:.2f} times the processor time and {memory:.2f} times the memory.")
    if max(times, memory) > MOST_TIMES:
        raise SystemExit(f"that is over {MOST_TIMES} times")


if __name__ == "__main__":
    main()
