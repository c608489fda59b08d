"""Snapshot statistics: path labels, the file graph and the history, computed once for all queries."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from goldtrace.arms.fields import Field
from goldtrace.index.arrays import FieldName, Floats, Ints
from goldtrace.index.languages import language_of, split_name
from goldtrace.index.roles import ROLES, Role, role_of
from goldtrace.index.syntax.records import Definition
from goldtrace.learning.scoring import Edges, Scorer, gather

FOLDER_STEMS = frozenset({"__init__", "index", "mod", "lib"})


FIELDS: tuple[FieldName, ...] = (
    "text_stems",
    "path_stems",
    "name_stems",
    "symbols_stems",
    "chunks_stems",
    "definitions_stems",
    "functions_stems",
    "headings_stems",
    "defines",
)


class Labels:
    """One label for each file, such as its folder."""

    def __init__(self, numbers: Mapping[str, int], of: Ints) -> None:
        self.numbers, self.of = numbers, of

    def among(self, *labels: str) -> np.ndarray:
        chosen = np.zeros(len(self.numbers), bool)
        chosen[[self.numbers[label] for label in labels if label in self.numbers]] = True
        return chosen[self.of]

    def files(self, label: str) -> Ints:
        return np.flatnonzero(self.of == self.numbers[label]) if label in self.numbers else self.of[:0]

    def total(self, values: Floats) -> Floats:
        """By file, the sum over all files with its label."""
        return np.bincount(self.of, values)[self.of].astype(float, copy=False)

    def best(self, values: Floats) -> Floats:
        best = np.zeros(len(self.numbers))
        np.maximum.at(best, self.of, values)
        return best[self.of]

    @cached_property
    def sizes(self) -> Floats:
        return self.total(np.ones(len(self.of)))


class Layout(NamedTuple):
    """The labels that files get from their paths."""

    folders: Labels
    names: Labels
    stems: Labels
    extensions: Labels
    modules: Labels
    """The last two parts of the name that code would import it by, with a slash between."""
    roles: Labels
    languages: Labels


def layout_of(paths: Sequence[str]) -> Layout:
    places = [_place(path) for path in paths]
    return Layout(*(_labelled([place[column] for place in places]) for column in range(len(Layout._fields))))


def _labelled(labels: list[str]) -> Labels:
    numbers = {label: at for at, label in enumerate(sorted(set(labels)))}
    return Labels(numbers, np.array([numbers[label] for label in labels], np.intp))


@lru_cache(maxsize=200_000)
def _place(path: str) -> tuple[str, ...]:
    folder, stem, extension = split_name(path)
    module = [*folder.split("/"), *([] if stem in FOLDER_STEMS else [stem])]
    name = path.rpartition("/")[2]
    return folder, name, stem, extension, "/".join(module[-2:]), role_of(path), language_of(path)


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

    @property
    def function_files(self) -> Ints: ...

    @property
    def function_lines(self) -> Ints: ...

    @property
    def recast(self) -> Mapping[str, Role]: ...

    def function_names(self, functions: Ints) -> list[str]: ...

    def place(self, path: str) -> int | None: ...

    def text(self, path: str) -> str: ...

    def definitions(self, path: str) -> list[Definition]: ...

    def field(self, name: FieldName) -> Field: ...


class Graph(NamedTuple):
    """The file graph: edges and degrees for each relation, such as `imports`."""

    edges: dict[str, Edges]
    degrees: dict[str, Floats]


class Changes:
    """A snapshot's history, indexed by change and by file. `files` and `added` are by change."""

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


def line_keys(files: Ints, lines: Ints) -> Ints:
    """Numbers that sort as (file, line) does."""
    return (files.astype(np.int64) << 32) + lines


def _recast(roles: Labels, snapshot: Tree) -> Labels:
    numbers = {str(role): number for number, role in enumerate(ROLES)}
    of = np.array([numbers[role] for role in roles.numbers], np.intp)[roles.of]
    for path, role in snapshot.recast.items():
        of[snapshot.place(path)] = numbers[role]
    return Labels(numbers, of)


class SnapshotStatistics:
    def __init__(self, snapshot: Tree, layout: Layout, graph: Graph, changes: Changes | None) -> None:
        self.snapshot, self.size = snapshot, len(snapshot.paths)
        self.folders, self.names, self.stems, self.extensions, self.modules, self.roles, self.languages = (
            layout
        )
        self.roles = _recast(self.roles, snapshot)
        self.depths = np.array([path.count("/") for path in snapshot.paths], float)
        self.stands_for_folder = self.stems.among(*FOLDER_STEMS)
        self.is_source, self.is_test = self.roles.among("source"), self.roles.among("test")
        self.text, self.path, self.name, self.symbols, self.chunks, self.definitions = (
            Scorer(snapshot.field(name)) for name in FIELDS[:6]
        )
        self.functions, self.headings = (Scorer(snapshot.field(name)) for name in FIELDS[6:8])
        self.function_starts = np.searchsorted(snapshot.function_files, np.arange(self.size + 1))
        self.chunk_keys = line_keys(snapshot.chunk_files, snapshot.chunk_lines[:, 0])
        self.chunk_starts = np.searchsorted(snapshot.chunk_files, np.arange(self.size + 1))
        self.edges, self.degrees = graph
        self.changes = changes

    def role(self, path: str) -> Role:
        return self.snapshot.recast.get(path) or role_of(path)
