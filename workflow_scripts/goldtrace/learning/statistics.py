"""What is worked out once for a snapshot, and serves every query on it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from goldtrace.arms.fields import Field
from goldtrace.index.arrays import FieldName, Floats, Ints
from goldtrace.index.syntax.records import Definition
from goldtrace.learning.labels import FOLDER_STEMS, Layout
from goldtrace.learning.scoring import Edges, Scorer, gather

FIELDS: tuple[FieldName, ...] = (
    "text_stems",
    "path_stems",
    "name_stems",
    "symbols_stems",
    "chunks_stems",
    "definitions_stems",
    "defines",
)


class Tree(Protocol):
    """The part of a `Snapshot` that a query reads. `goldtrace search` makes one from a folder."""

    @property
    def paths(self) -> Sequence[str]: ...

    @property
    def chunk_files(self) -> Ints: ...

    @property
    def chunk_lines(self) -> Ints: ...

    @property
    def definition_files(self) -> Ints: ...

    def place(self, path: str) -> int | None: ...

    def text(self, path: str) -> str: ...

    def definitions(self, path: str) -> list[Definition]: ...

    def field(self, name: FieldName) -> Field: ...


class Graph(NamedTuple):
    """Both are by relation."""

    edges: dict[str, Edges]
    degrees: dict[str, Floats]


class Changes:
    """A snapshot's past, arranged for lookups in both directions. `files` and `added` are by change."""

    def __init__(self, messages: Field, days: Floats, files: Edges, by_file: Edges, added: Edges) -> None:
        self.messages, self.days = Scorer(messages), days
        self.files, self.by_file = files, by_file
        self.shares: Floats = 1 / np.sqrt(np.maximum(np.diff(files.indptr), 1))
        """What a change says of each of its files: the more it has, the less."""
        order = np.arange(len(days))
        self.freshness: Floats = 0.5 ** (order / 300)
        self.counts = gather(by_file, self.shares)
        self.rates = {
            "last_10": gather(by_file, self.shares * 0.5 ** (order / 10)),
            "last_100": gather(by_file, self.shares * 0.5 ** (order / 100)),
            "last_1000": gather(by_file, self.shares * 0.5 ** (order / 1000)),
            "last_week": gather(by_file, self.shares * 0.5 ** (days / 7)),
        }
        self.idle_days, self.age_days = self._since(files), self._since(added)

    def _since(self, matrix: Edges) -> Floats:
        days = np.full(matrix.width, 10_000.0)
        np.minimum.at(days, matrix.indices, np.repeat(self.days, np.diff(matrix.indptr)))
        return days


class SnapshotStatistics:
    def __init__(self, snapshot: Tree, layout: Layout, graph: Graph, changes: Changes | None) -> None:
        self.snapshot, self.size = snapshot, len(snapshot.paths)
        self.folders, self.names, self.stems, self.extensions, self.modules, self.roles, self.languages = (
            layout
        )
        self.depths = np.array([path.count("/") for path in snapshot.paths], float)
        self.stands_for_folder = self.stems.among(*FOLDER_STEMS)
        self.is_source, self.is_test = self.roles.among("source"), self.roles.among("test")
        self.text, self.path, self.name, self.symbols, self.chunks, self.definitions = (
            Scorer(snapshot.field(name)) for name in FIELDS[:-1]
        )
        self.chunk_starts = np.searchsorted(snapshot.chunk_files, np.arange(self.size + 1))
        self.edges, self.degrees = graph
        self.changes = changes
