"""The output folder: whose it is, which format it has, and who is writing to it."""

import fcntl
import json
import os
from pathlib import Path
from typing import IO

from goldtrace.disk import writing_to
from goldtrace.errors import InputError
from goldtrace.plan.mending import mend
from goldtrace.tables.atomic import write_text
from goldtrace.tables.version import FORMAT_VERSION, require_readable

MARKER = ".goldtrace.json"

_OUR_NAMES = (
    *("tasks.parquet", "gold.parquet", "rejects.parquet", "notes.parquet", "scores.parquet", "means.parquet"),
    *("comparisons.parquet", "timings.parquet", "leaderboard.csv", "summary.md", "summary.json"),
    *(
        "ablations.parquet",
        "models",
        "steps",
        "runs",
        "answers",
        "questions.parquet",
        "trials.parquet",
        "failures.parquet",
    ),
    *("per_task_results.jsonl", "traces.jsonl", "failure_analysis.md", "ablation_report.md"),
    *(
        "budget_sweep.csv",
        "provenance.json",
        "report.html",
        "rankings",
        "outcomes",
        "figures",
        "work",
        ".snakemake",
    ),
)


def check_folder(out: Path) -> None:
    """Refuse a folder that cannot be written, has a newer format, or has others' files in our way."""
    nearest = next(path for path in (out, *out.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest}: not a folder that can be written to; choose another --out")
    version = readable_version(out)
    taken = [name for name in _OUR_NAMES if (out / name).exists()]
    if taken and not version and not (out / MARKER).exists():
        raise InputError(f"{out}: holds a '{taken[0]}' that goldtrace did not write; choose another --out")


def readable_version(out: Path) -> int:
    """The folder's format version, or 0 if it states none. A newer one is refused."""
    version = max(_version_in(out / MARKER), _version_in(out / "provenance.json"))
    require_readable(version, out)
    return version


def lock_folder(out: Path) -> IO[str]:
    """The lock holds for as long as the returned file is open, in this process or a child."""
    out.mkdir(parents=True, exist_ok=True)
    lock = (out / ".goldtrace.lock").open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise InputError(
            f"{out}: another run is writing here; wait for it, or choose another --out"
        ) from None
    return lock


def claim_folder(out: Path) -> IO[str]:
    """Lock a run's folder, and mend it."""
    lock = lock_folder(out)
    if not _version_in(out / MARKER):
        write_text(out / MARKER, json.dumps({"format_version": FORMAT_VERSION}) + "\n")
    with writing_to(out):
        mend(out, [*_OUR_NAMES, "cache", "logs"])
    return lock


def _version_in(path: Path) -> int:
    try:
        return int(json.loads(path.read_bytes())["format_version"])
    except (OSError, ValueError, KeyError, TypeError):
        return 0
