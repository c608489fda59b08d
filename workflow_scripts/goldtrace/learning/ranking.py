"""The arm behind both learned rankers, `learned` and `learned_nohistory`."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from annotated_types import Ge, Le

from goldtrace.arms.protocol import Context, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.learning.model import Model, read_model, shipped_model
from goldtrace.learning.prediction import SPANS, answer
from goldtrace.learning.query import MAX_CHARS, Query
from goldtrace.learning.statistics import FIELDS, SnapshotStatistics
from goldtrace.learning.statistics_builder import statistics_of


@dataclass(frozen=True)
class LearnedSettings:
    model: str | None = None
    """A file made by `goldtrace train`, in place of the shipped model."""
    spans: Annotated[int, Ge(0)] = SPANS
    """The most line ranges to hand over for a file; 0 hands over the file."""
    abstain_below: Annotated[float, Ge(0), Le(1)] = 0.0
    """Say nothing when the chance of a right file among the first five is less than this."""


class LearnedRanker:
    def __init__(self, settings: LearnedSettings, context: Context, history: bool) -> None:
        self._settings, self._context = settings, context
        self.spans = settings.spans
        self._shipped = shipped_model(history)
        self._own = read_model(Path(settings.model)) if settings.model else None
        self._prepared = lru_cache(maxsize=1)(self._prepare)
        context.load(*FIELDS)

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        (model, stats), query = self._prepared(snapshot), Query(request)
        self._context.note("query_truncated", f"over_{MAX_CHARS}_characters", query.is_cut)
        if self._own and model is not self._own:
            self._context.note("shipped_model_used", "own_model_was_trained_on_later_changes")
        ranking = self.predict(model, stats, query)
        if (ranking.confidence or 0) < self._settings.abstain_below:
            return Ranking(confidence=ranking.confidence, abstain=True)
        return ranking

    def predict(self, model: Model, stats: SnapshotStatistics, query: Query) -> Ranking:
        return answer(model, stats, query, query.request.limit, self.spans).ranking

    def _prepare(self, snapshot: Snapshot) -> tuple[Model, SnapshotStatistics]:
        model = self._own if self._own and self._is_past(self._own, snapshot) else self._shipped
        return model, statistics_of(snapshot, self._context.past(snapshot) if model.reads_history else None)

    def _is_past(self, model: Model, snapshot: Snapshot) -> bool:
        commits = [*model.bases, *model.changes]
        return snapshot.commit not in model.bases and self._context.follows(snapshot, commits)
