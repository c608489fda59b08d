"""Measure a command's cost, for the benchmarks that time whole runs."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

GOLDTRACE = (sys.executable, "-m", "goldtrace")
MACHINE = f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mib: float
    """Of the largest single process."""


def timed(folder: Path, *command: object) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


@contextmanager
def empty_cache() -> Iterator[Path]:
    """Give the commands that start in the block a cache with nothing parsed or embedded."""
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, GOLDTRACE_CACHE=cache):
        yield Path(cache)


def median(costs: Iterable[Cost]) -> Cost:
    wall, cpu, peak = zip(*costs, strict=True)
    return Cost(statistics.median(wall), statistics.median(cpu), max(peak))


def show_costs(costs: dict[str, Cost]) -> None:
    print(f"{'':32}{'wall s':>9}{'CPU s':>9}{'peak MiB':>10}")
    for label, cost in costs.items():
        print(f"{label:32}{cost.wall:9.1f}{cost.cpu:9.1f}{cost.peak_mib:10.0f}")
