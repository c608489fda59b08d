"""The files that a query points at: those it gives, names, or shows in a stack trace."""

from collections.abc import Sequence

import numpy as np

from goldtrace.index.arrays import Floats
from goldtrace.index.languages import split_name
from goldtrace.index.syntax.records import Definition
from goldtrace.index.words import words
from goldtrace.learning.query import Query
from goldtrace.learning.stack_traces import Frame
from goldtrace.learning.statistics import SnapshotStatistics

_MAX_ANCHORS = 8
_MAX_FRAMES = 40
_MAX_DEFINITIONS = 6
_MAX_FOCUS_LINES = 80
_LINES_BEFORE, _LINES_AFTER = 12, 4


class Anchors:
    """A query's anchors: its given files or, in a test's output, the tests that failed."""

    def __init__(self, stats: SnapshotStatistics, query: Query) -> None:
        self._stats, self._query = stats, query
        self.named_folders = stats.folders.among(*query.mentions)
        self.frames: list[tuple[Frame, list[int]]] = [
            (frame, files)
            for frame in query.trace.frames[:_MAX_FRAMES]
            if (files := self.meant_by(frame.path))
        ]
        self.paths: Sequence[str] = query.given[:_MAX_ANCHORS] or self._failing_tests()
        """A test that came with the change is among these, though the snapshot lacks it."""
        self.files = [at for path in self.paths if (at := stats.snapshot.place(path)) is not None]
        self.weights: Floats = np.zeros(stats.size)
        self.weights[self.files] = 1
        self.folders = [split_name(path)[0] for path in self.paths]
        self._outlines = {at: stats.snapshot.definitions(stats.snapshot.paths[at]) for at in self.files}
        self.defined = [found.name for outline in self._outlines.values() for found in outline]
        self.touched: list[Definition] = []
        """The definitions that the diff changes, or the tests that failed."""
        self.focus = "\n".join(self._focus(at) for at in self.files[:3])
        """The text of the touched definitions."""

    def meant_by(self, mention: str) -> list[int]:
        """The files that share the longest ending with `mention`, which may be a path on another machine."""
        parts, paths = mention.split("/")[::-1], self._stats.snapshot.paths
        fits = {}
        for at in self._stats.names.files(parts[0]).tolist():
            own = paths[at].split("/")[::-1]
            same = next((n for n, (a, b) in enumerate(zip(parts, own, strict=False)) if a != b), None)
            # Sharing only a file name with a longer path is chance, as with a library's `utils.py`.
            if same != 1:
                fits[at] = (same or min(len(parts), len(own)), bool(self.named_folders[at]))
        best = max(fits.values(), default=None)
        return [at for at, fit in fits.items() if fit == best]

    def named(self, mentions: Sequence[str]) -> Floats:
        weights = np.zeros(self._stats.size)
        for mention in mentions:
            if found := self.meant_by(mention):
                weights[found] = np.maximum(weights[found], 1 / len(found))
        return weights

    def _failing_tests(self) -> list[str]:
        if not self._query.is_test_output:
            return []
        paths, found = self._stats.snapshot.paths, []
        for mention in [frame.path for frame in self._query.trace.frames] or self._query.mentions:
            files = self.meant_by(mention)
            found += [paths[at] for at in files[:2]] if files else [] if mention[0] == "/" else [mention]
        return [path for path in dict.fromkeys(found) if self._stats.role(path) == "test"][:_MAX_ANCHORS]

    def _focus(self, file: int) -> str:
        query, outline = self._query, self._outlines[file]
        lines = [frame.line for frame, files in self.frames if file in files and frame.line]
        if query.is_test_output:
            # The lines are those of the test as the change left it, so its name is the surer guide.
            failing = set(words(" ".join(query.trace.failing)))
            touched = [found for found in outline if found.name in failing]
        else:
            lines += query.change.lines if len(self.paths) == 1 else []
            touched = list(dict.fromkeys(filter(None, (_enclosing(outline, line) for line in lines[:200]))))
        self.touched += touched[:_MAX_DEFINITIONS]
        ranges = [(found.start_line, found.end_line) for found in touched[:_MAX_DEFINITIONS]]
        ranges = ranges or [(line - _LINES_BEFORE, line + _LINES_AFTER) for line in lines[:_MAX_DEFINITIONS]]
        if not ranges:
            return ""
        text = self._stats.snapshot.text(self._stats.snapshot.paths[file]).split("\n")
        return "\n".join(
            line for start, end in ranges for line in text[max(start - 1, 0) : end][:_MAX_FOCUS_LINES]
        )


def _enclosing(outline: Sequence[Definition], line: int) -> Definition | None:
    around = (found for found in outline if found.start_line <= line <= found.end_line)
    return min(around, key=lambda found: found.end_line - found.start_line, default=None)
