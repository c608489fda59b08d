"""Put right what a killed run or a failing disk left in an output folder, before Snakemake looks at it.

No output is deleted. One that cannot be trusted is marked as Snakemake marks those of a killed job, and so
is made again by the first run that needs it.
"""

import json
import os
import shutil
import sys
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from pathlib import Path

from goldtrace.jobs.sizes import recorded_outputs
from goldtrace.tables.atomic import DRAFTS

_NAMES_SHOWN = 3


def mend(out: Path, own_names: Iterable[str]) -> None:
    """The caller holds the folder's lock. Files are cleared away only from what `own_names` name."""
    locks = out / ".snakemake" / "locks"
    # The system drops a dead process's lock, so any of Snakemake's that is still there is stale.
    if any(locks.glob("*")):
        for drafts in (out.glob(DRAFTS), *((out / name).rglob(DRAFTS) for name in own_names)):
            for draft in drafts:
                draft.unlink(missing_ok=True)
        shutil.rmtree(locks, ignore_errors=True)
    if not has_records(out):
        shutil.rmtree(out / "work", ignore_errors=True)
    for marker in find_damage(out):
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.write_text("{}")


def has_records(out: Path) -> bool:
    """Without its records of earlier jobs' params, Snakemake would take any old intermediate for fresh."""
    return any((out / ".snakemake" / "metadata").glob("*"))


def find_damage(out: Path) -> list[Path]:
    """Warn of outputs that have changed in size. Returns the markers that all doubtful ones need."""
    damaged, markers = [], []
    longest = os.pathconf(out, "PC_NAME_MAX") - 1
    for name, has_its_size in recorded_outputs(out):
        key = _key(name, longest)
        if has_its_size and _is_json(out / ".snakemake" / "metadata" / key):
            continue
        if not (marker := out / ".snakemake" / "incomplete" / key).exists():
            markers.append(marker)
            damaged += [] if has_its_size else [name]
    if damaged:
        shown = ", ".join(sorted(damaged, key=lambda name: (name.count("/"), name))[:_NAMES_SHOWN])
        more = f" and {len(damaged) - _NAMES_SHOWN:,} more" if len(damaged) > _NAMES_SHOWN else ""
        print(f"{out}: damaged, and made again when next needed: {shown}{more}", file=sys.stderr, flush=True)
    return markers


def _key(name: str, longest: int) -> str:
    """Snakemake's name for an output's record."""
    code = urlsafe_b64encode(os.fsencode(name)).decode()
    *folders, last = (code[at : at + longest] for at in range(0, len(code), longest))
    return "".join(f"@{folder}/" for folder in folders) + last


def _is_json(record: Path) -> bool:
    """Snakemake ignores a record that it cannot read, and with it any later change to that job's spec."""
    try:
        return bool(json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError):
        return False
