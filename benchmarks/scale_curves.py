"""How a cold run's time grows with its tasks and with its files, on generated monorepos.

    python benchmarks/scale_curves.py [--figure docs/scale.svg] [--files 1000] [--per-kind 60]

Each curve goes from the base size to ten times it. Net times leave out start-up, which is a run of three
tasks on 100 files. The last column is what each task or file added since the row above, so no fixed cost
is in it. It ends with an error if ten times the size costs over 12 times the processor time.
"""

import argparse
import json
import sys
import tempfile
from functools import cache
from itertools import pairwise
from pathlib import Path

from costs import GOLDTRACE, Cost, empty_cache, timed
from monorepo import generate

FACTORS = (1, 3, 10)
MOST = 12
KINDS = 3
COMMITS_A_TASK = 3  # of one kind, in the largest run; not every commit makes a task of every kind


Curves = dict[str, dict[int, Cost]]
"""By what grows, and then by its size."""


def measure(folder: Path, arguments: argparse.Namespace) -> tuple[Cost, Curves]:
    """The cost of start-up, and the curves of cost by tasks and by files."""

    @cache
    def cost(files: int, per_kind: int) -> Cost:
        repo, out = folder / f"mono{files}", folder / f"out-{files}-{per_kind}"
        if not repo.exists():
            generate(repo, files, COMMITS_A_TASK * FACTORS[-1] * arguments.per_kind)
        options = ("--per-kind", per_kind, "--arms", arguments.arms, "--cores", arguments.cores, "--out", out)
        with empty_cache():
            spent = timed(Path.cwd(), *GOLDTRACE, "run", repo, *options)
        board = json.loads((out / "summary.json").read_bytes())["leaderboard"]
        if any(row["tasks"] != KINDS * per_kind or row["failed"] for row in board):
            raise SystemExit(f"the run on {files} files did not answer {KINDS * per_kind} tasks")
        print(f"{files} files, {KINDS * per_kind} tasks: {spent}", file=sys.stderr, flush=True)
        return spent

    files, per_kind = arguments.files, arguments.per_kind
    curves = {
        "tasks": {KINDS * per_kind * factor: cost(files, per_kind * factor) for factor in FACTORS},
        "files": {files * factor: cost(files * factor, per_kind) for factor in FACTORS},
    }
    return cost(100, 1), curves  # last, so that filling the machine's caches does not inflate it


def show(start: Cost, curves: Curves) -> float:
    """Print the table, and return the worst growth in processor time."""
    print("| Size | Wall s | CPU s | Net CPU s | Growth: wall | CPU | Net CPU | CPU ms for one more |")
    print("|---" * 8 + "|")
    print(f"| start-up | {start.wall:.1f} | {start.cpu:.1f} | | | | | |")
    worst = 0.0
    for name, points in curves.items():
        rows = {size: (cost.wall, cost.cpu, cost.cpu - start.cpu) for size, cost in points.items()}
        added = {b: f"{1000 * (points[b].cpu - points[a].cpu) / (b - a):.1f}" for a, b in pairwise(points)}
        for size, times in rows.items():
            growth = [own / first for own, first in zip(times, rows[min(rows)], strict=True)]
            cells = [
                f"{size:,} {name}",
                *(f"{value:.1f}" for value in (*times, *growth)),
                added.get(size, ""),
            ]
            print(f"| {' | '.join(cells)} |")
            worst = max(worst, *growth[1:])
    return worst


def draw(path: Path, start: Cost, curves: Curves) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure((7, 2.8), layout="constrained")
    for place, (name, points) in enumerate(curves.items(), start=1):
        axes, sizes = figure.add_subplot(1, len(curves), place), list(points)
        net = [cost.cpu - start.cpu for cost in points.values()]
        axes.plot(sizes, [cost.cpu for cost in points.values()], "o-", label="whole run")
        axes.plot(sizes, net, "s-", label="net of start-up")
        axes.plot(
            [sizes[0], sizes[-1]], [net[0], MOST * net[0]], ":", color="grey", label=f"{MOST} times net"
        )
        axes.set(xlabel=name, ylabel="CPU seconds", xticks=sizes, ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "scale"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--files", type=int, default=1000, help="the base size in files")
    parser.add_argument("--per-kind", type=int, default=60, help="the base size in tasks of each kind")
    parser.add_argument("--arms", default="bm25,repomap,learned")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--figure", type=Path, help="an SVG file to draw the curves in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="scale-curves-") as scratch:
        start, curves = measure(Path(scratch), arguments)
    worst = show(start, curves)
    if arguments.figure:
        draw(arguments.figure, start, curves)
    if worst > MOST:
        raise SystemExit(f"ten times the size cost {worst:.1f} times the time")


if __name__ == "__main__":
    main()
