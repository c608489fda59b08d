"""Rank a snapshot's files for one query, and choose their spans. The arms and `search` share this."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.arms.protocol import Hit, Ranking
from goldtrace.arms.top_k import leaders, runs
from goldtrace.index.arrays import Ints
from goldtrace.learning.candidates import Candidates, find_candidates
from goldtrace.learning.model import Model, confidence_inputs, confidence_of
from goldtrace.learning.query import Query
from goldtrace.learning.statistics import SnapshotStatistics

_NEARLY_AS_GOOD = 0.5  # of the file's best chunk

SPANS = 3


def best_spans(
    stats: SnapshotStatistics, found: Candidates, files: Ints, most: int
) -> list[list[tuple[int, int]]]:
    """Each file's line spans, best first.

    A stack frame's chunk outranks any match; a file with neither gives its first chunk.
    """
    starts, lines = stats.chunk_starts, stats.snapshot.chunk_lines
    scores = found.chunks.copy()
    for order, (frame, meant) in enumerate(found.anchors.frames):
        for file in meant if frame.line else ():
            own = slice(starts[file], starts[file + 1])
            holds = (lines[own, 0] <= frame.line) & (frame.line <= lines[own, 1])
            scores[own] += holds * (found.chunks[own].max(initial=0) + 1) * (1 + 0.1 / (1 + order))
    sizes = starts[files + 1] - starts[files]
    chunks, owners = runs(starts[files], sizes), np.repeat(np.arange(len(files)), sizes)
    chunks = chunks[np.lexsort((-scores[chunks].round(9), owners))]
    heads = np.repeat(np.cumsum(sizes) - sizes, sizes)
    places, best = np.arange(len(chunks)) - heads, scores[chunks[heads]]
    kept = (places == 0) | ((places < most) & (scores[chunks] > _NEARLY_AS_GOOD * best))
    spans: list[list[tuple[int, int]]] = [[] for _ in files]
    for owner, (start, end) in zip(owners[kept].tolist(), lines[chunks[kept]].tolist(), strict=True):
        spans[owner].append((start, end))
    return spans


class Prediction(NamedTuple):
    ranking: Ranking
    values: NDArray[np.float32]
    """Every candidate by the model's signals, best first, those that may not be listed last."""


def answer(
    model: Model,
    stats: SnapshotStatistics,
    query: Query,
    limit: int,
    most_spans: int = SPANS,
    only: Callable[[SnapshotStatistics, Candidates], NDArray[np.bool_]] | None = None,
) -> Prediction:
    """Rank the files for a query. `only` limits which are listed, but changes no score and no order."""
    found = find_candidates(stats, query)
    if not len(found.files):
        return Prediction(
            Ranking(confidence=0.0, abstain=True), np.zeros((0, len(model.signals)), np.float32)
        )
    column = {signal: at for at, signal in enumerate(found.table.signals)}
    values = found.table.values[:, [column[signal] for signal in model.signals]]
    scores = model.forest.scores(values)
    confidence = confidence_of(model.confidence, confidence_inputs(scores, values, model.signals))

    allowed = only(stats, found) if only else np.ones(stats.size, bool)
    order = np.lexsort((found.files, -scores, ~allowed[found.files]))
    best, lowest = order[: min(limit, allowed[found.files].sum())], scores.min()
    files, scores = found.files[best], scores[best]
    if len(files) < limit:  # the rest follow by the rough score that chose the candidates
        found.rough_score[files] = 0
        rest = leaders(found.rough_score * allowed, limit - len(files))
        files, scores = np.append(files, rest), np.append(scores, lowest - 1 - np.arange(len(rest)))
    spans = best_spans(stats, found, files, most_spans) if most_spans else [[] for _ in files]
    paths = (stats.snapshot.paths[at] for at in files.tolist())
    return Prediction(
        Ranking(list(map(Hit, paths, scores.round(9).tolist(), spans)), confidence), values[order]
    )
