"""rank-bm25's Okapi BM25 on the same terms as the bm25 arm: the slow, widely used reference."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from rank_bm25 import BM25Okapi

from goldtrace.arms.protocol import Context, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.matching.query import content_terms


@dataclass(frozen=True)
class Settings:
    k1: Annotated[float, Ge(0)] = 1.5
    """How slowly repeats of a term stop counting."""
    b: Annotated[float, Ge(0), Le(1)] = 0.75
    """How much a document's length counts against it."""
    epsilon: Annotated[float, Ge(0)] = 0.25
    """The share of the mean IDF given to terms that over half the files hold."""


class _Okapi(BM25Okapi):  # type: ignore[misc]
    """rank-bm25's weights and scores, on documents whose terms are counted already."""

    def _initialize(self, corpus: list[dict[str, int]]) -> Counter[str]:
        self.doc_freqs, self.corpus_size = corpus, len(corpus)
        self.doc_len = [sum(counts.values()) for counts in corpus]
        self.avgdl = sum(self.doc_len) / len(corpus)
        return Counter(chain.from_iterable(corpus))


class Arm:
    def __init__(self, settings: Settings, context: Context) -> None:
        self.settings = settings
        self.model = lru_cache(maxsize=1)(self._build)
        self._counts: dict[int, dict[str, int]] = {}
        context.load("text")

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        query = content_terms(request.text)
        # Okapi can score a match zero or less, so matches are told by their terms, not by their score.
        matched = snapshot.field("text").postings(query).document
        if not len(matched):
            return Ranking()
        scores = np.full(len(snapshot), -np.inf)
        scores[matched] = self.model(snapshot).get_scores(query)[matched]
        hits = snapshot.top(scores, request.limit, floor=-np.inf)
        return Ranking(hits, hits[0].score if hits else None)

    def _build(self, snapshot: Snapshot) -> BM25Okapi:
        """Only the files that the last snapshot lacked are counted."""
        versions = list(snapshot.versions().values())
        new = [at for at, version in enumerate(versions) if version not in self._counts]
        counted = zip(new, snapshot.field("text").term_counts(new), strict=True)
        known = self._counts | {versions[at]: counts for at, counts in counted}
        self._counts = {version: known[version] for version in versions}
        return _Okapi([known[version] for version in versions], **vars(self.settings))
