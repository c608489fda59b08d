"""Term statistics of one snapshot, sliced from the matrices that cover all snapshots."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from goldtrace.arms.top_k import runs
from goldtrace.index.arrays import Counts, Floats, Ints

if TYPE_CHECKING:
    from scipy import sparse


class Postings(NamedTuple):
    """The postings of some terms: one entry for each term and document that holds it."""

    term: Ints
    """Its place among the terms asked for."""
    document: Ints
    repeats: Floats
    frequency: Ints
    """By term: how many of the snapshot's documents hold it."""


class Field:
    """One searchable field of a snapshot, such as its text or its paths.

    Documents are the snapshot's files in path order, or for the `chunks` field their chunks.
    """

    def __init__(self, counts: Counts, rows: Ints) -> None:
        self._counts, self._rows = counts, rows
        self._places = np.full(counts.matrix.shape[0], -1, np.int32)
        self._places[rows] = np.arange(len(rows))

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def lengths(self) -> Floats:
        return self._counts.lengths[self._rows]

    @cached_property
    def norms(self) -> Floats:
        """Each document's Euclidean length under the weight 1 + log(count)."""
        return self._counts.norms[self._rows]

    def postings(self, terms: Sequence[str]) -> Postings:
        matrix, columns = self._counts.matrix, self._counts.columns
        column = np.array([columns.get(term, -1) for term in terms], np.intp)
        starts = matrix.indptr[column]
        sizes = np.where(column < 0, 0, matrix.indptr[column + 1] - starts)
        entries = runs(starts, sizes)
        document = self._places[matrix.indices[entries]]
        here = document >= 0
        term = np.repeat(np.arange(len(terms)), sizes)[here]
        count = matrix.data[entries[here]].astype(float)
        return Postings(term, document[here], count, np.bincount(term, minlength=len(terms)))

    def total(self, postings: Postings, weights: Floats) -> Floats:
        """Sum one weight for each posting, by document."""
        return np.bincount(postings.document, weights, len(self)).astype(float, copy=False)

    def by_term(self) -> tuple["sparse.csc_array", Mapping[str, int]]:
        """The counts of all its terms as a matrix of documents by terms, and each term's column."""
        return self._counts.matrix[self._rows], self._counts.columns

    def term_counts(self, documents: Sequence[int]) -> Iterator[dict[str, int]]:
        """How often each of these documents holds each of its terms."""
        if not documents:
            return
        matrix = self._counts.matrix[self._rows[list(documents)]].tocsr()
        names = np.array(list(self._counts.columns), dtype=object)
        for start, end in pairwise(matrix.indptr):
            terms, repeats = names[matrix.indices[start:end]], matrix.data[start:end].astype(int)
            yield dict(zip(terms.tolist(), repeats.tolist(), strict=True))
