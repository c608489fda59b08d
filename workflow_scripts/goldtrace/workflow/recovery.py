"""Recovery from a killed run or a failing disk. No output is deleted: `Plan.guard` reruns its job."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from goldtrace.io.atomic import DRAFTS
from goldtrace.io.manifest import FOLDER, State, results_manifest

_NAMES_SHOWN = 3


def clear_leftovers(out: Path, own_folders: Iterable[str]) -> None:
    """Remove a dead run's locks and temporary files. The caller holds the folder's lock."""
    locks = out / ".snakemake" / "locks"
    # The system drops a dead process's lock, so any of Snakemake's that is still there is stale.
    if any(locks.glob("*")):
        for drafts in (out.glob(DRAFTS), *((out / name).rglob(DRAFTS) for name in (FOLDER, *own_folders))):
            for draft in drafts:
                draft.unlink(missing_ok=True)
        shutil.rmtree(locks, ignore_errors=True)


def warn_of_damage(out: Path) -> None:
    manifest = results_manifest(out)
    damaged = [
        name
        for name, size in manifest.sizes()
        if (out / name).is_file() and (out / name).stat().st_size < size
        if manifest.state(name) == State.DAMAGED
    ]
    if damaged:
        shown = ", ".join(sorted(damaged, key=lambda name: (name.count("/"), name))[:_NAMES_SHOWN])
        more = f" and {len(damaged) - _NAMES_SHOWN:,} more" if len(damaged) > _NAMES_SHOWN else ""
        print(f"{out}: damaged, and made again when next needed: {shown}{more}", file=sys.stderr, flush=True)
