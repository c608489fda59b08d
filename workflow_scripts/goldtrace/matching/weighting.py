"""Term weighting on a snapshot's own statistics."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from goldtrace.arms.fields import Field, Postings
from goldtrace.index.arrays import Floats, Ints

PIVOT_SLOPE = 0.5  # 1 is the plain cosine, which favours tiny files


class Match(NamedTuple):
    scores: Floats
    ceiling: float
    """What a document would score if it matched every term perfectly."""

    @property
    def confidence(self) -> float:
        """The best score as a share of the ceiling, which makes long and short queries comparable."""
        return round(float(self.scores.max(initial=0)) / self.ceiling, 9) if self.ceiling else 0.0


def tally(terms: Iterable[str], *, damped: bool = False) -> dict[str, float]:
    """Query weights: each term's count, or 1 + its logarithm."""
    return {term: 1 + float(np.log(n)) if damped else n for term, n in Counter(terms).items()}


def idf(documents: int, frequency: Ints) -> Floats:
    """Inverse document frequency in Lucene's form, which is never negative."""
    return np.asarray(np.log1p((documents - frequency + 0.5) / (frequency + 0.5)))


def weigh(field: Field, query: Mapping[str, float]) -> tuple[Postings, Floats]:
    """The query's postings, and by term its weight times its IDF."""
    postings = field.postings(list(query))
    return postings, np.fromiter(query.values(), float, len(query)) * idf(len(field), postings.frequency)


def bm25(field: Field, query: Mapping[str, float], k1: float = 1.2, b: float = 0.75) -> Match:
    postings, weights = weigh(field, query)
    shares = saturation(field, postings.document, postings.repeats, k1, b)
    return Match(field.total(postings, weights[postings.term] * shares), float(weights.sum()))


def saturation(field: Field, documents: Ints, repeats: Floats, k1: float, b: float) -> Floats:
    """BM25's term-frequency factor for each posting."""
    if not len(documents):
        return repeats
    relative_length = field.lengths[documents] / field.lengths.mean()
    return np.asarray(repeats / (repeats + k1 * (1 - b + b * relative_length)))


def tf_idf(field: Field, query: Mapping[str, float]) -> Match:
    """TF-IDF with logarithmic term counts, IDF on the query's side, and pivoted cosine normalisation."""
    postings, weights = weigh(field, query)
    if not len(postings.term):
        return Match(np.zeros(len(field)), 0.0)
    norms = (1 - PIVOT_SLOPE) * field.norms.mean() + PIVOT_SLOPE * field.norms[postings.document]
    scores = field.total(postings, weights[postings.term] * (1 + np.log(postings.repeats)) / norms)
    return Match(scores, float(np.sqrt((weights**2).sum())))


def coverage(field: Field, query: Mapping[str, float]) -> Floats:
    """The IDF-weighted sum of the query terms that each document holds at all."""
    postings, weights = weigh(field, query)
    return field.total(postings, weights[postings.term])


def share_of_best(scores: Floats) -> Floats:
    best = scores.max(initial=0)
    return scores / best if best > 0 else scores
