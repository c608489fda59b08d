"""What `goldtrace search` answers: `learned`, with an exact name first, and docs and config that fit."""

from goldtrace.arms.protocol import Context, Ranking
from goldtrace.learning.everyday import search
from goldtrace.learning.model import Model
from goldtrace.learning.query import Query
from goldtrace.learning.ranking import LearnedRanker, LearnedSettings
from goldtrace.learning.statistics import SnapshotStatistics

READS_HISTORY = True

Settings = LearnedSettings


class Arm(LearnedRanker):
    def __init__(self, settings: Settings, context: Context) -> None:
        super().__init__(settings, context, READS_HISTORY)

    def predict(self, model: Model, stats: SnapshotStatistics, query: Query) -> Ranking:
        request = query.request
        return search(
            model, stats, request, "any" if request.want == "source" else request.want, self.spans
        ).ranking
