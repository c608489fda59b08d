"""Time one cold `goldtrace run` with this checkout and with an earlier commit of it, in turn.

    python benchmarks/beside_release.py COMMIT [--rounds 3] [OPTIONS OF THE RUN]

With no options it is that commit's default run, so both sides mine the history up to it. Both use this
Python's libraries. A last run goes into a second output folder, with the cache that the one before filled.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from costs import GOLDTRACE, MACHINE, Cost, empty_cache, median, show_costs, timed

HERE = Path(__file__).parents[1]


def cost_of(checkout: Path, out: Path, options: list[str]) -> Cost:
    shutil.rmtree(out, ignore_errors=True)
    with patch.dict(os.environ, PYTHONPATH=str(checkout / "workflow_scripts")):
        return timed(Path.cwd(), *GOLDTRACE, "run", *options, "--cores", 1, "--out", out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("commit")
    parser.add_argument("--rounds", type=int, default=3)
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        old, out, config = Path(scratch, "goldtrace"), Path(scratch, "out"), Path(scratch, "default.yaml")
        timed(HERE, "git", "clone", "--quiet", "--no-checkout", ".", old)
        timed(old, "git", "checkout", "--quiet", arguments.commit)
        config.write_text((old / "config" / "config.yaml").read_text().replace("builtin:self", str(old)))
        options = options or ["--config", str(config)]
        costs: dict[Path, list[Cost]] = {old: [], HERE: []}
        for checkout in costs:
            timed(checkout, sys.executable, "-m", "compileall", "-q", "-x", "/shipped/", "workflow_scripts")
        for number, checkout in enumerate([*costs] * arguments.rounds, start=1):
            with empty_cache() as cache:
                costs[checkout].append(cost_of(checkout, out, options))
                if number == 2 * arguments.rounds:
                    before = set(cache.rglob("*.parquet"))
                    second = cost_of(HERE, out, options)
                    added = set(cache.rglob("*.parquet")) - before
    theirs, ours = map(median, costs.values())
    print(f"{MACHINE}; one core; medians of {arguments.rounds}")
    show_costs({arguments.commit: theirs, "this checkout": ours, "into a second folder": second})
    print(f"{theirs.cpu / ours.cpu:.2f} times as fast by processor time")
    print(f"the second folder added {len(added)} segments to the cache's {len(before)}")


if __name__ == "__main__":
    main()
