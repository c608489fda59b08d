"""List and read a folder's files, with the time stamps that show which may have changed."""

import os
import stat
import time
from collections.abc import Iterable, Set
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.index.languages import find_language, is_text
from goldtrace.index.secrets import is_secret
from goldtrace.index.settings import IndexSettings
from goldtrace.io.cache import SEARCH, STORES, cache_root
from goldtrace.io.git.trees import decode_path
from goldtrace.io.ids import blob_hash
from goldtrace.io.text import decode
from goldtrace.serve.folder import Folder, Head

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


class Look(NamedTuple):
    """A folder at one moment."""

    scan: Scan
    head: Head | None


def look_at(folder: Folder, names: Iterable[bytes]) -> Look:
    """Scan a folder's listing, less goldtrace's cache if that is inside."""
    places = (cache_root() / name for name in (SEARCH, *STORES))
    own = tuple(
        os.fsencode(one.relative_to(folder.root)) + b"/" for one in places if folder.root in one.parents
    )
    return Look(scan(folder.root, (name for name in names if not name.startswith(own))), folder.head())


def scanned_again(root: Path, old: Scan, touched: Set[bytes]) -> Scan | None:
    """`old` with new stamps for some files, or None if one of them has joined or left it."""
    if not touched:
        return old
    places = [at for at, name in enumerate(old.names) if name in touched]
    places = sorted({*places, *np.flatnonzero(old.stamps[:, 0] == UNSETTLED).tolist()})
    names = [old.names[at] for at in places]
    if (new := scan(root, {*names, *touched})).names != names:
        return None
    stamps = old.stamps.copy()
    stamps[places] = new.stamps
    return old._replace(stamps=stamps)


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
