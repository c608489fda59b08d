"""The index stage: the tables that describe all the snapshots of a repository."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.blobs import BlobKey
from goldtrace.index.contents import file_tables
from goldtrace.index.languages import language_of
from goldtrace.index.links import link_table
from goldtrace.index.scope import Scope
from goldtrace.io import schemas
from goldtrace.io.arrow import from_columns
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import SUBMODULE, steps
from goldtrace.io.parquet import from_rows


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


class IndexTables(NamedTuple):
    snapshots: pa.Table
    files: pa.Table
    blobs: pa.Table
    chunks: pa.Table
    words: pa.Table
    terms: pa.Table
    links: pa.Table
    notes: pa.Table


def build_index(
    repo: str, commits: Sequence[str], store: BlobStore, scope: Scope, workers: int = 1
) -> IndexTables:
    listing = list_snapshots(store.repository, commits, scope)
    keys = {key for _, key in listing.files}
    skipped = store.ensure(keys, workers)
    fallbacks: dict[BlobKey, str] = {}
    for table in store.read(keys - skipped.keys(), ["blob", "language", "skipped", "fallback"]):
        for blob, language, reason, fallback in zip(*table.to_pydict().values(), strict=True):
            if reason or fallback:
                (skipped if reason else fallbacks)[BlobKey(blob, language)] = reason or fallback

    readable = keys - skipped.keys()
    kept = sorted((file, place) for place, file in enumerate(listing.files) if file[1] in readable)
    tables = file_tables([file for file, _ in kept], store.read(readable))

    file_number = np.full(len(listing.files), -1, np.int32)
    file_number[[place for _, place in kept]] = np.arange(len(kept))
    members = [np.sort(numbers[numbers >= 0]) for numbers in (file_number[m] for m in listing.members)]
    paths, blob_of = tables["files"]["path"].to_pylist(), tables["files"]["blob"].to_pylist()
    imports = tables["blobs"]["imports"].to_pylist()
    events = {
        "file_skipped": listing.skipped + _count_paths(listing.files, skipped),
        "parser_fallback": _count_paths(listing.files, fallbacks),
    }
    notes = (
        {"repo": repo, "event": event, "reason": reason, "count": count}
        for event, counts in events.items()
        for reason, count in sorted(counts.items())
    )
    return IndexTables(
        snapshots=from_columns([list(commits), members], schemas.SNAPSHOTS),
        **tables,
        links=link_table(paths, [imports[blob] for blob in blob_of]),
        notes=from_rows(notes, schemas.NOTES),
    )


def _count_paths(files: Iterable[tuple[str, BlobKey]], reasons: dict[BlobKey, str]) -> Counter[str]:
    return Counter(reason for _, reason in {(path, reasons[key]) for path, key in files if key in reasons})
