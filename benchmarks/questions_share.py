"""How much the shipped questions add to the default run: cold runs with and without them, in turn.

python benchmarks/questions_share.py [--rounds 3]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from statistics import median

from costs import empty_cache

from goldtrace.answering.settings import DEFAULT_ANSWERERS
from goldtrace.workflow.plan.loading import make_config


def cold_run(*options: str) -> float:
    with tempfile.TemporaryDirectory() as out, empty_cache():
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "goldtrace", "run", "--out", out, *options],
            check=True,
            capture_output=True,
        )
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    on_code = ",".join(arm for arm in make_config({}, "the default").arms if arm not in DEFAULT_ANSWERERS)
    pairs = []
    for _ in range(parser.parse_args().rounds):
        pairs.append((cold_run("--arms", on_code), cold_run()))
        print("{:.1f} s without questions, {:.1f} s with".format(*pairs[-1]), flush=True)
    without, whole = map(median, zip(*pairs, strict=True))
    print(f"Medians: {without:.1f} s and {whole:.1f} s. The questions add {whole / without - 1:.0%}.")


if __name__ == "__main__":
    main()
