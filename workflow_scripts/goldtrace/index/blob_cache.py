"""The cache of parsed blobs.

It is a folder of immutable Parquet segments that Snakemake does not know about, so a failed or
widened run pays only for the blobs that no segment has yet.
"""

import multiprocessing
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa

from goldtrace.index.blobs import BlobKey, parse_blob
from goldtrace.io import schemas
from goldtrace.io.arrow import take
from goldtrace.io.git.repository import Repository
from goldtrace.io.ids import stable_id
from goldtrace.io.orphans import die_with
from goldtrace.io.parquet import DamagedTable, from_rows, read_table, write_table

SEGMENT_BYTES = 1_000_000  # of source: small enough to spread over workers and to bound their memory


class BlobStore:
    """The parsed blobs of one repository, cached in `folder`.

    `folder` must be named after the parser's fingerprint: whatever is in it is trusted.
    """

    def __init__(self, folder: Path, repository: Repository, max_bytes: int) -> None:
        self.folder, self.repository, self.max_bytes = folder, repository, max_bytes
        self.parsed = 0
        """How many blobs this store has had to parse."""

    def ensure(self, keys: Iterable[BlobKey], workers: int = 1) -> dict[BlobKey, str]:
        """Parse those of `keys` that no segment has. Returns the ones that cannot be read, and why."""
        wanted = sorted(set(keys), key=lambda key: (key.language, key.blob))
        found = self.repository.describe(key.blob for key in wanted)
        unreadable = {key: "missing_blob" for key in wanted if key.blob not in found}
        unreadable |= {
            k: "too_large" for k in wanted if k.blob in found and found[k.blob].size > self.max_bytes
        }
        stored = {key for _, segment_keys in self._segments() for key in segment_keys}
        batches: list[list[BlobKey]] = []
        room = 0
        for key in wanted:
            if key not in stored and key not in unreadable:
                if room <= 0:
                    batches.append([])
                    room = SEGMENT_BYTES
                batches[-1].append(key)
                room -= found[key.blob].size
                self.parsed += 1
        self._parse(batches, workers)
        return unreadable

    def read(self, keys: Iterable[BlobKey], columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The stored rows of `keys`, each once, a segment at a time and in no particular order."""
        missing = set(keys)
        for path, segment_keys in self._segments():
            rows = [row for row, key in enumerate(segment_keys) if key in missing]
            if rows:
                missing.difference_update(segment_keys)
                yield take(read_table(path, columns), rows)

    def _segments(self) -> Iterator[tuple[Path, list[BlobKey]]]:
        for path in sorted(self.folder.glob("*.parquet")):
            try:
                table = read_table(path, BlobKey._fields)
            except (FileNotFoundError, DamagedTable):
                path.unlink(missing_ok=True)  # its blobs are parsed again
            else:
                yield path, list(map(BlobKey, *table.to_pydict().values()))

    def _parse(self, batches: list[list[BlobKey]], workers: int) -> None:
        if min(workers, len(batches)) < 2:
            for batch in batches:
                _write_segment(self.folder, self.repository, batch)
            return
        # Forked workers start with the parent's imports; each opens the repository for itself.
        context = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(min(workers, len(batches)), context, die_with, (os.getpid(),)) as pool:
            list(pool.map(partial(_open_and_write, self.folder, self.repository.location), batches))


def _open_and_write(folder: Path, location: Path, keys: list[BlobKey]) -> None:
    with Repository(location) as repository:
        _write_segment(folder, repository, keys)


def _write_segment(folder: Path, repository: Repository, keys: list[BlobKey]) -> None:
    rows = (parse_blob(key, repository.read(key.blob) or b"") for key in keys)
    name = stable_id(*(part for key in keys for part in key))
    write_table(folder / f"{name}.parquet", from_rows(rows, schemas.PARSED_BLOBS), schemas.PARSED_BLOBS)
