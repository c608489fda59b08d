"""BM25 with each term's effect on each document worked out ahead, for a snapshot that is asked often."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from goldtrace.arms.fields import Field
from goldtrace.index.arrays import Floats, Ints
from goldtrace.matching.weighting import Match, idf, saturation

_COMMON = 8  # a term that one in this many documents holds is quicker to add as a whole row


class _Term(NamedTuple):
    idf: float
    documents: Ints | None
    """None if the arrays below have an entry for every document."""
    saturation: Floats
    impacts: Floats
    """Saturation times IDF, which is what a query that has the term once adds."""


class Impacts:
    """`match` gives what `weighting.bm25` gives, to the last bit: the same products, summed in one order."""

    def __init__(self, field: Field, k1: float, b: float) -> None:
        matrix, self._columns = field.by_term()
        self._size, self._starts, frequency = len(field), matrix.indptr, np.diff(matrix.indptr)
        self._documents, self._idf = matrix.indices.astype(np.intp), idf(self._size, frequency)
        self._saturation = saturation(field, self._documents, matrix.data.astype(float), k1, b)
        self._impacts = np.repeat(self._idf, frequency) * self._saturation
        unknown = _Term(idf(self._size, np.zeros(1, int)).item(), np.zeros(0, int), *np.zeros((2, 0)))
        self._terms = {-1: unknown}
        for column in np.flatnonzero(frequency * _COMMON > self._size).tolist():
            rarity, documents, *values = self._term(column)
            assert documents is not None
            rows = (np.bincount(documents, its, self._size).astype(float, copy=False) for its in values)
            self._terms[column] = _Term(rarity, None, *rows)

    def match(self, query: Mapping[str, float]) -> Match:
        scores, weights, add_at = np.zeros(self._size), [], np.add.at
        for term, count in query.items():
            column = self._columns.get(term, -1)
            rarity, documents, shares, impacts = self._terms.get(column) or self._term(column)
            weights.append(count * rarity)
            if count != 1:
                impacts = weights[-1] * shares
            if documents is None:
                scores += impacts
            elif len(documents):
                add_at(scores, documents, impacts)
        return Match(scores, float(np.add.reduce(weights)))

    def _term(self, column: int) -> _Term:
        own = slice(self._starts.item(column), self._starts.item(column + 1))
        found = _Term(self._idf.item(column), self._documents[own], self._saturation[own], self._impacts[own])
        self._terms[column] = found
        return found
