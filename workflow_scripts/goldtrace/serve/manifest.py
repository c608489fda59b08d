"""The manifest of a search index: which content of each file it holds, and where.

An index is a list of segments, each made at one time from some files and never changed. A file's newest
content is one row of one segment; rows that no file points at any more are outdated.
"""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.serve.arrays import Arrays
from goldtrace.serve.scanning import NO_BLOB, UNSETTLED, FileContent, Scan, blob_of, read_file

NOWHERE = -1
_BLOB = "S40"


class IndexManifest(NamedTuple):
    """The indexed state of each file. Every array has an entry for each of `paths`."""

    paths: list[str]
    stamps: NDArray[np.int64]
    blobs: NDArray[np.bytes_]
    """A hash of the content, or NO_BLOB for what is not text or is secret."""
    secret: NDArray[np.bool_]
    segment: NDArray[np.int32]
    """A place in `segments`, or NOWHERE."""
    row: NDArray[np.int32]
    segments: list[tuple[str, int]]
    """Each one's name and number of rows, oldest first."""

    @property
    def unindexed(self) -> NDArray[np.bool_]:
        return np.asarray((self.segment == NOWHERE) & (self.blobs != NO_BLOB))

    def as_arrays(self) -> Arrays:
        return self._asdict() | {"paths": np.frombuffer("\0".join(self.paths).encode(), np.uint8)}

    def equals(self, other: "IndexManifest") -> bool:
        theirs = other._asdict()
        return all(
            np.array_equal(own, theirs[name]) if isinstance(own, np.ndarray) else own == theirs[name]
            for name, own in self._asdict().items()
        )


def manifest_from(arrays: Arrays) -> IndexManifest:
    paths = arrays["paths"].tobytes().decode().split("\0") if len(arrays["paths"]) else []
    return IndexManifest(**arrays)._replace(paths=paths, segments=list(map(tuple, arrays["segments"])))


def blank(paths: list[str]) -> IndexManifest:
    size = len(paths)
    nowhere = np.full(size, NOWHERE, np.int32)
    stamps = np.full((size, 4), UNSETTLED, np.int64)
    return IndexManifest(
        paths, stamps, np.zeros(size, _BLOB), np.zeros(size, bool), nowhere, nowhere.copy(), []
    )


def carried_over(old: IndexManifest, now: Scan, root: Path) -> IndexManifest:
    """The manifest for `now`, in which new and changed files are `unindexed`."""
    new = blank(now.paths)._replace(segments=old.segments)
    if old.paths == now.paths:
        before = np.arange(len(now.paths))
    else:
        places = {path: at for at, path in enumerate(old.paths)}
        before = np.array([places.get(path, NOWHERE) for path in now.paths], np.intp)
    known = before != NOWHERE
    for name in ("stamps", "blobs", "secret", "segment", "row"):
        getattr(new, name)[known] = getattr(old, name)[before[known]]
    suspect = (new.stamps != now.stamps).any(axis=1) | (now.stamps[:, 0] == UNSETTLED)

    @cache
    def is_linked(folder: bytes) -> bool:
        """Whether a symbolic link has replaced the folder, whose files git then still lists."""
        place = root / os.fsdecode(folder)
        return bool(folder) and (place.is_symlink() or is_linked(folder.rpartition(b"/")[0]))

    for at in np.flatnonzero(suspect).tolist():
        file = now.names[at]
        content, new.secret[at] = (
            FileContent() if is_linked(file.rpartition(b"/")[0]) else read_file(root, file)
        )
        if (blob := blob_of(content)) != new.blobs[at]:
            new.blobs[at], new.segment[at] = blob, NOWHERE
    return new._replace(stamps=now.stamps)
