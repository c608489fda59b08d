"""Personalised PageRank over import, reference and source-test edges, blended with query match."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

from annotated_types import Ge, Le, Lt
from scipy import sparse

from goldtrace.arms.protocol import Context, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import Floats
from goldtrace.index.mentions import identifiers
from goldtrace.matching.pagerank import by_row_share, pagerank
from goldtrace.matching.query import content_terms, named_files
from goldtrace.matching.weighting import bm25, coverage, share_of_best, tally

PATH_WEIGHT = 0.4  # of a match in the path, beside 1 for the text
SYMBOL_WEIGHT = 0.4
SEED_SHARPNESS = 6  # matches are raised to this power, so that the walk starts from the best few
NAMED_SEEDS = 1.0
FLATTEN = 0.5  # ranks are raised to this power, or a seed's neighbours would count for almost nothing

Weight = Annotated[float, Ge(0)]


@dataclass(frozen=True)
class Settings:
    graph_weight: Annotated[float, Ge(0), Le(1)] = 0.5
    """PageRank's share of the score; the rest is query match."""
    damping: Annotated[float, Ge(0), Lt(1)] = 0.5
    """The chance that the walk follows an edge rather than starting again."""
    import_weight: Weight = 1.0
    """Of edges from a file to what it imports."""
    reference_weight: Weight = 1.0
    """Of edges from a file to the definitions of the names it uses."""
    test_weight: Weight = 1.0
    """Of edges between a test and the source file it is named after."""
    reverse_weight: Weight = 0.5
    """Of import and reference edges walked backwards, as a share of their forward weight."""


class Arm:
    def __init__(self, settings: Settings, context: Context) -> None:
        self.settings = settings
        self.transitions = lru_cache(maxsize=1)(self._transitions)
        context.load("text", "path", "symbols", "defines")

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        query = tally(content_terms(request.text), damped=True)
        text = bm25(snapshot.field("text"), query)
        defined = share_of_best(coverage(snapshot.field("defines"), tally(identifiers(request.text))))
        match = share_of_best(
            share_of_best(text.scores)
            + PATH_WEIGHT * share_of_best(bm25(snapshot.field("path"), query).scores)
            + SYMBOL_WEIGHT * (share_of_best(bm25(snapshot.field("symbols"), query).scores) + defined) / 2
        )
        seeds = _unit(match**SEED_SHARPNESS) + NAMED_SEEDS * _unit(named_files(snapshot, request.text))
        walk = share_of_best(pagerank(self.transitions(snapshot), seeds, self.settings.damping)) ** FLATTEN
        scores = (1 - self.settings.graph_weight) * match + self.settings.graph_weight * walk
        return Ranking(snapshot.top(scores, request.limit), text.confidence)

    def _transitions(self, snapshot: Snapshot) -> sparse.csr_array:
        """The walk's transition matrix.

        Each sort of edge gets its weight's share of a file's transitions, however many edges it has.
        """
        weights = self.settings
        imports, references, tests = (snapshot.edges(name) for name in ("imports", "references", "tests"))
        matrix = weights.test_weight * by_row_share(tests + tests.T)
        for weight, edges in ((weights.import_weight, imports), (weights.reference_weight, references)):
            matrix += weight * (by_row_share(edges) + weights.reverse_weight * by_row_share(edges.T))
        matrix.eliminate_zeros()
        return by_row_share(matrix)


def _unit(weights: Floats) -> Floats:
    return weights / weights.sum() if weights.any() else weights
