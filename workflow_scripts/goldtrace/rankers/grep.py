"""Exact matches of the query's identifiers and quoted literals; rarer ones count for more."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from goldtrace.arms.protocol import Context, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import Floats
from goldtrace.index.mentions import identifiers, literals
from goldtrace.index.words import words
from goldtrace.matching.query import content_terms
from goldtrace.matching.weighting import bm25


@dataclass(frozen=True)
class Settings:
    plain_words: bool = True
    """Rank the files that no exact pattern finds by the query's plain words in any case, below all others."""
    max_literals: Annotated[int, Ge(0)] = 20
    """How many of the query's literals, from its start, are looked for."""


class Arm:
    def __init__(self, settings: Settings, context: Context) -> None:
        self.settings = settings
        context.load("words", "text")

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        # BM25 with b = 0 is a saturating count of matches that, like grep, knows nothing of file length.
        exact = bm25(snapshot.field("words"), dict.fromkeys(identifiers(request.text), 1.0), b=0)
        scores = exact.scores
        phrases = [literal for literal in literals(request.text) if words(literal) not in ([], [literal])]
        for phrase in phrases[: self.settings.max_literals]:
            scores = scores + _phrase_scores(snapshot, phrase)
        if self.settings.plain_words:
            plain = bm25(snapshot.field("text"), dict.fromkeys(content_terms(request.text), 1.0), b=0).scores
            scores = np.where(scores > 0, 1 + scores, plain / (1 + plain))
        return Ranking(snapshot.top(scores, request.limit), exact.confidence)


def _phrase_scores(snapshot: Snapshot, phrase: str) -> Floats:
    """Score the files in which `grep -wF` would find the phrase. Only those with all its words are read."""
    needed = list(dict.fromkeys(words(phrase)))
    held = np.bincount(snapshot.field("words").postings(needed).document, minlength=len(snapshot))
    counts = np.zeros(len(snapshot))
    for file in np.flatnonzero(held == len(needed)):
        counts[file] = snapshot.text(snapshot.paths[file]).count(phrase)
    found = np.count_nonzero(counts)
    return np.asarray(np.log1p((len(snapshot) - found + 0.5) / (found + 0.5)) * counts / (counts + 1.2))
