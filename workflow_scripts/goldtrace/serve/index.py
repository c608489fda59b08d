"""A folder's index: brought up to date, and read as the survey that the learned ranker takes.

The code that builds anything is imported where it is needed: SciPy, Arrow and the parsers take longer to
import than a search of an unchanged folder takes to run.
"""

import os
from collections.abc import Callable, Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from goldtrace.index.arrays import Ints
from goldtrace.learning.labels import Labels, Layout, layout_of
from goldtrace.learning.scoring import Edges
from goldtrace.learning.statistics import Changes, Graph, SnapshotStatistics
from goldtrace.serve.arrays import Damaged, Pack, Strings, inner, nested, pack_strings
from goldtrace.serve.cache import IndexCache, cache_folder, digest
from goldtrace.serve.folder import Folder, Head
from goldtrace.serve.manifest import NOWHERE, IndexManifest, blank, carried_over, unpacked
from goldtrace.serve.scanning import Scan, scan
from goldtrace.serve.tree import FolderTree, stored_field

_LEDGER = "ledger"
_SEGMENT_PARTS = ("terms", "links", "parsed")


class _PackNames(NamedTuple):
    """Each pack but a segment's is named after all that it is made from."""

    segments: list[str]
    layout: str
    graph: str
    log: str
    past: str

    @property
    def files(self) -> list[str]:
        parts = (f"{name}.{part}" for name in self.segments for part in _SEGMENT_PARTS)
        return [_LEDGER, self.layout, self.graph, self.log, self.past, *parts]


class FolderIndex:
    """`announce` is told how many files are about to be indexed."""

    def __init__(self, folder: Folder, ignore: bool, announce: Callable[[int], None]) -> None:
        self._folder, self._cache, self._announce = folder, cache_folder(), announce
        self._shelf = IndexCache(self._cache / digest(os.fsencode(folder.root), bytes([ignore])))
        self._last: tuple[_PackNames, SnapshotStatistics] | None = None
        self.withheld = 0
        """How many secret files the last survey left out."""

    def survey(self, names: Iterable[bytes]) -> SnapshotStatistics | None:
        """Of these files of the folder, as they are now. None if none is text."""
        root = self._folder.root
        with self._shelf.locked():
            if self._cache.is_relative_to(root):
                own = os.fsencode(self._cache.relative_to(root)) + b"/"
                names = [name for name in names if not name.startswith(own)]
            now, head = scan(root, names), self._folder.head()
            if self._shelf.drop_altered():
                self._last = None
            try:
                return self._survey(unpacked(self._shelf.read(_LEDGER)), now, head)
            except Damaged:
                self._last = None
                return self._survey(blank([]), now, head)

    def _survey(self, old: IndexManifest, now: Scan, head: Head | None) -> SnapshotStatistics | None:
        ledger = self._caught_up(old, now)
        self.withheld = int(ledger.secret.sum())
        is_text = ledger.segment != NOWHERE
        kept = is_text.tolist()
        paths, names = list(compress(now.paths, kept)), list(compress(now.names, kept))
        packs = _pack_names(ledger, paths, head)
        if not paths:
            self._last = None
        elif self._last is None or self._last[0] != packs:
            terms = [self._shelf.held(f"{name}.terms") for name in packs.segments]
            segment, row = ledger.segment[is_text], ledger.row[is_text]
            survey = SnapshotStatistics(
                FolderTree(self._folder.root, paths, names, terms, segment, row),
                _layout(self._shelf.held(packs.layout, lambda: _layout_pack(paths))),
                self._graph(packs, segment, row),
                self._changes(packs, head, paths) if head else None,
            )
            self._last = packs, survey
        self._shelf.keep_only(packs.files)
        return self._last[1] if self._last else None

    def _caught_up(self, old: IndexManifest, now: Scan) -> IndexManifest:
        ledger = carried_over(old, now, self._folder.root)
        if count := int(ledger.unindexed.sum()):
            from goldtrace.serve.updating import release_memory, updated

            self._announce(count)
            self._last = None
            ledger = updated(ledger, now, self._folder.root, self._shelf)
            release_memory()
        if not ledger.equals(old):
            self._shelf.write(_LEDGER, ledger.packed())
        return ledger

    def _graph(self, packs: _PackNames, segment: Ints, row: Ints) -> Graph:
        def make() -> Pack:
            from goldtrace.serve.graph import graph_pack

            return graph_pack([self._shelf.read(f"{name}.links") for name in packs.segments], segment, row)

        pack = self._shelf.held(packs.graph, make)
        degrees: dict[str, np.ndarray] = inner(pack, "degrees")
        return Graph({name: Edges(**inner(pack, name)) for name in degrees}, degrees)

    def _changes(self, packs: _PackNames, head: Head, paths: list[str]) -> Changes | None:
        def make() -> Pack:
            from goldtrace.serve.history import past_pack

            return past_pack(self._folder.root, head.commit, paths, self._shelf, packs.log)

        if not (pack := self._shelf.held(packs.past, make)):
            return None
        matrices = {name: Edges(**inner(pack, name)) for name in ("files", "by_file", "added")}
        return Changes(stored_field(inner(pack, "messages"), pack["rows"]), pack["days"], **matrices)


def _pack_names(ledger: IndexManifest, paths: list[str], head: Head | None) -> _PackNames:
    listing = digest("\0".join(paths).encode()).encode()
    return _PackNames(
        [name for name, _ in ledger.segments],
        f"{listing.decode()}.layout",
        f"{digest(listing, ledger.blobs[ledger.segment != NOWHERE].tobytes())}.graph",
        f"{digest(head.shallow)}.log" if head else "",
        f"{digest(listing, head.commit.encode(), head.shallow)}.past" if head else "",
    )


def _layout_pack(paths: list[str]) -> Pack:
    pack: Pack = {}
    for name, labels in layout_of(paths)._asdict().items():
        pack |= nested(name, pack_strings(list(labels.numbers)) | {"of": labels.of})
    return pack


def _layout(pack: Pack) -> Layout:
    return Layout(*(Labels(Strings(inner(pack, name)), pack[f"{name}/of"]) for name in Layout._fields))
