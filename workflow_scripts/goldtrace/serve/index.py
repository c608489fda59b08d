"""A folder's search index: keep it up to date, and read it as the learned ranker's snapshot statistics.

The code that builds anything is imported where it is needed: SciPy, Arrow and the parsers take longer to
import than a search of an unchanged folder takes to run.
"""

import os
from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

import numpy as np

from goldtrace.index.arrays import Ints
from goldtrace.index.parser_version import digest
from goldtrace.learning.scoring import Edges
from goldtrace.learning.statistics import Changes, Graph, Labels, Layout, SnapshotStatistics, layout_of
from goldtrace.serve.arrays import Arrays, DamagedCache, Strings, inner, nested, string_arrays
from goldtrace.serve.cache import IndexCache, cache_folder
from goldtrace.serve.folder import Folder, Head
from goldtrace.serve.manifest import NOWHERE, IndexManifest, blank, carried_over, manifest_from
from goldtrace.serve.scanning import Look, Scan
from goldtrace.serve.tree import FolderTree, stored_field

_MANIFEST = "manifest"
_SEGMENT_PARTS = ("terms", "links", "parsed")


class _CacheFiles(NamedTuple):
    """The names of an index's files. Each but a segment's is a hash of all that it is made from."""

    segments: list[str]
    layout: str
    graph: str
    log: str
    past: str

    @property
    def names(self) -> list[str]:
        parts = (f"{name}.{part}" for name in self.segments for part in _SEGMENT_PARTS)
        return [_MANIFEST, self.layout, self.graph, self.log, self.past, *parts]


class FolderIndex:
    """The search index of one folder. `announce` is told how many files are about to be indexed."""

    def __init__(self, folder: Folder, ignore: bool, announce: Callable[[int], None]) -> None:
        self._folder, self._announce = folder, announce
        self._cache = IndexCache(cache_folder() / digest(os.fsencode(folder.root), bytes([ignore])))
        self._last: tuple[_CacheFiles, SnapshotStatistics] | None = None
        self._look: Look | None = None
        self.withheld = 0
        """How many secret files the last scan left out."""

    def statistics(self, look: Look) -> SnapshotStatistics | None:
        """The statistics of the folder's files. None if none is text."""
        with self._cache.locked():
            if self._cache.drop_altered():
                self._last = None
            if self._last and look is self._look:
                return self._last[1]
            self._look = None
            try:
                stats = self._statistics(manifest_from(self._cache.read(_MANIFEST)), *look)
            except DamagedCache:
                self._last = None
                stats = self._statistics(blank([]), *look)
            self._look = look
            return stats

    def _statistics(self, old: IndexManifest, now: Scan, head: Head | None) -> SnapshotStatistics | None:
        manifest = self._up_to_date(old, now)
        self.withheld = int(manifest.secret.sum())
        is_text = manifest.segment != NOWHERE
        kept = is_text.tolist()
        paths, names = list(compress(now.paths, kept)), list(compress(now.names, kept))
        files = _cache_files(manifest, paths, head)
        if not paths:
            self._last = None
        elif self._last is None or self._last[0] != files:
            terms = [self._cache.load(f"{name}.terms") for name in files.segments]
            segment, row = manifest.segment[is_text], manifest.row[is_text]
            tree = FolderTree(self._folder.root, paths, names, terms, segment, row)
            stats = SnapshotStatistics(
                tree,
                _layout(self._cache.load(files.layout, lambda: _layout_arrays(paths))),
                self._graph(files, tree, segment, row),
                self._changes(files, head, paths) if head else None,
            )
            self._last = files, stats
        self._cache.keep_only(files.names)
        return self._last[1] if self._last else None

    def _up_to_date(self, old: IndexManifest, now: Scan) -> IndexManifest:
        manifest = carried_over(old, now, self._folder.root)
        if count := int(manifest.unindexed.sum()):
            from goldtrace.serve.updating import release_memory, updated

            self._announce(count)
            self._last = None
            manifest = updated(manifest, now, self._folder.root, self._cache)
            release_memory()
        if not manifest.equals(old):
            self._cache.write(_MANIFEST, manifest.as_arrays())
        return manifest

    def _graph(self, files: _CacheFiles, tree: FolderTree, segment: Ints, row: Ints) -> Graph:
        def make() -> Arrays:
            from goldtrace.serve.graph import graph_arrays

            links = [self._cache.read(f"{name}.links") for name in files.segments]
            return graph_arrays(links, segment, row, tree.paths, tree.text)

        arrays = self._cache.load(files.graph, make)
        tree.recast = arrays["recast"]
        degrees: dict[str, np.ndarray] = inner(arrays, "degrees")
        return Graph({name: Edges(**inner(arrays, name)) for name in degrees}, degrees)

    def _changes(self, files: _CacheFiles, head: Head, paths: list[str]) -> Changes | None:
        def make() -> Arrays:
            from goldtrace.serve.history import past_arrays

            return past_arrays(self._folder.root, head.commit, paths, self._cache, files.log)

        if not (arrays := self._cache.load(files.past, make)):
            return None
        matrices = {name: Edges(**inner(arrays, name)) for name in ("files", "by_file", "added")}
        return Changes(stored_field(inner(arrays, "messages"), arrays["rows"]), arrays["days"], **matrices)


def _cache_files(manifest: IndexManifest, paths: list[str], head: Head | None) -> _CacheFiles:
    listing = digest("\0".join(paths).encode()).encode()
    return _CacheFiles(
        [name for name, _ in manifest.segments],
        f"{listing.decode()}.layout",
        f"{digest(listing, manifest.blobs[manifest.segment != NOWHERE].tobytes())}.graph",
        f"{digest(head.shallow)}.log" if head else "",
        f"{digest(listing, head.commit.encode(), head.shallow)}.past" if head else "",
    )


def _layout_arrays(paths: list[str]) -> Arrays:
    arrays: Arrays = {}
    for name, labels in layout_of(paths)._asdict().items():
        arrays |= nested(name, string_arrays(list(labels.numbers)) | {"of": labels.of})
    return arrays


def _layout(arrays: Arrays) -> Layout:
    return Layout(*(Labels(Strings(inner(arrays, name)), arrays[f"{name}/of"]) for name in Layout._fields))
