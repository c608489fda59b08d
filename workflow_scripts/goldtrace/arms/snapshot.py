"""A repository at one commit: all that an arm may see."""

from bisect import bisect_left
from functools import cached_property
from itertools import repeat
from typing import Literal

import numpy as np
from scipy import sparse

from goldtrace.arms.edges import link_edges, reference_edges
from goldtrace.arms.fields import Field
from goldtrace.arms.protocol import Hit
from goldtrace.arms.top_k import DECIMALS, rounded_leaders
from goldtrace.index.matrices import FieldName, Floats, Ints, Matrices
from goldtrace.index.mentions import names
from goldtrace.index.roles import Role, role_of
from goldtrace.index.syntax.records import Chunk, Definition
from goldtrace.io.arrow import take, to_numpy


class Snapshot:
    """The text files of one commit, with their index.

    Files are numbered by their place in `paths`; every array and matrix here follows that order.
    """

    def __init__(self, matrices: Matrices, commit: str) -> None:
        self.commit = commit
        self._matrices, self._index = matrices, matrices.index
        self._rows = self._index.files(commit)
        self._fields: dict[str, Field] = {}
        self._path_array = self._index.paths[self._rows]
        self.paths: tuple[str, ...] = tuple(self._path_array.tolist())
        """Every text file, sorted."""

    def __len__(self) -> int:
        return len(self.paths)

    def place(self, path: str) -> int | None:
        """The file's number, or None if the snapshot has no such text file."""
        at = bisect_left(self.paths, path)
        return at if at < len(self.paths) and self.paths[at] == path else None

    def text(self, path: str) -> str:
        return self._index.text(self._row(path))

    def role(self, path: str) -> Role:
        return self.recast.get(path) or role_of(path)

    @cached_property
    def recast(self) -> dict[str, Role]:
        """The files whose role is not the one that their path suggests."""
        return self._index.recast(self.commit)

    def versions(self) -> dict[str, int]:
        """A content id for each path, which is the same in two snapshots only if the content is."""
        return dict(zip(self.paths, self._index.blob_of[self._rows].tolist(), strict=True))

    def definitions(self, path: str) -> list[Definition]:
        return list(self._index.outline(self._blob(path)))

    def imports(self, path: str) -> list[str]:
        return list(self._index.column("blobs", "imports")[self._blob(path)].as_py())

    def references(self, path: str) -> list[str]:
        numbers = self._index.column("blobs", "references")[self._blob(path)].values
        return list(self._index.column("words", "word").take(numbers).to_pylist())

    def chunks(self, path: str) -> list[Chunk]:
        start, end = self._matrices.chunk_starts[self._blob(path) :][:2]
        columns = (self._index.column("chunks", name)[start:end].to_pylist() for name in Chunk._fields)
        return list(map(Chunk, *columns))

    def field(self, name: FieldName) -> Field:
        if name not in self._fields:
            rows: Ints = self._rows
            if name.startswith("chunks"):
                rows = self._chunk_rows
            elif name == "definitions_stems":
                rows = self._definition_rows
            elif name in ("functions_stems", "headings_stems"):
                rows = self._function_rows
            self._fields[name] = Field(self._matrices.field(name), rows)
        return self._fields[name]

    @cached_property
    def chunk_files(self) -> Ints:
        """The file of each document of the `chunks` field. A file's chunks are adjacent and in order."""
        return self._places[self._matrices.file_chunks[0][self._chunk_rows]]

    @cached_property
    def chunk_lines(self) -> Ints:
        """The first and last line of each document of the `chunks` field, as two columns."""
        return self._lines("chunks", self._matrices.file_chunks[1][self._chunk_rows])

    @cached_property
    def function_files(self) -> Ints:
        """The file of each document of the fields of functions. A file's are adjacent and in order."""
        return self._places[self._matrices.file_functions[0][self._function_rows]]

    @cached_property
    def function_lines(self) -> Ints:
        return self._lines("functions", self._matrices.file_functions[1][self._function_rows])

    def function_names(self, functions: Ints) -> list[str]:
        """The qualified names of these documents."""
        rows = self._matrices.file_functions[1][self._function_rows[functions]]
        return list(take(self._index.column("functions", "name"), rows).to_pylist())

    @cached_property
    def definition_files(self) -> Ints:
        """The file of each document of the `definitions_stems` field, which has one for each name defined."""
        return self._places[self._matrices.definers[self._definition_rows]]

    def edges(self, relation: Literal["imports", "references", "tests"]) -> sparse.csr_array:
        """Weights from each file (row) to the files that it imports, refers to or is a test of."""
        if relation == "references":
            return reference_edges(self._matrices, self._rows)
        return link_edges(self._matrices, self._places, relation)

    def named_by(self, mention: str) -> list[int]:
        """The files that a path found in free text could mean."""
        rows = self._matrices.files_by_name.get(mention.rpartition("/")[2], [])
        found = [int(at) for at in self._places[rows] if at >= 0 and names(mention, self.paths[at])]
        # `pkg/mod.rs` ends with `mod.rs`, but does not mean the one at the root if the longer one exists.
        best = max((min(len(self.paths[at]), len(mention)) for at in found), default=0)
        return [at for at in found if min(len(self.paths[at]), len(mention)) == best]

    def top(self, scores: Floats, limit: int, floor: float = 0.0) -> list[Hit]:
        """The best `limit` files that score above `floor`, ties going by path."""
        best, rounded = rounded_leaders(scores, limit, floor, DECIMALS)
        fields = zip(self._path_array[best].tolist(), rounded.tolist(), repeat(()))
        # Hit's own constructor is Python, and would take longer than a short query's search.
        return list(map(tuple.__new__, repeat(Hit), fields))

    @cached_property
    def _places(self) -> Ints:
        places = np.full(len(self._index.paths), -1, np.int32)
        places[self._rows] = np.arange(len(self._rows))
        return places

    @cached_property
    def _chunk_rows(self) -> Ints:
        return np.flatnonzero(self._places[self._matrices.file_chunks[0]] >= 0)

    @cached_property
    def _definition_rows(self) -> Ints:
        return np.flatnonzero(self._places[self._matrices.definers] >= 0)

    @cached_property
    def _function_rows(self) -> Ints:
        return np.flatnonzero(self._places[self._matrices.file_functions[0]] >= 0)

    def _lines(self, table: str, rows: Ints) -> Ints:
        ends = (to_numpy(self._index.column(table, name)) for name in ("start_line", "end_line"))
        return np.column_stack([lines[rows] for lines in ends])

    def _row(self, path: str) -> int:
        place = self.place(path)
        if place is None:
            raise KeyError(f"{path} is not a text file of this snapshot")
        return int(self._rows[place])

    def _blob(self, path: str) -> int:
        return int(self._index.blob_of[self._row(path)])
