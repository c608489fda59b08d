"""Time a cold goldtrace run against Agent Retrieval Bench's evaluator, on the same exported tasks.

    python benchmarks/arb_race.py CLONE --arb PATH_TO_ARB [--tasks 180] [--keep FOLDER]

Both sides start from a local clone and a task file, and end with bm25, lexical and repomap scored.
goldtrace's time also covers its statistics, figures and report. Run it on an idle machine.
"""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from costs import GOLDTRACE, MACHINE, Cost, empty_cache, median, show_costs, timed

KINDS = ("commit2code", "code2test", "edit2ripple")
NAME = "race/subject"
ARB_ARMS = {
    "bm25": ("eval-baseline", "--ranker", "bm25"),
    "lexical": ("eval-baseline", "--ranker", "lexical"),
    "repomap": ("eval-repomap",),
}
QUIET = ("--no-keep-list", "--no-progress")


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_lines(path: Path, rows: list[dict[str, Any]]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def export_shared_tasks(folder: Path, clone: str, arb: str, per_kind: int) -> None:
    """Write tasks.jsonl: the newest mined tasks of each kind that the evaluator does not skip."""
    timed(folder, *GOLDTRACE, "run", clone, "--per-kind", 2 * per_kind, "--arms", "bm25", "--out", "mined")
    timed(folder, *GOLDTRACE, "export", "mined", "--to", "all.jsonl")
    timed(
        folder,
        arb,
        "eval-baseline",
        "all.jsonl",
        "--dry-run",
        "--out",
        "dry",
        "--details",
        "dry.jsonl",
        *QUIET,
    )
    accepted = {row["sample_id"] for row in read_lines(folder / "dry.jsonl")}
    rows = [row | {"repo": NAME} for row in read_lines(folder / "all.jsonl") if row["id"] in accepted]
    chosen = [row for kind in KINDS for row in [r for r in rows if r["task_type"] == kind][-per_kind:]]
    write_lines(folder / "tasks.jsonl", chosen)


def time_goldtrace(folder: Path, out: Path, cores: int, expected: int) -> Cost:
    """Time one run into an empty `out`, with nothing cached."""
    shutil.rmtree(out, ignore_errors=True)
    options = ("--source", "repos/{owner}__{name}.git", "--arms", ",".join(ARB_ARMS), "--cores", cores)
    with empty_cache():
        cost = timed(folder, *GOLDTRACE, "run", "--tasks", "tasks.jsonl", *options, "--out", out)
    board = json.loads((out / "summary.json").read_bytes())["leaderboard"]
    if any(row["tasks"] != expected or row["failed"] for row in board):
        raise SystemExit("goldtrace did not answer every task")
    return cost


def time_evaluator(folder: Path, arb: str, ids: set[str]) -> dict[str, Cost]:
    local = ("--repos-dir", "repos", "--remote-base", folder / "no-remote")
    costs = {
        "corpus": timed(
            folder, arb, "build-corpus", "tasks.jsonl", "--out", "corpus", "--no-keep-list", *local
        )
    }
    for arm, command in ARB_ARMS.items():
        outputs = ("--out", f"{arm}.json", "--details", f"{arm}.jsonl")
        costs[arm] = timed(folder, arb, *command, "tasks.jsonl", "--corpus", "corpus", *outputs, *QUIET)
        if {row["sample_id"] for row in read_lines(folder / f"{arm}.jsonl")} != ids:
            raise SystemExit(f"the evaluator's {arm} did not score every task")
    return costs


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def race_tasks(folder: Path, arguments: argparse.Namespace) -> list[dict[str, Any]]:
    path, per_kind = folder / "tasks.jsonl", arguments.tasks // len(KINDS)
    if not path.exists():
        if any(folder.iterdir()):
            raise SystemExit(f"{folder} has no tasks, and is not empty; give --keep a new folder")
        clone = arguments.clone.resolve()
        # Both sides read this one copy, where the evaluator expects it; making it is not timed.
        timed(folder, "git", "clone", "--quiet", "--bare", clone, f"repos/{NAME.replace('/', '__')}.git")
        export_shared_tasks(folder, f"{clone}@{arguments.rev}", arguments.arb, per_kind)
    else:
        print(f"The tasks are those kept in {path}, whatever the clone, --rev and --tasks.")
    return read_lines(path)


def evaluator_costs(folder: Path, arb: str, ids: set[str]) -> dict[str, Cost]:
    path = folder / "evaluator.json"
    if path.exists():
        print(f"The evaluator was not run now: its times are those kept in {path}.")
    elif (folder / "corpus").exists():
        raise SystemExit(f"{folder / 'corpus'} is from a run that has not finished; delete it to start again")
    else:
        costs = time_evaluator(folder, arb, ids)
        path.write_text(json.dumps({step: cost._asdict() for step, cost in costs.items()}))
    return {step: Cost(**cost) for step, cost in json.loads(path.read_bytes()).items()}


def show(ours: dict[int, Cost], theirs: dict[str, Cost]) -> None:
    rows = {f"evaluator: {step}": cost for step, cost in theirs.items()}
    show_costs(rows | {f"goldtrace --cores {cores}": cost for cores, cost in ours.items()})
    wall, cpu = sum(cost.wall for cost in theirs.values()), sum(cost.cpu for cost in theirs.values())
    arms = wall - theirs["corpus"].wall
    for cores, cost in ours.items():
        print(
            f"--cores {cores}: {wall / cost.wall:.1f} times faster with corpus building "
            f"({cpu / cost.cpu:.1f} by CPU time), {arms / cost.wall:.1f} times without"
        )


def command_path(given: str) -> str:
    return str(Path(given).absolute()) if os.sep in given else given


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("clone", type=Path, help="a full local clone")
    add("--arb", type=command_path, required=True, help="an installed `arb` command")
    add("--rev", default="HEAD", help="the revision to mine from")
    add("--tasks", type=int, default=180, help="how many tasks, a third of each kind")
    add("--repeats", type=int, default=3, help="cold goldtrace runs to take the median of")
    # The evaluator is one process, so one core is the like-for-like figure.
    add("--cores", type=int, nargs="+", default=[1, 2], help="goldtrace is timed with each")
    add(
        "--keep", type=Path, metavar="FOLDER", help="keep the tasks and the evaluator's times, and reuse them"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="arb-race-") as scratch:
        folder, out = (arguments.keep or Path(scratch, "race")).absolute(), Path(scratch, "out")
        folder.mkdir(parents=True, exist_ok=True)
        tasks = race_tasks(folder, arguments)
        ids, snapshots = ({row[key] for row in tasks} for key in ("id", "base_commit"))
        print(f"{len(ids)} tasks on {len(snapshots)} snapshots; {MACHINE}", flush=True)
        theirs = evaluator_costs(folder, arguments.arb, ids)
        ours = {
            cores: median(time_goldtrace(folder, out, cores, len(ids)) for _ in range(arguments.repeats))
            for cores in arguments.cores
        }
        show(ours, theirs)
        print(f"on disk: corpus {megabytes(folder / 'corpus'):.0f} MB, goldtrace {megabytes(out):.0f} MB")


if __name__ == "__main__":
    main()
