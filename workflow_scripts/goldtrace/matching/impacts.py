"""BM25 with each term's effect on each document worked out ahead, for a snapshot that is asked often."""

from collections.abc import Mapping

import numpy as np

from goldtrace.arms.fields import Field
from goldtrace.index.arrays import Floats
from goldtrace.matching.weighting import Match, idf, saturation

_COMMON = 4  # a term that one in this many documents holds is quicker to add as a whole row
_FEW = 500  # but not if that is this many documents or fewer


class Impacts:
    """A field's precomputed BM25 impacts.

    `match` gives what `weighting.bm25` gives, to the last bit: the same products, summed in one order.
    An impact is a posting's saturation times its term's IDF: what a query that has the term once adds.
    Arrays are held as memoryviews, which are several times quicker to cut and to join.
    """

    def __init__(self, field: Field, k1: float, b: float) -> None:
        matrix, self._columns = field.by_term()
        self._size, frequency = len(field), np.diff(matrix.indptr)
        rarities, documents = idf(self._size, frequency), matrix.indices.astype(np.intp)
        self._saturation = saturation(field, documents, matrix.data.astype(float), k1, b)
        self._documents, self._impacts = (
            documents.data,
            (np.repeat(rarities, frequency) * self._saturation).data,
        )
        self._starts, self._idf = matrix.indptr.astype(np.intp).data, rarities.data
        self._unknown_idf = idf(self._size, np.zeros(1, int)).item()
        self._rows = {}
        for column in np.flatnonzero(frequency > max(self._size / _COMMON, _FEW)).tolist():
            own, row = slice(self._starts[column], self._starts[column + 1]), np.zeros(self._size)
            row[documents[own]] = self._saturation[own]
            self._rows[column] = (row, row * rarities[column])

    def match(self, query: Mapping[str, float]) -> Match:
        scores, weights, starts = np.zeros(self._size), [], self._starts
        documents: list[memoryview] = []
        impacts: list[memoryview] = []
        for column, count in zip(map(self._columns.get, query), query.values(), strict=True):
            weight = count * (self._unknown_idf if column is None else self._idf[column])
            weights.append(weight)
            if column in self._rows:
                _drain(documents, impacts, scores)
                shares, once = self._rows[column]
                scores += once if count == 1 else weight * shares
            elif column is not None:
                own = slice(starts[column], starts[column + 1])
                documents.append(self._documents[own])
                impacts.append(self._impacts[own] if count == 1 else (weight * self._saturation[own]).data)
        _drain(documents, impacts, scores)
        return Match(scores, float(np.add.reduce(weights)))


def _drain(documents: list[memoryview], impacts: list[memoryview], scores: Floats) -> None:
    """Move several terms' impacts into `scores` with one call, which costs as much as most terms do."""
    if documents:
        np.add.at(scores, np.frombuffer(b"".join(documents), np.intp), np.frombuffer(b"".join(impacts)))
        documents.clear()
        impacts.clear()
