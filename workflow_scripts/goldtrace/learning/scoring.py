"""Array work that the signals share: BM25 for many views of a query at once, and walks along edges."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from goldtrace.arms.fields import Field
from goldtrace.arms.top_k import leaders, runs
from goldtrace.index.arrays import Floats, Ints
from goldtrace.matching.weighting import idf

_K1, _B = 1.2, 0.75
_SLOWER = 10  # times _K1


class TermPostings:
    """The postings of some terms, fetched once to serve every view that draws on them."""

    def __init__(self, scorer: "Scorer", terms: Sequence[str]) -> None:
        self._size, self._place = len(scorer.field), {term: at for at, term in enumerate(terms)}
        postings = scorer.field.postings(terms)
        self._documents, self._repeats, self.frequency = postings[1:]
        self._damping = scorer.damping
        self._terms, self._sizes = postings.term, self.frequency
        self._starts = [0, *np.cumsum(self._sizes).tolist()]
        self.idf: Floats = idf(self._size, self.frequency)

    def within(self, documents: Ints) -> "TermPostings":
        """The postings of some documents, numbered in that order. Terms are still as rare as among all."""
        places = np.full(self._size, -1, np.int32)
        places[documents] = np.arange(len(documents))
        kept, own = np.flatnonzero(places[self._documents] >= 0), copy(self)
        for cached in ("_saturation", "_slow_saturation"):
            vars(own).pop(cached, None)
        own._size, own._damping = len(documents), self._damping[documents]
        own._documents, own._repeats = places[self._documents[kept]], self._repeats[kept]
        own._terms = self._terms[kept]
        own._sizes = np.bincount(own._terms, minlength=len(self.frequency))
        own._starts = [0, *np.cumsum(own._sizes).tolist()]
        return own

    def bm25(self, view: Mapping[str, float]) -> Floats:
        return self._total(self._saturation, view, self.idf)

    def density(self, view: Mapping[str, float]) -> Floats:
        """BM25 in which repeats go on counting, which favours documents that are about the terms."""
        return self._total(self._slow_saturation, view, self.idf)

    def coverage(self, view: Mapping[str, float]) -> Floats:
        """By document, the weight of the view's terms that it holds at all, rarer ones counting more."""
        return self._total(None, view, self.idf)

    def shared(self, view: Mapping[str, float]) -> Floats:
        """Each term's weight, divided among the documents that hold it."""
        return self._total(None, view, 1 / np.maximum(self.frequency, 1))

    def matched(self, view: Mapping[str, float]) -> Floats:
        """How many of each document's terms are in the view."""
        return self._total(self._repeats, dict.fromkeys(view, 1), np.ones(len(self.idf)))

    def rarity(self, term: str) -> float:
        """The term's IDF, or 0 if no document holds it."""
        at = self._place.get(term)
        return float(self.idf[at]) if at is not None and self.frequency[at] else 0.0

    def rarest(self, view: Mapping[str, float], count: int) -> dict[str, float]:
        worth = {term: weight * self.rarity(term) for term, weight in view.items()}
        best = sorted(worth, key=worth.__getitem__, reverse=True)[:count]
        return {term: view[term] for term in best if worth[term]}

    @cached_property
    def _saturation(self) -> Floats:
        return np.asarray(self._repeats / (self._repeats + self._damping[self._documents]))

    @cached_property
    def _slow_saturation(self) -> Floats:
        return np.asarray(self._repeats / (self._repeats + _SLOWER * self._damping[self._documents]))

    def _total(self, entries: Floats | None, view: Mapping[str, float], scale: Floats) -> Floats:
        """By document, the weighted sum of its postings' `entries`, or of 1 for each."""
        found = sorted((self._place[term], weight) for term, weight in view.items() if term in self._place)
        if not found:
            return np.zeros(self._size)
        terms, weights = map(list, zip(*found, strict=True))
        ranges = [slice(self._starts[at], self._starts[at + 1]) for at in terms]
        amounts = np.repeat(scale[terms] * weights, self._sizes[terms])
        if entries is not None:
            amounts *= np.concatenate([entries[own] for own in ranges])
        documents = np.concatenate([self._documents[own] for own in ranges], dtype=np.intp)
        return np.bincount(documents, amounts, self._size).astype(float, copy=False)


class Scorer:
    def __init__(self, field: Field) -> None:
        self.field = field

    @cached_property
    def damping(self) -> Floats:
        lengths = self.field.lengths
        return np.asarray(_K1 * (1 - _B + _B * lengths / (lengths.mean() if lengths.any() else 1)))

    def look_up(self, *views: Mapping[str, float]) -> TermPostings:
        return TermPostings(self, list(dict.fromkeys(term for view in views for term in view)))


class Edges(NamedTuple):
    """A sparse matrix by rows. SciPy's would do, but its import takes longer than a whole search."""

    indptr: Ints
    indices: Ints
    data: Floats
    width: int


def gather(edges: Edges, weights: Floats) -> Floats:
    """The product `edges @ weights`."""
    sizes = np.diff(edges.indptr)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    return np.bincount(rows, edges.data * weights[edges.indices], len(sizes)).astype(float, copy=False)


def spread(edges: Edges, weights: Floats) -> Floats:
    """The product `weights @ edges`, reading only the rows that have a weight."""
    rows = np.flatnonzero(weights != 0)  # several times faster on flags than on numbers
    starts = edges.indptr[rows]
    sizes = edges.indptr[rows + 1] - starts
    entries = runs(starts, sizes)
    amounts = edges.data[entries] * np.repeat(weights[rows], sizes)
    return np.bincount(edges.indices[entries], amounts, edges.width).astype(float, copy=False)


def best_by(owners: Ints, scores: Floats, size: int) -> Floats:
    """The best score of each owner, such as a file's best chunk."""
    found, best = np.flatnonzero(scores > 0), np.zeros(size)
    np.maximum.at(best, owners[found], scores[found])
    return best


def sharpened(scores: Floats, count: int, power: float) -> Floats:
    """The best `count` scores as shares of the best, raised to `power`, and 0 for the rest."""
    best, weights = leaders(scores, count), np.zeros(len(scores))
    weights[best] = (scores[best] / scores[best[:1]]) ** power
    return weights
