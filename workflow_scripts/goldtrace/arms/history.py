"""Commit history, and the part of it that an arm may see: a snapshot's ancestors."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse

from goldtrace.arms.fields import Field
from goldtrace.index.matrices import Counts, Floats, Ints, counted, from_lists
from goldtrace.index.stems import stems
from goldtrace.index.words import terms_of, words
from goldtrace.io.arrow import take, to_arrow, to_numpy
from goldtrace.io.parquet import read_table

_DAY = 86_400


class History:
    """The stored history of all snapshots, the later ones too. Arms get a `Past` instead."""

    def __init__(self, source: Path | Mapping[str, pa.Table]) -> None:
        """Load the history from its tables, given by name or as their folder."""
        commits, paths, self._ancestors = (
            read_table(source / f"{name}.parquet") if isinstance(source, Path) else source[name]
            for name in ("commits", "paths", "ancestors")
        )
        self.paths: list[str] = paths["path"].to_pylist()
        self.times: Ints = to_numpy(commits["time"].combine_chunks())
        self.changed, self.added = (
            from_lists(commits[name].combine_chunks(), len(self.paths)) for name in ("changed", "added")
        )
        self.moved_from, self.moved_to = (
            commits[name].combine_chunks() for name in ("moved_from", "moved_to")
        )
        self.messages = _message_counts(commits["message"].to_pylist())
        self._rows = {commit: row for row, commit in enumerate(self._ancestors["commit"].to_pylist())}

    def ancestors(self, commit: str) -> Ints:
        return to_numpy(self._ancestors["commits"][self._rows[commit]].values)


class Past:
    """The commits that led to one snapshot.

    Changes are numbered from the newest. Files are the snapshot's, followed back through renames.
    """

    def __init__(self, history: History, commit: str, paths: Sequence[str]) -> None:
        self._history, self._paths = history, paths
        self._rows = history.ancestors(commit)

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def days(self) -> Floats:
        """The age of each change in days, counted back from the newest."""
        times = self._history.times[self._rows]
        return np.asarray((times[0] - times) / _DAY)

    @cached_property
    def messages(self) -> Field:
        """The stems of each change's message."""
        return Field(self._history.messages, self._rows)

    @cached_property
    def changed(self) -> sparse.csr_array:
        """A matrix of changes by files, with 1 where a file was edited or added.

        Sweeping changes have empty rows.
        """
        return self._by_file(self._history.changed)

    @cached_property
    def added(self) -> sparse.csr_array:
        return self._by_file(self._history.added)

    def _by_file(self, by_path: sparse.csr_array) -> sparse.csr_array:
        entries = by_path[self._rows].tocoo()
        files = self._places[entries.col]
        here = files >= 0
        matrix = sparse.csr_array(
            (np.ones(here.sum()), (entries.row[here], files[here])), shape=(len(self), len(self._paths))
        )
        matrix.data[:] = 1
        return matrix

    @cached_property
    def _places(self) -> Ints:
        history, place = self._history, {path: at for at, path in enumerate(self._paths)}
        places = [place.get(path, -1) for path in history.paths]
        renames = (
            take(side, self._rows).flatten().to_pylist() for side in (history.moved_from, history.moved_to)
        )
        for old, new in zip(*renames, strict=True):
            if places[old] < 0:
                places[old] = places[new]
        return np.array(places, np.int32)


def _message_counts(messages: Sequence[str]) -> Counts:
    lists = to_arrow([words(message) for message in messages], pa.list_(pa.string()))
    coded = lists.flatten().dictionary_encode()
    columns: dict[str, int] = {}
    splits = [
        [columns.setdefault(stem, len(columns)) for stem in stems(terms_of(word))]
        for word in coded.dictionary.to_pylist()
    ]
    by_word = from_lists(pa.ListArray.from_arrays(lists.offsets, coded.indices), len(splits))
    return counted(by_word @ from_lists(to_arrow(splits, pa.list_(pa.int32())), len(columns)), columns)
