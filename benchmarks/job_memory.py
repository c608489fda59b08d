"""Run `goldtrace run` and print each job's peak memory and processor time. Linux only.

    python benchmarks/job_memory.py [--limit-gib 4] REPO --per-kind 167 --cores 2 --out DIR

All other arguments go to `goldtrace run`. A job's memory is the sum of the peak resident sizes of those
of its processes, git among them, that are alive together. That errs upwards: their peaks need not
coincide, and pages that they share count for each. Jobs start afresh, not as forks, so that each can
be told by its command line.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from costs import empty_cache

from goldtrace.workflow.launch.forking import SWITCH

INTERVAL_S = 0.25
GONE = (FileNotFoundError, ProcessLookupError)


@dataclass
class Usage:
    name: str
    mib: float = 0
    cpu_s: float = 0

    def __str__(self) -> str:
        return f"    {self.name:32}{self.mib:8,.0f} MiB{self.cpu_s:8.1f} CPU s"


def children(pid: int) -> list[int]:
    with suppress(*GONE):
        threads = Path(f"/proc/{pid}/task").iterdir()
        return [int(child) for thread in threads for child in (thread / "children").read_text().split()]
    return []


def family(pid: int) -> list[int]:
    return [pid, *(member for child in children(pid) for member in family(child))]


def peak_mib(pid: int) -> float:
    with suppress(*GONE, IndexError):  # a zombie has no such line
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return 0


def cpu_s(pid: int) -> float:
    """With that of the children that have ended."""
    with suppress(*GONE):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return 0


def job_name(pid: int) -> str | None:
    with suppress(*GONE, ValueError):
        words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
        rule, spec = words[words.index("goldtrace.workflow.jobs") + 1 :][:2]
        given = json.loads(spec) if spec.startswith("{") else {}
        arm = given.get("arm", "")
        shard = str(given["shard"]) if given.get("shards", 1) > 1 else ""
        return " ".join(filter(None, (rule, arm["name"] if isinstance(arm, dict) else arm, shard)))
    return None


def processes(pid: int) -> Iterator[tuple[int, str | None]]:
    """Each job's first process with its name, and with None every process that belongs to no job."""
    name = job_name(pid)
    yield pid, name
    for child in () if name else children(pid):
        yield from processes(child)


def watch(arguments: list[str]) -> tuple[list[Usage], float, float]:
    """Each job's usage; the whole run's processor seconds; the exact peak of its largest process, in MiB.

    A job is printed as it ends, so a run that dies leaves the figures of those before.
    """
    run = subprocess.Popen(
        [sys.executable, "-m", "goldtrace", "run", *arguments], env=os.environ | {SWITCH: "0"}
    )
    jobs: list[Usage] = []
    running: dict[int, Usage] = {}
    rest = Usage("(goldtrace and Snakemake)")
    while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
        found = list(processes(run.pid))
        rest.mib = max(rest.mib, sum(peak_mib(pid) for pid, name in found if not name))
        for pid, name in found:
            if name:
                job, members = running.setdefault(pid, Usage(name)), family(pid)
                job.mib = max(job.mib, sum(map(peak_mib, members)))
                job.cpu_s = max(job.cpu_s, sum(map(cpu_s, members)))
        for pid in running.keys() - {pid for pid, _ in found}:
            jobs.append(running.pop(pid))
            print(jobs[-1], flush=True)
        time.sleep(INTERVAL_S)
    _, status, usage = ended
    run.returncode = os.waitstatus_to_exitcode(status)
    if run.returncode:
        raise SystemExit(run.returncode)
    total = usage.ru_utime + usage.ru_stime
    rest.cpu_s = total - sum(job.cpu_s for job in jobs)
    print(*running.values(), rest, sep="\n")
    return [*jobs, *running.values(), rest], total, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--limit-gib", type=float, help="end with an error if a job takes more")
    own, arguments = parser.parse_known_args()
    with empty_cache():
        jobs, total_s, largest_mib = watch(arguments)
    if len(jobs) < 2:
        raise SystemExit("no job was seen; give a new folder to --out")
    # The kernel's own figure covers a peak that came after a job's last reading.
    peak = max(largest_mib, *(job.mib for job in jobs))
    print(f"largest job {peak:,.0f} MiB; largest process {largest_mib:,.0f} MiB; {total_s:,.0f} CPU s in all")
    if own.limit_gib and peak > own.limit_gib * 1024:
        raise SystemExit(f"over {own.limit_gib:g} GiB")


if __name__ == "__main__":
    main()
