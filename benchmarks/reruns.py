"""What a second run costs: after 20 new commits, with nothing changed, and after an edit to a ranker.

    python benchmarks/reruns.py CLONE [--rev REV] [--per-kind 60]

It runs bm25, lexical and repomap from a copy of this checkout, and edits the copy's `lexical`. That arm's own
work is its jobs (run, score and merge), started again by hand with no Snakemake. It ends with an error if an
old blob is parsed, or if the rerun costs more than that work and three runs that have nothing to do.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from costs import GOLDTRACE, MACHINE, Cost, median, show_costs, timed

from goldtrace.io.parquet import read_rows

ROOT = Path(__file__).parents[1]
ARMS, EDITED = "bm25,lexical,repomap", "lexical"
OWN_RULES = ("run_arm", "score", "merge_arm")
NEW_COMMITS = 20
MOST_IDLE_RUNS = 3


def git(clone: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", clone, *arguments], errors="replace")


def use_copy(target: Path) -> None:
    for name in ("workflow_scripts", "rules", "profiles", "config", "envs"):
        shutil.copytree(ROOT / name, target / name)
    shutil.copy(ROOT / "Snakefile", target)
    os.environ["PYTHONPATH"] = str(target / "workflow_scripts")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def segments(out: Path) -> set[tuple[Path, int]]:
    """The files of the cache of parsed blobs, each with its inode, which is new if it was written again."""
    return {(path, path.stat().st_ino) for path in (out.parent / "cache" / "blobs").rglob("*.parquet")}


def blobs_in_snapshots(clone: Path, out: Path) -> set[str]:
    """The blobs of the run's snapshots, as git lists them."""
    commits = {row["base_commit"] for row in read_rows(out / "tasks.parquet", ["base_commit"])}
    listings = (git(clone, "ls-tree", "-r", commit) for commit in commits)
    return {line.split()[2] for listing in listings for line in listing.splitlines()}


def own_commands(out: Path) -> list[str]:
    """The edited arm's jobs, from Snakemake's records."""
    paths = (path for path in (out / ".snakemake" / "metadata").rglob("*") if path.is_file())
    jobs = {(record["rule"], record["shellcmd"]) for record in (json.loads(p.read_bytes()) for p in paths)}
    commands = [command for own in OWN_RULES for rule, command in sorted(jobs) if rule == own]
    return [command for command in commands if f"/{EDITED}.log" in command]


class Runs:
    def __init__(self, folder: Path, clone: Path, per_kind: int) -> None:
        self.folder, self.clone, self.out, self.per_kind = folder, clone, folder / "out", per_kind
        use_copy(folder / "checkout")
        os.environ["GOLDTRACE_CACHE"] = str(folder / "cache")

    def run(self, commit: str, cores: int = 1) -> Cost:
        options = ("--per-kind", self.per_kind, "--arms", ARMS, "--cores", cores, "--out", self.out)
        return timed(self.folder, *GOLDTRACE, "run", f"{self.clone}@{commit}", *options)

    def advance(self, old: str, new: str) -> tuple[Cost, bool]:
        """The cost of going from `old` to `new`, and whether that parsed new blobs alone, each once."""
        self.run(old, os.cpu_count() or 1)
        stored, earlier = segments(self.out), blobs_in_snapshots(self.clone, self.out)
        cost = self.run(new)
        parsed = [row["blob"] for path, _ in segments(self.out) - stored for row in read_rows(path, ["blob"])]
        blobs = blobs_in_snapshots(self.clone, self.out)
        print(
            f"after {NEW_COMMITS} commits the snapshots hold {len(blobs):,} blobs, {len(blobs - earlier):,} "
            f"new; {len(parsed):,} were parsed, {sum(blob in earlier for blob in parsed):,} of them old"
        )
        return cost, earlier.isdisjoint(parsed) and len(parsed) == len(set(parsed))

    def edit(self, commit: str, turn: int) -> Cost:
        rankings = self.out / "rankings" / f"{EDITED}.parquet"
        before = rankings.read_bytes()
        with (self.folder / f"checkout/workflow_scripts/goldtrace/rankers/{EDITED}.py").open("a") as source:
            source.write(f"tally = lambda terms, damped=False: dict.fromkeys([*terms][{turn + 1}:], 1.0)\n")
        cost = self.run(commit)
        if rankings.read_bytes() == before:
            raise SystemExit("the edit changed no ranking")
        return cost

    def own_work(self) -> Cost:
        # In a copy, or the next run would find newer files and have work to do.
        copy = shutil.copytree(self.out, self.folder / "replay", dirs_exist_ok=True)
        if len(commands := own_commands(self.out)) < len(OWN_RULES):
            raise SystemExit("Snakemake has no record of the arm's jobs")
        one_thread = ("env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")  # as under Snakemake
        wall, cpu, peak = zip(*(timed(copy, *one_thread, "bash", "-c", one) for one in commands), strict=True)
        return Cost(sum(wall), sum(cpu), max(peak))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path, help="a full local clone")
    parser.add_argument("--rev", default="HEAD")
    parser.add_argument("--per-kind", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=3, help="edits to take the median of")
    arguments = parser.parse_args()
    clone = arguments.clone.resolve()
    old, new = git(clone, "rev-parse", f"{arguments.rev}~{NEW_COMMITS}", f"{arguments.rev}~0").split()
    with tempfile.TemporaryDirectory(prefix="reruns-") as scratch:
        runs = Runs(Path(scratch), clone, arguments.per_kind)
        advanced, only_new = runs.advance(old, new)
        print(f"{new[:12]}: {len(read_rows(runs.out / 'tasks.parquet'))} tasks, --cores 1; {MACHINE}")
        turns = [(runs.run(new), runs.edit(new, turn), runs.own_work()) for turn in range(arguments.repeats)]
    idle, rerun, own = map(median, zip(*turns, strict=True))
    labels = (f"after {NEW_COMMITS} commits", "with nothing to do", "after an edit", "the arm's own work")
    show_costs(dict(zip(labels, (advanced, idle, rerun, own), strict=True)))
    extra, extra_cpu = (rerun.wall - own.wall) / idle.wall, (rerun.cpu - own.cpu) / idle.cpu
    print(f"the rerun is the arm's own work and {extra:.2f} idle runs ({extra_cpu:.2f} by CPU time)")
    if not only_new:
        raise SystemExit("a blob was parsed again")
    if extra > MOST_IDLE_RUNS:
        raise SystemExit(f"over {MOST_IDLE_RUNS} idle runs")


if __name__ == "__main__":
    main()
