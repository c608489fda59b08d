"""The index as sparse matrices over all files of all snapshots, each built when first asked for."""

from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from goldtrace.index.arrays import Counts, FieldName, Floats, Ints, Links
from goldtrace.index.reader import Index
from goldtrace.index.stems import stems
from goldtrace.io.arrow import to_numpy

__all__ = ["Counts", "FieldName", "Floats", "Ints", "Links", "Matrices", "counted", "from_lists"]

_EXACT_FIELDS = ("words", "defines")


class Matrices:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._fields: dict[str, Counts] = {}
        self._links: dict[str, Links] = {}

    def field(self, name: FieldName) -> Counts:
        if name not in self._fields:
            self._fields[name] = self.count(name)
        return self._fields[name]

    def count(self, name: FieldName) -> Counts:
        """Build a field's counts without caching them."""
        plain = name.removesuffix("_stems")
        if name in _EXACT_FIELDS:
            return counted(self._word_counts(plain), self._word_columns)
        by_word = self._word_counts(plain)
        if name == plain:
            return counted(by_word @ self._splits, self._term_columns)
        splits, columns = self.word_stems
        # A word's joins make it easier to find, and no longer.
        lengths = by_word @ np.asarray(self._splits.sum(axis=1), float)
        return counted(by_word @ splits, columns)._replace(lengths=lengths)

    def links(self, relation: str) -> Links:
        if relation not in self._links:
            coded = self.index.column("links", "relation").dictionary_encode()
            rows = np.array([name == relation for name in coded.dictionary.to_pylist()], bool)[
                to_numpy(coded.indices)
            ]
            self._links[relation] = Links(
                *(to_numpy(self.index.column("links", n))[rows] for n in Links._fields)
            )
        return self._links[relation]

    @cached_property
    def defines(self) -> sparse.csr_array:
        """Files by the words that they define."""
        return self._by_word(self.index.column("blobs", "defines"))[self.index.blob_of]

    @cached_property
    def references(self) -> sparse.csr_array:
        """Files by the words that they refer to."""
        return self._by_word(self.index.column("blobs", "references"))[self.index.blob_of]

    @cached_property
    def chunk_starts(self) -> Ints:
        return self._starts("chunks")

    @cached_property
    def file_chunks(self) -> tuple[Ints, Ints]:
        """The file and the row of the chunks table, for each row of the `chunks` field."""
        return self._by_file("chunks")

    @cached_property
    def file_functions(self) -> tuple[Ints, Ints]:
        """The file and the row of the functions table, for each row of the fields of functions."""
        return self._by_file("functions")

    @cached_property
    def definers(self) -> Ints:
        """The file of each row of the `definitions_stems` field."""
        return np.repeat(np.arange(self.defines.shape[0], dtype=np.int32), np.diff(self.defines.indptr))

    @cached_property
    def files_by_name(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for file, path in enumerate(self.index.paths):
            found.setdefault(path.rpartition("/")[2], []).append(file)
        return found

    @cached_property
    def word_stems(self) -> tuple[sparse.csr_array, dict[str, int]]:
        """Words by the stems of their terms and joins, and each stem's column."""
        found = stems(self.index.column("terms", "term").to_pylist())
        columns = {stem: place for place, stem in enumerate(sorted(set(found)))}
        splits = self._splits + from_lists(self.index.column("words", "joins"), len(found))
        moved = np.array([columns[stem] for stem in found], np.int32)[splits.indices]
        matrix = sparse.csr_array(
            (splits.data, moved, splits.indptr), shape=(splits.shape[0], len(columns)), copy=True
        )
        matrix.sum_duplicates()
        return matrix, columns

    def _word_counts(self, name: str) -> sparse.csr_array:
        if name in ("path", "name"):
            return self._by_word(self.index.column("files", f"{name}_words"))
        if name in ("symbols", "defines"):
            return self.defines
        if name == "definitions":
            names = self.defines.indices
            entries = (np.ones(len(names), np.float32), names, np.arange(len(names) + 1, dtype=np.int32))
            return sparse.csr_array(entries, shape=(len(names), self.defines.shape[1]))
        table = "functions" if name in ("functions", "headings") else "chunks"
        bags = to_numpy(self.index.column(table, "heading" if name == "headings" else "bag"))
        if name in (table, "headings"):
            return self._bags[bags[(self.file_chunks if name == "chunks" else self.file_functions)[1]]]
        rows = self._blob_rows(table)
        by_blob = sparse.csr_array((rows.data, bags, rows.indptr), shape=(rows.shape[0], self._bags.shape[0]))
        return (by_blob @ self._bags)[self.index.blob_of]

    @cached_property
    def _bags(self) -> sparse.csr_array:
        counts = to_numpy(self.index.read_column("bags", "counts").flatten()).astype(np.float32)
        return self._by_word(self.index.read_column("bags", "words"), counts)

    def _starts(self, table: str) -> Ints:
        """Each blob's first row in a table, and last the number of rows."""
        blobs = np.arange(len(self.index.column("blobs", "blob")) + 1)
        return np.searchsorted(to_numpy(self.index.column(table, "blob")), blobs).astype(np.int32)

    def _blob_rows(self, table: str) -> sparse.csr_array:
        starts = self._starts(table)
        count = int(starts[-1])
        entries = (np.ones(count, np.float32), np.arange(count, dtype=np.int32), starts)
        return sparse.csr_array(entries, shape=(len(starts) - 1, count))

    def _by_file(self, table: str) -> tuple[Ints, Ints]:
        pairs = self._blob_rows(table)[self.index.blob_of]
        return np.repeat(np.arange(pairs.shape[0]), np.diff(pairs.indptr)), pairs.indices

    @cached_property
    def _splits(self) -> sparse.csr_array:
        return from_lists(self.index.column("words", "terms"), len(self._term_columns))

    @cached_property
    def _word_columns(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.index.column("words", "word").to_pylist())}

    @cached_property
    def _term_columns(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.index.column("terms", "term").to_pylist())}

    def _by_word(self, lists: pa.ListArray, counts: NDArray[np.float32] | None = None) -> sparse.csr_array:
        return from_lists(lists, len(self.index.column("words", "word")), counts)


def counted(counts: sparse.csr_array, columns: dict[str, int]) -> Counts:
    matrix, size = sparse.csc_array(counts), counts.shape[0]
    return Counts(
        matrix,
        columns,
        np.bincount(matrix.indices, matrix.data, size).astype(float),
        np.sqrt(np.bincount(matrix.indices, (1 + np.log(matrix.data, dtype=float)) ** 2, size)),
    )


def from_lists(
    lists: pa.ListArray, width: int, counts: NDArray[np.float32] | None = None
) -> sparse.csr_array:
    columns = to_numpy(lists.flatten())
    offsets = to_numpy(lists.offsets) if len(lists) else np.zeros(1, np.int32)
    values = np.ones(len(columns), np.float32) if counts is None else counts
    matrix = sparse.csr_array((values, columns.copy(), offsets - offsets[0]), shape=(len(lists), width))
    if counts is None:
        matrix.sum_duplicates()
    return matrix
