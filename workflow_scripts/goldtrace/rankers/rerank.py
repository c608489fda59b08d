"""Another arm's first files, reordered by a cross-encoder that reads each with the query."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated

import numpy as np
from annotated_types import Ge

from goldtrace.arms.protocol import Hit, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.embedding.context import ModelContext
from goldtrace.embedding.passages import passage
from goldtrace.embedding.settings import PairSettings
from goldtrace.index.languages import language_of
from goldtrace.index.matrices import Floats
from goldtrace.index.syntax.cells import matched_lines
from goldtrace.matching.query import content_terms
from goldtrace.matching.weighting import bm25, tally


@dataclass(frozen=True)
class Settings(PairSettings):
    of: Sequence[str] = ()
    """The arm to rerank. Several are interleaved by rank; left empty, it is every plain arm of the run."""
    depth: Annotated[int, Ge(1)] = 20
    """How many files are reordered. The others follow as they were."""
    passages: Annotated[int, Ge(1)] = 1
    """How many passages of a file are read; it scores as the best."""


class Arm:
    def __init__(self, settings: Settings, context: ModelContext) -> None:
        self.settings, self.context = settings, context
        context.harness.load("chunks")

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        candidates = self._candidates(request)
        head, tail = candidates[: self.settings.depth], candidates[self.settings.depth :]
        if not head:
            return Ranking()
        matches = bm25(snapshot.field("chunks"), tally(content_terms(request.text))).scores
        read = [(at, text) for at, hit in enumerate(head) for text in self._passages(snapshot, hit, matches)]
        values = self.context.encode([(request.text, text) for _, text in read], "pair")
        scores = np.full(len(head), -np.inf)
        np.maximum.at(scores, [at for at, _ in read], values[:, 0])
        below = scores.min() - np.arange(1, len(tail) + 1)
        hits = [hit._replace(score=float(s)) for hit, s in zip(candidates, [*scores, *below], strict=True)]
        return Ranking(hits, float(scores.max()))

    def _candidates(self, request: Request) -> list[Hit]:
        by_path: dict[str, Hit] = {}
        for hits in zip_longest(
            *(self.context.harness.stored(arm, request).hits for arm in self.settings.of)
        ):
            for hit in filter(None, hits):
                by_path.setdefault(hit.path, hit)
        return list(by_path.values())

    def _passages(self, snapshot: Snapshot, hit: Hit, matches: Floats) -> list[str]:
        """A file's passages to score: the lines that the arm chose, then the best chunks by BM25."""
        chunks = snapshot.chunks(hit.path)
        first = np.searchsorted(snapshot.chunk_files, snapshot.place(hit.path) or 0)
        best = (chunks[at] for at in np.argsort(-matches[first : first + len(chunks)], kind="stable"))
        spans = list(dict.fromkeys([*hit.spans, *((chunk.start_line, chunk.end_line) for chunk in best)]))
        lines = matched_lines(snapshot.text(hit.path), language_of(hit.path))
        chosen = spans[: self.settings.passages] or [(1, 1)]  # an empty file has no chunk
        return [passage(hit.path, lines, start, end, self.settings.with_path) for start, end in chosen]
