"""Snapshots as lists of (path, blob), where each distinct pair is held once."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.index.blobs import BlobKey
from goldtrace.index.languages import language_of
from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import SUBMODULE, steps


class Listing(NamedTuple):
    files: list[tuple[str, BlobKey]]
    members: list[NDArray[np.int32]]
    """For each commit, its places in `files`."""
    skipped: Counter[str]


def list_snapshots(repository: Repository, commits: Sequence[str], scope: Scope) -> Listing:
    numbers: dict[tuple[str, BlobKey], int] = {}
    current: dict[str, int] = {}
    skipped: dict[str, str] = {}
    members = []
    for step in steps(repository, commits):
        for path, entry in step.items():
            current.pop(path, None)
            if entry is None:
                continue
            if path not in scope:
                skipped[path] = "outside_paths"
            elif not entry.is_file:
                skipped[path] = "submodule" if entry.mode == SUBMODULE else "symlink"
            else:
                current[path] = numbers.setdefault(
                    (path, BlobKey(entry.blob, language_of(path))), len(numbers)
                )
        members.append(np.fromiter(current.values(), np.int32, len(current)))
    return Listing(list(numbers), members, Counter(skipped.values()))
