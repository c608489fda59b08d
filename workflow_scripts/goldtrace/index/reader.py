"""A stored index: every snapshot's files, their text and their outlines."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from goldtrace.index.roles import Role
from goldtrace.index.syntax.records import Definition
from goldtrace.io.arrow import to_numpy
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import Row, read_table
from goldtrace.io.text import decode

_CACHED_TEXTS, _CACHED_OUTLINES = 512, 2048


class Index:
    """A reader of the index's tables. It sees later snapshots too, so arms get a `Snapshot` instead."""

    def __init__(self, folder: Path, repository: Repository) -> None:
        self._folder, self._repository = folder, repository
        self._columns: dict[tuple[str, str], pa.Array] = {}
        self.outline = lru_cache(_CACHED_OUTLINES)(self._read_outline)
        """A blob's definitions. Most are asked for again in the next snapshot."""
        self._text = lru_cache(_CACHED_TEXTS)(self._read_text)

    def column(self, table: str, name: str) -> pa.Array:
        if (table, name) not in self._columns:
            self._columns[table, name] = self.read_column(table, name)
        return self._columns[table, name]

    def read_column(self, table: str, name: str) -> pa.Array:
        """Read a column without caching it, as suits large ones that are read once."""
        return read_table(self._folder / f"{table}.parquet", [name])[name].combine_chunks()

    @cached_property
    def paths(self) -> NDArray[np.object_]:
        return np.array(self.column("files", "path").to_pylist(), dtype=object)

    @cached_property
    def blob_of(self) -> NDArray[np.int32]:
        """Each file's row in the blobs table."""
        return to_numpy(self.column("files", "blob"))

    def files(self, commit: str) -> NDArray[np.int32]:
        """A snapshot's rows in the files table, in path order."""
        return to_numpy(self.column("snapshots", "files")[self._snapshot_rows[commit]].values)

    def recast(self, commit: str) -> dict[str, Role]:
        """A snapshot's files whose role is not that of their path."""
        row = self._snapshot_rows[commit]
        files, roles = (
            self.column("snapshots", f"recast_{name}")[row].as_py() for name in ("files", "roles")
        )
        return dict(zip(self.paths[files].tolist(), roles, strict=True))

    def text(self, file: int) -> str:
        return self._text(int(self.blob_of[file]))

    def definitions(self, file: int) -> list[Row]:
        return [one._asdict() for one in self.outline(int(self.blob_of[file]))]

    def _read_outline(self, blob: int) -> tuple[Definition, ...]:
        columns = self.column("blobs", "definitions")[blob].values.flatten()
        return tuple(map(Definition, *(column.to_pylist() for column in columns)))

    def functions(self, file: int) -> list[tuple[str, int, int]]:
        """A file's outermost functions: each one's qualified name, and its first and last line."""
        blob = self.blob_of[file]
        start, end = np.searchsorted(
            to_numpy(self.column("functions", "blob")), np.array([blob, blob + 1], np.int32)
        ).tolist()
        columns = (self.column("functions", name)[start:end] for name in ("name", "start_line", "end_line"))
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def follows(self, commit: str, others: Sequence[str]) -> bool:
        """Whether `commit` is or descends from each of `others` that the repository has."""
        known = [*self._repository.describe(others), f"^{commit}"]
        return not self._repository.run("rev-list", "--max-count=1", "--stdin", lines=known)

    @cached_property
    def _snapshot_rows(self) -> dict[str, int]:
        return {commit: row for row, commit in enumerate(self.column("snapshots", "commit").to_pylist())}

    def _read_text(self, blob: int) -> str:
        oid = self.column("blobs", "blob")[blob].as_py()
        content = self._repository.read(oid)
        if content is None:
            raise LookupError(f"blob {oid} has gone from {self._repository.location} since it was indexed")
        return decode(content)


class InMemoryIndex(Index):
    """An index of tables in memory, with no repository behind it."""

    def __init__(self, tables: Mapping[str, pa.Table]) -> None:
        self._tables, self._columns = tables, {}

    def read_column(self, table: str, name: str) -> pa.Array:
        column = self._tables[table][name]
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
