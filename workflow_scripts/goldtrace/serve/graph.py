"""The edges between a folder's files, from the links of all its segments, and the roles that they show."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np
from scipy import sparse

from goldtrace.arms.edges import link_edges, reference_edges
from goldtrace.index.aliases import Aliases
from goldtrace.index.arrays import Ints, Links
from goldtrace.index.evidence import Importer, SnapshotRoles, shipped_folders, unnamed_tests
from goldtrace.index.links import ALIAS_MARK
from goldtrace.index.roles import Role, role_of
from goldtrace.learning.statistics_builder import graph_of
from goldtrace.serve.arrays import Arrays, Strings, inner, nested


def graph_arrays(
    segments: Sequence[Arrays], segment: Ints, row: Ints, paths: list[str], read: Callable[[str], str]
) -> Arrays:
    """The file graph, as arrays to store. `segment` and `row` say where each file is indexed."""
    joined = _Joined(segments)
    rows = joined.starts[segment] + row
    places = np.full(joined.starts[-1], -1, np.int32)
    places[rows] = np.arange(len(rows))
    by_row = dict(zip(rows.tolist(), paths, strict=True))
    aliases = Aliases({path for path in paths if path.endswith(".json")}, read)
    if aliases.signature:
        joined.expand(aliases, by_row)
    imports, tests = (link_edges(joined, places, relation) for relation in ("imports", "tests"))
    graph = graph_of(imports, reference_edges(joined, rows), tests)
    arrays = nested("degrees", graph.degrees)
    for name, edges in graph.edges.items():
        arrays |= nested(name, edges._asdict())
    importers = (
        (by_row[start + row], own)
        for part, start in zip(segments, joined.starts.tolist(), strict=False)
        for row, own in part["imports_of_tests"]
        if start + row in by_row
    )
    return arrays | {"recast": _recast(paths, read, importers)}


def _recast(paths: list[str], read: Callable[[str], str], importers: Iterable[Importer]) -> dict[str, Role]:
    present, shipped = set(paths), shipped_folders(unnamed_tests(paths), importers)
    roles = SnapshotRoles(lambda path: read(path) if path in present else "", {}, shipped.__contains__)
    return {path: role for path in paths if (role := roles.of(path)) != role_of(path)}


class _Joined:
    """The segments' rows one after another, outdated ones too, as if they were one index."""

    def __init__(self, segments: Sequence[Arrays]) -> None:
        self._segments = segments
        self.starts = np.cumsum([0, *(len(arrays["defines/indptr"]) - 1 for arrays in segments)])
        self._key_texts = [Strings(inner(arrays, "keys")) for arrays in segments]
        self._keys, _ = _renumbered(self._key_texts)
        self._expanded: Links | None = None
        self._words, self._width = _renumbered([Strings(inner(arrays, "words")) for arrays in segments])
        self.defines, self.references = self._by_word("defines"), self._by_word("references")

    def expand(self, aliases: Aliases, paths: dict[int, str]) -> None:
        """Put the keys that aliases give in place of those that stand for them. `paths` are by row."""
        tables = list(zip(self._key_texts, self._keys, strict=True))
        statements = {
            int(numbers[at]): texts.text_at(at).removeprefix(ALIAS_MARK)
            for texts, numbers in tables
            for at in range(texts.locate(ALIAS_MARK)[0], texts.locate(chr(ord(ALIAS_MARK) + 1))[0])
        }

        @cache
        def numbers_of(key: str) -> list[int]:
            found = ((numbers, *texts.locate(key)) for texts, numbers in tables)
            return [int(numbers[at]) for numbers, at, is_there in found if is_there][:1]

        links = self.links("imports")
        added = [
            (at, number)
            for at in np.flatnonzero(np.isin(links.key, list(statements))).tolist()
            if (path := paths.get(int(links.file[at])))
            for key in aliases.keys(path, statements[int(links.key[at])])
            for number in numbers_of(key)
        ]
        places, keys = np.array(added, np.int32).reshape(-1, 2).T
        columns = zip(links, (links.file[places], links.statement[places], keys), strict=True)
        self._expanded = Links(*(np.insert(column, places, values) for column, values in columns))

    def links(self, relation: str) -> Links:
        if relation == "imports" and self._expanded:
            return self._expanded
        parts = []
        for arrays, start, keys in zip(self._segments, self.starts.tolist(), self._keys, strict=False):
            own = Links(**inner(arrays, relation))
            parts.append((own.file + start, own.statement, keys[own.key]))
        return Links(*map(np.concatenate, zip(*parts, strict=True)))

    def _by_word(self, name: str) -> sparse.csr_array:
        columns = np.concatenate(
            [
                words[arrays[f"{name}/indices"]]
                for arrays, words in zip(self._segments, self._words, strict=True)
            ]
        )
        sizes = np.concatenate([[0], *(np.diff(arrays[f"{name}/indptr"]) for arrays in self._segments)])
        entries = (np.ones(len(columns), np.float32), columns, np.cumsum(sizes, dtype=np.int32))
        return sparse.csr_array(entries, shape=(self.starts[-1], self._width))


def _renumbered(tables: Sequence[Strings]) -> tuple[list[Ints], int]:
    """Each table's places in the sorted union, and its size. The first, the largest, is only bisected.

    In sorted order sums run as they do in the pipeline's index, which keeps scores the same to the last bit.
    """
    first, others = tables[0], [list(table) for table in tables[1:]]
    found = {text: first.locate(text) for text in {text for texts in others for text in texts}}
    extra = sorted(text for text, (_, is_there) in found.items() if not is_there)
    gaps = np.array([found[text][0] for text in extra], np.intp)
    own = np.arange(len(first))
    own = (own + np.cumsum(np.bincount(gaps, minlength=len(first) + 1))[:-1]).astype(np.int32)
    number = {text: own[place] for text, (place, is_there) in found.items() if is_there}
    number |= zip(extra, (gaps + np.arange(len(extra))).tolist(), strict=True)
    later = [np.array([number[text] for text in texts], np.int32) for texts in others]
    return [own, *later], len(first) + len(extra)
