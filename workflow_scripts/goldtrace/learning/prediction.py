"""Rank a snapshot's files and functions for one query. The arms and `search` share this."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.arms.protocol import Hit, Place, Ranking
from goldtrace.arms.top_k import leaders
from goldtrace.index.arrays import Floats, Ints
from goldtrace.learning.candidates import Candidates, find_candidates
from goldtrace.learning.features import Table
from goldtrace.learning.model import Model, confidence_inputs, confidence_of, function_model
from goldtrace.learning.query import Query
from goldtrace.learning.signals.functions import LEADING_FILES, FunctionCandidates, find_functions
from goldtrace.learning.spans import Span, chunk_spans, function_spans
from goldtrace.learning.statistics import SnapshotStatistics

SPANS = 3
_PLACES = 40


class Prediction(NamedTuple):
    ranking: Ranking
    values: NDArray[np.float32]
    """Every candidate by the model's signals, best first, those that may not be listed last."""
    found: Candidates


def columns(table: Table, signals: Sequence[str]) -> NDArray[np.float32]:
    column = {signal: at for at, signal in enumerate(table.signals)}
    return table.values[:, [column[signal] for signal in signals]]


def leading(found: Candidates, scores: Floats) -> Ints:
    """The candidates whose functions are ranked, best first."""
    return np.lexsort((found.files, -scores))[:LEADING_FILES]


def fed_back(file_scores: Floats, owners: Ints, function_scores: Floats, weight: float) -> Floats:
    """The leading files' scores, each raised as far as its functions are likelier than its score foretold.

    None is lowered, so they stay ahead of the rest. One that has no function gains as the median does.
    """
    odds = np.bincount(owners, np.exp(function_scores - file_scores[owners]), len(file_scores))
    gains = np.log(np.where(odds > 0, odds, np.median(odds[odds > 0])))
    return np.asarray(file_scores + weight * (gains - gains.min()))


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
        nothing = np.zeros((0, len(model.signals)), np.float32)
        return Prediction(Ranking(confidence=0.0, abstain=True), nothing, found)
    values = columns(found.table, model.signals)
    scores = model.forest.scores(values)
    confidence = confidence_of(model.confidence, confidence_inputs(scores, values, model.signals))

    lead, second, by_function = leading(found, scores), function_model(model), np.zeros(0)
    if functions := find_functions(stats, query, found, found.files[lead], scores[lead]):
        by_function = scores[lead][functions.owners]
        by_function += second.forest.scores(columns(functions.table, second.signals))
        scores[lead] = fed_back(scores[lead], functions.owners, by_function, second.feedback)

    allowed = only(stats, found) if only else np.ones(stats.size, bool)
    order = np.lexsort((found.files, -scores.round(9), ~allowed[found.files]))
    best, lowest = order[: min(limit, allowed[found.files].sum())], scores.min()
    files, scores = found.files[best], scores[best]
    if len(files) < limit:  # the rest follow by the rough score that chose the candidates
        rough = found.rough_score * allowed
        rough[files] = 0
        rest = leaders(rough, limit - len(files))
        files, scores = np.append(files, rest), np.append(scores, lowest - 1 - np.arange(len(rest)))
    spans: dict[int, list[Span]] = {file: [] for file in files.tolist()}
    if most_spans:
        spans = dict(zip(spans, chunk_spans(stats, found, files, most_spans), strict=True))
        spans |= function_spans(stats, found, functions, by_function, spans, most_spans) if functions else {}
    paths = [stats.snapshot.paths[at] for at in spans]
    hits = list(map(Hit, paths, scores.round(9).tolist(), spans.values()))
    places = _places(stats, functions, by_function) if functions else []
    return Prediction(Ranking(hits, confidence, places=places), values[order], found)


def _places(stats: SnapshotStatistics, functions: FunctionCandidates, scores: Floats) -> list[Place]:
    snapshot, best = stats.snapshot, functions.functions[np.argsort(-scores, kind="stable")[:_PLACES]]
    files, lines = snapshot.function_files[best].tolist(), snapshot.function_lines[best].tolist()
    return [Place(snapshot.paths[file], *own) for file, own in zip(files, lines, strict=True)]
