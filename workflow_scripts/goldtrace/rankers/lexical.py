"""TF-IDF on a file's text, with bonuses for its path, its name and the symbols it defines."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge

from goldtrace.arms.protocol import Context, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.mentions import identifiers
from goldtrace.matching.query import content_terms, named_files
from goldtrace.matching.weighting import coverage, share_of_best, tally, tf_idf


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
        text = tf_idf(snapshot.field("text"), query)
        path, name, symbols = (
            share_of_best(tf_idf(snapshot.field(f), query).scores) for f in ("path", "name", "symbols")
        )
        defined = share_of_best(coverage(snapshot.field("defines"), tally(identifiers(request.text))))
        scores = (
            share_of_best(text.scores)
            + self.settings.path_bonus * path
            + self.settings.name_bonus * (name + named_files(snapshot, request.text))
            + self.settings.symbol_bonus * (symbols + defined)
        )
        return Ranking(snapshot.top(scores, request.limit), text.confidence)
