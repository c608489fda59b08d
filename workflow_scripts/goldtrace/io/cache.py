"""goldtrace's cache folder, and the stores in it that all runs on a machine share.

A store is a folder of immutable Parquet segments, each written whole and named by its content, so neither a
kill nor a second writer can spoil one. Together the stores are kept within a bound.
"""

import fcntl
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

from goldtrace.errors import InputError

CACHE_VARIABLE, BOUND_VARIABLE = "GOLDTRACE_CACHE", "GOLDTRACE_CACHE_GB"
STORES = ("blobs", "vectors")
SEARCH = "search"
"""The folder of the indexes that `search` and `ask` keep."""

_DEFAULT_GB = 10
_LOCK = "lock"
_ABANDONED_S = 86_400


def default_cache() -> str:
    return os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("goldtrace")


def cache_root() -> Path:
    return Path(default_cache()).expanduser().resolve()


def bound_bytes() -> float:
    written = os.environ.get(BOUND_VARIABLE) or str(_DEFAULT_GB)
    with suppress(ValueError):
        if float(written) >= 0:
            return float(written) * 1e9
    raise InputError(f"{BOUND_VARIABLE} is '{written}'; give a number of gigabytes, such as {_DEFAULT_GB}")


@contextmanager
def store(kind: str, name: str, root: Path | None = None) -> Iterator[Path]:
    """A store's folder, from which nothing is evicted until the block ends. `kind` is one of STORES."""
    folder, bound = (root or cache_root()) / kind / name, bound_bytes()
    with ExitStack() as stack:
        try:
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)  # a store gives the code's words away
            folder.mkdir(exist_ok=True)
            fcntl.flock(stack.enter_context((folder / _LOCK).open("a+b")), fcntl.LOCK_SH)
            is_shared = True
        except OSError:  # a store only saves time, and a home may be read-only
            folder, is_shared = Path(stack.enter_context(tempfile.TemporaryDirectory())), False
        before = set(folder.iterdir())
        yield folder
        has_grown = is_shared and not before.issuperset(folder.iterdir())
    if has_grown:
        _evict(folder.parents[1], bound)


def short_name(repo: str) -> str:
    """The last part of a repository's name or path, which its clones and forks share, to name its stores.

    What is stored is found by its hash, so it does no harm if an unrelated repository has that name too.
    """
    name = repo.rstrip("/").removesuffix(".git").rstrip("/").rpartition("/")[2]
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:60]


def mark_used(segment: Path) -> None:
    with suppress(OSError):  # another user's, on a shared disk
        os.utime(segment)


def _evict(root: Path, bound: float) -> None:
    """Delete the segments that were used longest ago, and what killed writers left. Locks must stay."""
    found = []
    for path in (path for kind in STORES for path in (root / kind).glob("*/*") if path.name != _LOCK):
        with suppress(OSError):
            found.append(((status := path.stat()).st_mtime, status.st_size, path))
    excess, is_idle = sum(size for _, size, _ in found) - bound, {}
    with ExitStack() as locks:
        for used, size, path in sorted(found):
            if excess <= 0 and (path.suffix == ".parquet" or used > time.time() - _ABANDONED_S):
                continue
            if path.parent not in is_idle:
                is_idle[path.parent] = _claim(path.parent, locks)
            if is_idle[path.parent]:
                path.unlink(missing_ok=True)
                excess -= size


def _claim(folder: Path, locks: ExitStack) -> bool:
    try:
        fcntl.flock(locks.enter_context((folder / _LOCK).open("a+b")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
