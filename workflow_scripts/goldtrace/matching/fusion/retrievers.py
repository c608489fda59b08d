"""The symbol, full-text and path retrievers. Each gives at most `pool` rows, best first."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from goldtrace.arms.fields import Field
from goldtrace.arms.protocol import Ranking
from goldtrace.arms.snapshot import Snapshot
from goldtrace.arms.top_k import DECIMALS
from goldtrace.index.matrices import Floats
from goldtrace.index.syntax.chunks import MAX_LINES
from goldtrace.index.syntax.records import Definition
from goldtrace.index.words import terms
from goldtrace.matching.fusion.lookup import SearchTerms, field_name, normalised
from goldtrace.matching.weighting import Match, bm25, coverage, share_of_best

MAX_ROWS_A_FILE = 3  # or one long file could fill the pool
EXACT, GUESSED = 4, 2  # tiers above ranked search, whose best scores 1

Weighting = Callable[[Field, Mapping[str, float]], Match]


class RetrievedSpan(NamedTuple):
    path: str
    span: tuple[int, int] | None = None
    """None for a hit on the file as a whole."""
    score: float | None = None
    """Ranked search gives its best match 1. None if only the row's rank is known."""


def symbol_rows(snapshot: Snapshot, lookup: SearchTerms, pool: int) -> list[RetrievedSpan]:
    """Files that define an exact name, then a guessed one, then by BM25 on all their names."""
    scores = _ranked(snapshot, lookup, "symbols")
    for tier, names in ((GUESSED, lookup.guessed), (EXACT, lookup.exact)):
        held = share_of_best(coverage(snapshot.field("defines"), dict.fromkeys(names, 1.0)))
        scores = np.where(held > 0, tier + held + scores / 4, scores)

    @cache
    def fit(name: str) -> tuple[bool, bool, float]:
        weight = sum([lookup.in_names.get(term, 0) for term in _terms_of(name, lookup.is_stemmed)])
        return name in lookup.exact, name in lookup.guessed, weight

    return [
        RetrievedSpan(hit.path, _best_definition(snapshot.definitions(hit.path), fit), hit.score)
        for hit in snapshot.top(scores, pool)
    ]


def text_rows(
    snapshot: Snapshot, lookup: SearchTerms, pool: int, file_share: float, file_weighting: Weighting
) -> list[RetrievedSpan]:
    """Chunks, by their own BM25 and for `file_share` by the score of their file."""
    files, own = snapshot.chunk_files, _ranked(snapshot, lookup, "chunks")
    whole = _ranked(snapshot, lookup, "text", weighting=file_weighting)[files]
    matched = np.flatnonzero(own > 0)
    scores = np.round((1 - file_share) * own + file_share * whole, DECIMALS)
    taken: Counter[int] = Counter()
    rows: list[RetrievedSpan] = []
    for chunk in matched[np.lexsort((-np.round(own[matched], DECIMALS), -scores[matched]))].tolist():
        if len(rows) == pool:
            break
        if taken[file := int(files[chunk])] < MAX_ROWS_A_FILE:
            taken[file] += 1
            start, end = snapshot.chunk_lines[chunk].tolist()
            rows.append(RetrievedSpan(snapshot.paths[file], (start, end), float(scores[chunk])))
    return rows


def path_rows(snapshot: Snapshot, lookup: SearchTerms, pool: int, named: Floats) -> list[RetrievedSpan]:
    """Files, by BM25 on the path and again on the name. `named` is how surely the request names each."""
    scores = _ranked(snapshot, lookup, "path", "name")
    return [RetrievedSpan(hit.path, None, hit.score) for hit in snapshot.top(scores + named, pool)]


def stored_rows(ranking: Ranking, pool: int) -> list[RetrievedSpan]:
    """Another arm's files, each at its first span. Its scores could be on any scale, so they are left out."""
    return [RetrievedSpan(hit.path, hit.spans[0] if hit.spans else None) for hit in ranking.hits[:pool]]


def _ranked(snapshot: Snapshot, lookup: SearchTerms, *names: str, weighting: Weighting = bm25) -> Floats:
    """The sum of the named fields' scores, as a share of the best."""
    fields = [snapshot.field(field_name(name, lookup.is_stemmed)) for name in names]

    def search(query: Mapping[str, float]) -> Floats:
        return share_of_best(np.sum([weighting(field, query).scores for field in fields], axis=0))

    query, share = lookup.in_text if names[0] in ("text", "chunks") else lookup.in_names, lookup.title_share
    if not share or query == lookup.in_title:
        return search(query)
    return share_of_best((1 - share) * search(query) + share * search(lookup.in_title))


def _best_definition(
    definitions: Sequence[Definition], fit: Callable[[str], tuple[bool, bool, float]]
) -> tuple[int, int]:
    """The first lines of the definition whose name fits best. A whole class could be the whole file."""
    best = max(definitions, key=lambda one: fit(one.name))
    return best.start_line, min(best.end_line, best.start_line + MAX_LINES - 1)


@lru_cache(200_000)
def _terms_of(name: str, is_stemmed: bool) -> tuple[str, ...]:
    return tuple(dict.fromkeys(normalised(terms(name), is_stemmed)))
