"""List and read a folder's files, with the time stamps that show which may have changed."""

import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.index.languages import find_language, is_text
from goldtrace.index.secrets import is_secret
from goldtrace.index.settings import IndexSettings
from goldtrace.io.git.trees import decode_path
from goldtrace.io.ids import blob_hash
from goldtrace.io.text import decode

MAX_BYTES = IndexSettings().max_file_bytes
SETTLED_NS = 2_000_000_000  # the coarsest clock of any common file system
UNSETTLED = -1
NO_BLOB = b""


class Scan(NamedTuple):
    """The regular files that are small enough to index, in path order."""

    paths: list[str]
    names: list[bytes]
    """As the file system spells them."""
    stamps: NDArray[np.int64]
    """By file: its change time, size, modification time and inode.

    A file changed moments ago could change again within one tick of the clock and keep all four, so its
    change time is given as UNSETTLED, and its content is read until that has passed.
    """


def scan(root: Path, names: Iterable[bytes]) -> Scan:
    settled = time.time_ns() - SETTLED_NS
    seen, stamps = [], list[int]()
    descriptor = os.open(root, os.O_RDONLY)
    try:
        for name in names:
            try:
                found = os.lstat(name, dir_fd=descriptor)
            except OSError:
                continue
            if stat.S_ISREG(found.st_mode) and found.st_size <= MAX_BYTES:
                seen.append(name)
                stamps += (found.st_ctime_ns, found.st_size, found.st_mtime_ns % 2**63, found.st_ino % 2**63)
    finally:
        os.close(descriptor)
    places = {decode_path(name): at for at, name in enumerate(seen)}  # git lists a conflicted file thrice
    paths = sorted(places)
    order = [places[path] for path in paths]
    table = np.array(stamps, np.int64).reshape(-1, 4)[order]
    table[table[:, 0] > settled, 0] = UNSETTLED
    return Scan(paths, [seen[at] for at in order], table)


class FileContent(NamedTuple):
    content: bytes | None = None
    """None unless it is a text file that may be indexed and shown."""
    is_secret: bool = False


def read_file(root: Path, name: bytes) -> FileContent:
    """Read a file unless it is secret. Every read goes through here, as a file can turn secret any time."""
    path = os.fsencode(root) + b"/" + name
    try:
        with open(path, "rb", opener=_without_waiting) as file:
            content = file.read() if os.fstat(file.fileno()).st_size <= MAX_BYTES else None
    except OSError:
        return FileContent()
    content = content if content is not None and is_text(content, find_language(decode_path(name))) else None
    return (
        FileContent(is_secret=True)
        if is_secret(decode_path(path), decode(content or b""))
        else FileContent(content)
    )


def _without_waiting(path: bytes | str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def blob_of(content: bytes | None) -> bytes:
    return NO_BLOB if content is None else blob_hash(content).encode()
