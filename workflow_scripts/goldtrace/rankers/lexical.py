"""TF-IDF on a file's text, with bonuses for its path, its name and the symbols it defines."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from goldtrace.arms.fields import Field
from goldtrace.arms.protocol import Context, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.mentions import identifiers
from goldtrace.matching.query import content_terms, named_files
from goldtrace.matching.weighting import Match, coverage, share_of_best, tally, weigh

PIVOT_SLOPE = 0.5  # 1 is the plain cosine, which favours tiny files


@dataclass(frozen=True)
class Settings:
    path_bonus: Annotated[float, Ge(0)] = 0.2
    """For query terms in the path. The best text match scores 1."""
    name_bonus: Annotated[float, Ge(0)] = 0.2
    """For query terms in the file name, and again for a file that the query names outright."""
    symbol_bonus: Annotated[float, Ge(0)] = 0.2
    """For query terms in the names a file defines, and again for defining one of the query's identifiers."""


class Arm:
    def __init__(self, settings: Settings, context: Context) -> None:
        self.settings = settings
        context.load("text", "path", "name", "symbols", "defines")

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        query = tally(content_terms(request.text), damped=True)
        text = _tf_idf(snapshot.field("text"), query)
        path, name, symbols = (
            share_of_best(_tf_idf(snapshot.field(f), query).scores) for f in ("path", "name", "symbols")
        )
        defined = share_of_best(coverage(snapshot.field("defines"), tally(identifiers(request.text))))
        scores = (
            share_of_best(text.scores)
            + self.settings.path_bonus * path
            + self.settings.name_bonus * (name + named_files(snapshot, request.text))
            + self.settings.symbol_bonus * (symbols + defined)
        )
        return Ranking(snapshot.top(scores, request.limit), text.confidence)


def _tf_idf(field: Field, query: dict[str, float]) -> Match:
    """TF-IDF with logarithmic term counts, IDF on the query's side, and pivoted cosine normalisation."""
    postings, weights = weigh(field, query)
    if not len(postings.term):
        return Match(np.zeros(len(field)), 0.0)
    norms = (1 - PIVOT_SLOPE) * field.norms.mean() + PIVOT_SLOPE * field.norms[postings.document]
    scores = field.total(postings, weights[postings.term] * (1 + np.log(postings.repeats)) / norms)
    return Match(scores, float(np.sqrt((weights**2).sum())))
