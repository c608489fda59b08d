"""A folder's segments, read as one snapshot."""

import json
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from goldtrace.arms.fields import Field, Postings
from goldtrace.arms.top_k import runs
from goldtrace.index.arrays import Counts, FieldName, Ints
from goldtrace.index.roles import Role
from goldtrace.index.syntax.records import Definition
from goldtrace.io.text import decode
from goldtrace.learning.statistics import FIELDS
from goldtrace.serve.arrays import Arrays, Columns, Strings, inner
from goldtrace.serve.scanning import read_file


class _Documents(NamedTuple):
    files: Ints
    """The file of each document."""
    parts: list[tuple[Ints, Ints]]
    """By segment: its live rows, and their places among all documents."""


def stored_field(arrays: Arrays, rows: Ints) -> Field:
    columns = Strings(inner(arrays, "columns"))
    matrix = Columns(
        arrays["indptr"], arrays["indices"], arrays["data"], (len(arrays["lengths"]), len(columns))
    )
    return Field(Counts(matrix, columns, arrays["lengths"], arrays["norms"]), rows)


class _JoinedField(Field):
    def __init__(self, segments: Sequence[Arrays], documents: _Documents) -> None:
        self._size = len(documents.files)
        self._parts = [
            (stored_field(arrays, rows), places)
            for arrays, (rows, places) in zip(segments, documents.parts, strict=True)
        ]
        self.lengths = np.zeros(self._size)
        for field, places in self._parts:
            self.lengths[places] = field.lengths

    def __len__(self) -> int:
        return self._size

    def postings(self, terms: Sequence[str]) -> Postings:
        found = [(field.postings(terms), places) for field, places in self._parts]
        if len(found) == 1:  # its live rows are then all the documents, in order
            return found[0][0]
        term, document, repeats = map(
            np.concatenate,
            zip(*((own.term, places[own.document], own.repeats) for own, places in found), strict=True),
        )
        order = np.argsort(term, kind="stable")
        frequency = np.sum([own.frequency for own, _ in found], axis=0)
        return Postings(term[order], document[order], repeats[order], frequency)


class FolderTree:
    """A folder as a snapshot. `paths`, `names`, `segment` and `row` are by text file, in path order."""

    def __init__(
        self,
        root: Path,
        paths: list[str],
        names: list[bytes],
        segments: list[Arrays],
        segment: Ints,
        row: Ints,
    ) -> None:
        self.paths, self._root, self._names = paths, root, names
        self._segments, self._segment, self._row = segments, segment, row
        files = self._documents([np.arange(len(arrays["chunk_starts"])) for arrays in segments])
        chunks, definitions, functions = (
            self._documents([arrays[f"{unit}_starts"] for arrays in segments])
            for unit in ("chunk", "definition", "function")
        )
        self.chunk_files, self.chunk_lines = chunks.files, self._lines("chunk_lines", chunks)
        self.function_files, self.function_lines = functions.files, self._lines("function_lines", functions)
        self.definition_files = definitions.files
        self.recast: dict[str, Role] = {}
        """Set with the graph, since imports are among the evidence."""
        self._function_names = [Strings(inner(arrays, "function_names")) for arrays in segments]
        self._function_rows = np.empty(len(functions.files), np.intp)
        for rows, places in functions.parts:
            self._function_rows[places] = rows
        documents = {"chunks_stems": chunks, "definitions_stems": definitions}
        documents |= {"functions_stems": functions, "headings_stems": functions}
        self._fields = {
            name: _JoinedField([inner(arrays, name) for arrays in segments], documents.get(name, files))
            for name in FIELDS
        }

    def place(self, path: str) -> int | None:
        at = bisect_left(self.paths, path)
        return at if at < len(self.paths) and self.paths[at] == path else None

    def text(self, path: str) -> str:
        return decode(read_file(self._root, self._names[bisect_left(self.paths, path)]).content or b"")

    def definitions(self, path: str) -> list[Definition]:
        at = bisect_left(self.paths, path)
        arrays = self._segments[self._segment[at]]
        start, end = arrays["outlines/starts"][self._row[at] :][:2]
        return [
            Definition(*row) for row in json.loads(zlib.decompress(arrays["outlines/content"][start:end]))
        ]

    def function_names(self, functions: Ints) -> list[str]:
        places = (
            self._segment[self.function_files[functions]].tolist(),
            self._function_rows[functions].tolist(),
        )
        return [self._function_names[segment].text_at(row) for segment, row in zip(*places, strict=True)]

    def field(self, name: FieldName) -> Field:
        return self._fields[name]

    def _lines(self, name: str, documents: _Documents) -> Ints:
        lines = np.empty((len(documents.files), 2), np.int32)
        for arrays, (rows, places) in zip(self._segments, documents.parts, strict=True):
            lines[places] = arrays[name][rows]
        return lines

    def _documents(self, starts: Sequence[Ints]) -> _Documents:
        """Number the documents of all segments. In each, row `r` has `starts[r]` up to `starts[r + 1]`."""
        members = [np.flatnonzero(self._segment == number) for number in range(len(starts))]
        own, sizes = np.zeros((2, len(self.paths)), np.intp)
        for files, bounds in zip(members, starts, strict=True):
            own[files], sizes[files] = bounds[self._row[files]], np.diff(bounds)[self._row[files]]
        joined = np.cumsum(sizes) - sizes
        parts = [(runs(own[files], sizes[files]), runs(joined[files], sizes[files])) for files in members]
        return _Documents(np.repeat(np.arange(len(sizes)), sizes), parts)
