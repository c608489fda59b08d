"""The cache of parsed blobs.

It is a store in the user's cache, which Snakemake does not know about. A failed or widened run, another
output folder and a search all pay only for the blobs that no segment has yet.
"""

import multiprocessing
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa

from goldtrace.index.blobs import BlobKey, BlobParser
from goldtrace.index.contents import selected
from goldtrace.index.parser_version import parser_version
from goldtrace.io import schemas
from goldtrace.io.arrow import take
from goldtrace.io.cache import mark_used, short_name, store
from goldtrace.io.git.repository import Repository
from goldtrace.io.ids import stable_id
from goldtrace.io.orphans import die_with
from goldtrace.io.parquet import DamagedTable, from_rows, read_table, write_table

SEGMENT_BYTES = 1_000_000  # of source: small enough to spread over workers and to bound their memory
_LATER_VERSION = 0.1  # what a file's next version counts for
_LONGEST_SEGMENT = 4  # times that, before one file's versions are parted


class ParsedBlobs:
    """The segments of one store. Each is a PARSED_BLOBS table."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._keys: dict[Path, list[BlobKey]] = {}

    def stored(self) -> set[BlobKey]:
        return {key for keys in self._segments().values() for key in keys}

    def read(self, keys: Iterable[BlobKey]) -> Iterator[pa.Table]:
        """The stored rows of `keys`, each once, a segment at a time and in no particular order."""
        return (selected(self._whole(path), rows) for path, rows in self._rows(keys))

    def columns(self, keys: Iterable[BlobKey], names: Sequence[str]) -> Iterator[pa.Table]:
        """As `read`, but only some columns, and not the bags."""
        return (take(self._whole(path, names), rows) for path, rows in self._rows(keys))

    def add(self, parsed: pa.Table) -> None:
        name = stable_id(*parsed["blob"].to_pylist(), *parsed["language"].to_pylist())
        write_table(self.folder / f"{name}.parquet", parsed, schemas.PARSED_BLOBS)

    def _rows(self, keys: Iterable[BlobKey]) -> Iterator[tuple[Path, list[int]]]:
        missing = set(keys)
        for path, own in list(self._segments().items()):
            if rows := sorted({key: row for row, key in enumerate(own) if key in missing}.values()):
                missing.difference_update(own)
                mark_used(path)
                yield path, rows

    def _segments(self) -> Mapping[Path, list[BlobKey]]:
        for path in sorted(set(self.folder.glob("*.parquet")) - self._keys.keys()):
            try:
                table = self._whole(path, BlobKey._fields)
            except (FileNotFoundError, DamagedTable):
                continue  # its blobs are parsed again
            self._keys[path] = list(map(BlobKey, *table.to_pydict().values()))
        return self._keys

    def _whole(self, path: Path, columns: Sequence[str] | None = None) -> pa.Table:
        try:
            return read_table(path, columns)
        except DamagedTable:
            path.unlink(missing_ok=True)
            raise


class BlobStore(ParsedBlobs):
    """The parsed blobs of one repository."""

    def __init__(self, folder: Path, repository: Repository, max_bytes: int) -> None:
        """`folder` must be named after the parser's version: whatever is in it is trusted."""
        super().__init__(folder)
        self.repository, self.max_bytes = repository, max_bytes
        self.parsed = 0
        """How many blobs this store has had to parse."""

    def ensure(self, files: Iterable[tuple[str, BlobKey]], workers: int = 1) -> dict[BlobKey, str]:
        """Parse the blobs that no segment has. Returns the ones that cannot be read, and why.

        `files` are paths with their blobs. Parsing is quickest if a path's versions come in order of time.
        """
        paths: dict[BlobKey, str] = {}
        # By name first, so that a file that has moved follows its earlier versions.
        for path, key in sorted(files, key=lambda file: file[0].rpartition("/")[::-1]):
            paths.setdefault(key, path)
        found = self.repository.describe(key.blob for key in paths)
        unreadable = {key: "missing_blob" for key in paths if key.blob not in found}
        unreadable |= {
            k: "too_large" for k in paths if k.blob in found and found[k.blob].size > self.max_bytes
        }
        batches: list[list[BlobKey]] = []
        stored, last, size = self.stored(), None, float("inf")
        for key, path in paths.items():
            if key not in stored and key not in unreadable:
                if size >= SEGMENT_BYTES * (_LONGEST_SEGMENT if path == last else 1):
                    batches.append([])
                    size = 0
                batches[-1].append(key)
                size += found[key.blob].size * (_LATER_VERSION if path == last else 1)
                self.parsed, last = self.parsed + 1, path
        self._parse(batches, workers)
        return unreadable

    def _parse(self, batches: list[list[BlobKey]], workers: int) -> None:
        if min(workers, len(batches)) < 2:
            for batch in batches:
                _write_segment(self.folder, self.repository, batch)
            return
        # Forked workers start with the parent's imports; each opens the repository for itself.
        context = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(min(workers, len(batches)), context, die_with, (os.getpid(),)) as pool:
            list(pool.map(partial(_open_and_write, self.folder, self.repository.location), batches))


def store_name(repo: str) -> str:
    return f"{short_name(repo)}-{parser_version()}"


@contextmanager
def blob_store(repo: str, location: Path, max_bytes: int, cache: Path | None = None) -> Iterator[BlobStore]:
    with store("blobs", store_name(repo), cache) as folder, Repository(location) as repository:
        yield BlobStore(folder, repository, max_bytes)


def _open_and_write(folder: Path, location: Path, keys: list[BlobKey]) -> None:
    with Repository(location) as repository:
        _write_segment(folder, repository, keys)


def _write_segment(folder: Path, repository: Repository, keys: list[BlobKey]) -> None:
    parser = BlobParser()
    rows = (parser.row(key, repository.read(key.blob) or b"") for key in keys)
    ParsedBlobs(folder).add(from_rows(rows, schemas.PARSED_BLOBS))
