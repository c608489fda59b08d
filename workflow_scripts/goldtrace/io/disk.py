"""Full-disk errors and file locks."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goldtrace.errors import InputError

_FULL = (errno.ENOSPC, errno.EDQUOT)
_WORDS = (*map(os.strerror, _FULL), "Out of diskspace")  # the last is git's, as it writes a pack


class DiskFull(InputError):
    def __init__(self, place: object) -> None:
        super().__init__(f"{place}: the disk is full; make room, and run the same command again")


def stop_if_full(error: BaseException, place: object = "a temporary folder") -> None:
    """Raise `DiskFull` if `error` comes from a full disk.

    A failed write names no file, so `place` says where it went.
    """
    if isinstance(error, DiskFull):
        raise error
    if isinstance(error, OSError) and error.errno in _FULL:
        where = Path(error.filename) if isinstance(error.filename, str) else error.filename or place
        # A job's paths are relative to the output folder, where the user may not be.
        raise DiskFull(where.absolute() if isinstance(where, Path) else where) from None


@contextmanager
def writing_to(place: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        stop_if_full(error, place)
        raise


def tells_of_full_disk(text: str) -> bool:
    """Whether another program's output reports a full disk."""
    return any(words in text for words in _WORDS)


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Hold an exclusive lock on `file`, waiting for any other holder."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as handle:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
