"""The queries behind the document tools: passages, entities, versions, sorted rows and citations."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from goldtrace.agents.tools import ToolError
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.quantities import is_total, sort_keys
from goldtrace.answering.documents.records import Entity
from goldtrace.answering.documents.wording import terms_in, tokens
from goldtrace.answering.hits import PassageHit, hits_of
from goldtrace.arms.top_k import DECIMALS, leaders
from goldtrace.errors import InputError, nearest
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
    """Rank by BM25 plus TF-IDF, each as a share of its best score, marking down outdated passages."""
    field = library.stems
    postings, idf = weigh(field, _weights(query))
    products = field.total(postings, idf[postings.term] ** 2 * (1 + np.log(postings.repeats)))
    fused = share_of_best(_bm25(library, query)) + share_of_best(products / np.maximum(field.norms, 1))
    return _best(library, fused * _status_weights(library))


@lru_cache(maxsize=4096)
def within(library: Library, paths: tuple[str, ...], query: str) -> Sequence[PassageHit]:
    """Every passage of these documents, best first, and otherwise in their order."""
    scores, hits = _bm25(library, query), hits_of(library)
    found = (hits[passage.id] for path in paths for passage in library.by_path[path])
    return sorted(found, key=lambda hit: -scores[hit.number])


@lru_cache(maxsize=4096)
def rows_by_text(library: Library, query: str) -> Sequence[PassageHit]:
    return _best(library, _bm25(library, query) * _is_row(library) * _status_weights(library))


@lru_cache(maxsize=256)
def _bm25(library: Library, query: str) -> Floats:
    return np.round(bm25(library.stems, _weights(query)).scores, DECIMALS)


@lru_cache(maxsize=16)
def _status_weights(library: Library) -> Floats:
    is_current = [library.documents[passage.path].is_current for passage in library.passages]
    return np.where(is_current, 1, _WEIGHT_IF_NOT_CURRENT)


@lru_cache(maxsize=16)
def _is_row(library: Library) -> Floats:
    return np.array([bool(passage.cells) for passage in library.passages], float)


def _weights(query: str) -> dict[str, float]:
    return tally(stems(content_terms(query)), damped=True)


def _best(library: Library, scores: Floats) -> list[PassageHit]:
    hits = hits_of(library)
    return [hits[library.passages[at].id] for at in leaders(np.round(scores, DECIMALS), _DEPTH, 0.0)]


class CitationCheck(NamedTuple):
    unsupported: frozenset[str]
    """The claim's terms that no cited passage holds."""
    absent: frozenset[str]
    """Those of them that are nowhere in the cited documents."""
    outdated: Sequence[str]
    """The citations that are not current."""


class EntityMention(NamedTuple):
    entity: Entity
    written: str
    """The name or alias that was used for it."""


@lru_cache(maxsize=4096)
def named_entities(library: Library, text: str) -> Sequence[EntityMention]:
    """The entities that `text` names. A name that is only part of a longer one does not count."""
    normalized = _normalized(text)
    found = [
        EntityMention(entity, name)
        for entity in library.entities
        for name in (entity.name, *entity.aliases)
        if tokens(name) and _normalized(name) in normalized
    ]
    names = {_normalized(mention.written) for mention in found}
    return [
        one
        for one in found
        if not any(_normalized(one.written) in name for name in names - {_normalized(one.written)})
    ]


def versions(library: Library, path: str) -> list[str]:
    """All versions of a document: `path`, and all that it supersedes or is superseded by."""
    family = [path]
    for member in family:
        document = library.documents[member]
        related = (*document.superseded_by, *document.supersedes)
        family += [other for other in related if other not in family and other in library.documents]
    return family


@lru_cache(maxsize=1024)
def sorted_rows(
    library: Library, path: str, query: str, column: str, descending: bool
) -> Sequence[PassageHit]:
    """Sort by `column` the rows whose cells hold most of the query's terms. A row of totals is left out."""
    rows = [hit for hit in within(library, (path,), "") if hit.passage.cells]
    columns = {tokens(name): name for hit in rows for name in hit.passage.columns}
    if (name := columns.get(tokens(column))) is None:
        raise ToolError(f"{path} has no column '{column}'; {nearest(column, list(columns.values()))}")
    rows = [hit for hit in rows if not is_total(hit.passage.cells)]
    try:
        keys = sort_keys(name, [hit.passage.row.get(name, "") for hit in rows])
    except InputError as error:
        raise ToolError(f"in {path}, {error}") from None
    values = {hit: key for hit, key in zip(rows, keys, strict=True) if key is not None}
    asked = set(terms_in(query)).difference(terms_in(name))
    held = {hit: len(asked.intersection(terms_in(" ".join(hit.passage.cells)))) for hit in values}
    most = max(held.values(), default=0)
    return sorted((hit for hit in values if held[hit] == most), key=values.__getitem__, reverse=descending)


def check_citations(library: Library, claim: str, cited: Sequence[PassageHit]) -> CitationCheck:
    unsupported = frozenset(terms_in(claim)).difference(*(hit.terms for hit in cited))
    absent = unsupported.difference(*(_page_terms(library, hit.path) for hit in cited))
    return CitationCheck(unsupported, absent, [hit.id for hit in cited if not hit.document.is_current])


@lru_cache(maxsize=1024)
def _page_terms(library: Library, path: str) -> frozenset[str]:
    hits = hits_of(library)
    return frozenset().union(*(hits[passage.id].terms for passage in library.by_path[path]))


@lru_cache(maxsize=1 << 14)
def _normalized(text: str) -> str:
    return f" {' '.join(stems(tokens(text)))} "
