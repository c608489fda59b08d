"""History signals: similar messages, files that change together, and recent work."""

import numpy as np

from goldtrace.index.arrays import Floats
from goldtrace.learning.anchors import Anchors
from goldtrace.learning.features import BOTH, EVERY, PEERED, RANKED, VALUE, Features
from goldtrace.learning.scoring import gather, sharpened, spread
from goldtrace.learning.signals.matches import Views
from goldtrace.learning.statistics import Changes, SnapshotStatistics

_SIMILAR, _SIMILAR_POWER = 60, 3


def add_changes(
    features: Features,
    stats: SnapshotStatistics,
    changes: Changes,
    views: Views,
    anchors: Anchors,
    leads: Floats,
) -> Floats:
    """Add the signals, and return how well each change's message matches the query."""

    def files_of(weights: np.ndarray) -> Floats:
        return spread(changes.files, weights * changes.shares)

    found = changes.messages.look_up(
        views.title, views.prose, views.opening, views.code, views.change, views.touched
    )
    by_title, by_prose = found.bm25(views.title), found.bm25(views.prose)
    similar = sharpened(by_prose, _SIMILAR, _SIMILAR_POWER)
    usual = np.sqrt(changes.counts + 1)
    features.add("history.similar", files_of(similar), EVERY)
    features.add("history.similar_title", files_of(sharpened(by_title, _SIMILAR, _SIMILAR_POWER)), RANKED)
    features.add(
        "history.similar_opening", files_of(sharpened(found.bm25(views.opening), _SIMILAR, 3)) / usual
    )
    features.add("history.most_similar", files_of(sharpened(by_prose, 5, 6)), BOTH)
    features.add("history.similar_lately", files_of(similar * 0.5 ** (changes.days / 30)), BOTH)
    features.add("history.topic", gather(changes.by_file, by_prose**2 * changes.shares) / usual**2)
    features.add("history.similar_for_its_rate", features["history.similar"] / usual, PEERED)
    features.add("history.similar_code", files_of(sharpened(found.bm25(views.code), _SIMILAR, 2)))
    features.add("history+given.similar_change", files_of(sharpened(found.bm25(views.change), _SIMILAR, 3)))
    features.facts["history.best_message"] = by_title.max(initial=0) / (
        sum(map(found.rarity, views.title)) or 1
    )

    shared = spread(changes.by_file, anchors.weights / (changes.counts + 1))
    together = files_of(shared)
    features.add("history+given.together", together, EVERY)
    features.add("history+given.together_lately", files_of(shared * changes.freshness), PEERED)
    features.add("history+given.together_for_its_rate", together / usual, PEERED)
    features.add("history+given.only_together", files_of(shared > 0) / usual**2, VALUE)
    features.add("history+given.together_similar", files_of(shared * by_prose**2), RANKED)
    features.add(
        "history+given.last_together", files_of(sharpened((shared > 0) * changes.freshness, 3, 1)), VALUE
    )
    features.facts["history+given.changes"] = int(np.count_nonzero(shared))
    nearby = files_of(spread(changes.by_file, features["path+given.same_folder"] / (changes.counts + 1)))
    features.add("history+given.with_folder", nearby / usual)
    for name, role in (("source", stats.is_source), ("test", stats.is_test)):
        with_leads = files_of(spread(changes.by_file, leads * role / (changes.counts + 1)))
        features.add(f"history.with_lead_{name}", with_leads)

    for name, rate in changes.rates.items():
        features.add(f"history.{name}", rate, RANKED if name == "last_1000" else BOTH)
    features.add("history.folder_rate", stats.folders.total(changes.rates["last_100"]))
    features.add("history.rate_for_its_size", changes.counts / (stats.text.field.lengths + 200))
    features.add("history.idle_days", changes.idle_days, VALUE)
    features.add("history.age_days", changes.age_days, VALUE)
    return by_prose
