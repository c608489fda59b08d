"""One query against one survey: the path that the benchmark's arms and `goldtrace search` share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.arms.places import leaders
from goldtrace.arms.protocol import Hit, Ranking
from goldtrace.learning.candidates import Candidates, find_candidates
from goldtrace.learning.confidence import chance, clues
from goldtrace.learning.model import Model
from goldtrace.learning.query import Query
from goldtrace.learning.spans import best_spans
from goldtrace.learning.survey import Survey

SPANS = 3


class Answer(NamedTuple):
    ranking: Ranking
    values: NDArray[np.float32]
    """Every candidate by the model's signals, best first, those that may not be listed last."""


def answer(
    model: Model,
    survey: Survey,
    query: Query,
    limit: int,
    most_spans: int = SPANS,
    only: Callable[[Survey, Candidates], NDArray[np.bool_]] | None = None,
) -> Answer:
    """`only` says which files may be listed. It changes no score, nor the order of those files."""
    found = find_candidates(survey, query)
    if not len(found.files):
        return Answer(Ranking(confidence=0.0, abstain=True), np.zeros((0, len(model.signals)), np.float32))
    column = {signal: at for at, signal in enumerate(found.table.signals)}
    values = found.table.values[:, [column[signal] for signal in model.signals]]
    scores = model.forest.scores(values)
    confidence = chance(model.confidence, clues(scores, values, model.signals))

    allowed = only(survey, found) if only else np.ones(survey.size, bool)
    order = np.lexsort((found.files, -scores, ~allowed[found.files]))
    best, lowest = order[: min(limit, allowed[found.files].sum())], scores.min()
    files, scores = found.files[best], scores[best]
    if len(files) < limit:  # the rest follow by the rough score that chose the candidates
        found.promise[files] = 0
        rest = leaders(found.promise * allowed, limit - len(files))
        files, scores = np.append(files, rest), np.append(scores, lowest - 1 - np.arange(len(rest)))
    spans = best_spans(survey, found, files, most_spans) if most_spans else [[] for _ in files]
    paths = (survey.snapshot.paths[at] for at in files.tolist())
    return Answer(Ranking(list(map(Hit, paths, scores.round(9).tolist(), spans)), confidence), values[order])
