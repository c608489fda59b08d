"""BM25 with Lucene's IDF, over whole files or their best chunk."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le

from goldtrace.arms.protocol import Context, Hit, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import FieldName, Floats
from goldtrace.matching.impacts import Impacts
from goldtrace.matching.query import content_terms
from goldtrace.matching.weighting import bm25, tally

BUSY_AFTER = 64  # requests on one snapshot, which by then have cost about as much as its impacts do


@dataclass(frozen=True)
class Settings:
    k1: Annotated[float, Ge(0)] = 1.2
    """How slowly repeats of a term stop counting."""
    b: Annotated[float, Ge(0), Le(1)] = 0.75
    """How much a document's length counts against it."""
    unit: Literal["file", "chunk"] = "file"
    """With `chunk`, a file scores as its best chunk, whose lines are what it hands over."""


class Arm:
    def __init__(self, settings: Settings, context: Context) -> None:
        self.settings = settings
        self.field: FieldName = "chunks" if settings.unit == "chunk" else "text"
        context.load(self.field)
        self._snapshot: Snapshot | None = None
        self._requests = 0
        self._impacts: Impacts | None = None

    def prepare(self, snapshot: Snapshot) -> None:
        if snapshot is not self._snapshot:
            self._snapshot, self._requests, self._impacts = snapshot, 0, None
        if self._requests == BUSY_AFTER:
            self._impacts = Impacts(snapshot.field(self.field), self.settings.k1, self.settings.b)
        self._requests += 1

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        query = tally(content_terms(request.text))
        if self._impacts and snapshot is self._snapshot:
            match = self._impacts.match(query)
        else:
            match = bm25(snapshot.field(self.field), query, self.settings.k1, self.settings.b)
        if self.field == "chunks":
            return Ranking(_by_best_chunk(snapshot, match.scores, request.limit), match.confidence)
        return Ranking(snapshot.top(match.scores, request.limit), match.confidence)


def _by_best_chunk(snapshot: Snapshot, chunk_scores: Floats, limit: int) -> list[Hit]:
    scores = np.zeros(len(snapshot))
    np.maximum.at(scores, snapshot.chunk_files, chunk_scores)
    hits = []
    for hit in snapshot.top(scores, limit):
        file = snapshot.place(hit.path) or 0
        start, end = np.searchsorted(snapshot.chunk_files, [file, file + 1])
        best = snapshot.chunks(hit.path)[int(chunk_scores[start:end].argmax())]
        hits.append(hit._replace(spans=[(best.start_line, best.end_line)]))
    return hits
