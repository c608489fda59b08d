"""Rank a corpus's passages for a query."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from goldtrace.answering.documents.library import Library
from goldtrace.answering.hits import PassageHit, hits_of
from goldtrace.arms.top_k import DECIMALS, leaders
from goldtrace.index.arrays import Floats
from goldtrace.index.stems import stems
from goldtrace.matching.query import content_terms
from goldtrace.matching.weighting import bm25, share_of_best, tally, weigh

_DEPTH = 50
_WEIGHT_IF_NOT_CURRENT = 0.7


@lru_cache(maxsize=4096)
def by_text(library: Library, query: str) -> Sequence[PassageHit]:
    return _best(library, _bm25(library, query))


@lru_cache(maxsize=4096)
def by_hybrid(library: Library, query: str) -> Sequence[PassageHit]:
    """BM25 and TF-IDF, each as a share of its best score, with passages that are not current marked down."""
    field = library.stems
    postings, idf = weigh(field, _weights(query))
    products = field.total(postings, idf[postings.term] ** 2 * (1 + np.log(postings.repeats)))
    fused = share_of_best(_bm25(library, query)) + share_of_best(products / np.maximum(field.norms, 1))
    return _best(library, fused * _currency(library))


@lru_cache(maxsize=4096)
def within(library: Library, paths: tuple[str, ...], query: str) -> Sequence[PassageHit]:
    """Every passage of these documents, best first, and otherwise in their order."""
    scores, hits, places = _bm25(library, query), hits_of(library), _places(library)
    found = (hits[passage.id] for path in paths for passage in library.by_path[path])
    return sorted(found, key=lambda hit: -scores[places[hit]])


@lru_cache(maxsize=4096)
def rows_by_text(library: Library, query: str) -> Sequence[PassageHit]:
    return _best(library, _bm25(library, query) * _is_row(library) * _currency(library))


@lru_cache(maxsize=256)
def _bm25(library: Library, query: str) -> Floats:
    return np.round(bm25(library.stems, _weights(query)).scores, DECIMALS)


@lru_cache(maxsize=16)
def _currency(library: Library) -> Floats:
    is_current = [library.documents[passage.path].is_current for passage in library.passages]
    return np.where(is_current, 1, _WEIGHT_IF_NOT_CURRENT)


@lru_cache(maxsize=16)
def _is_row(library: Library) -> Floats:
    return np.array([bool(passage.cells) for passage in library.passages], float)


@lru_cache(maxsize=16)
def _places(library: Library) -> dict[PassageHit, int]:
    hits = hits_of(library)
    return {hits[passage.id]: at for at, passage in enumerate(library.passages)}


def _weights(query: str) -> dict[str, float]:
    return tally(stems(content_terms(query)), damped=True)


def _best(library: Library, scores: Floats) -> list[PassageHit]:
    hits = hits_of(library)
    return [hits[library.passages[at].id] for at in leaders(np.round(scores, DECIMALS), _DEPTH, 0.0)]
