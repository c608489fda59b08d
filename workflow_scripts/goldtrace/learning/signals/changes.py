"""What the snapshot's past says: similar messages, files that change together, and recent work."""

import numpy as np

from goldtrace.index.arrays import Floats
from goldtrace.learning.anchors import Anchors
from goldtrace.learning.features import BOTH, EVERY, PEERED, RANKED, VALUE, Features
from goldtrace.learning.scoring import gather, sharpened, spread
from goldtrace.learning.signals.matches import Views
from goldtrace.learning.statistics import Changes, SnapshotStatistics

_SIMILAR, _SIMILAR_POWER = 60, 3


def add_changes(
    sheet: Features,
    survey: SnapshotStatistics,
    changes: Changes,
    views: Views,
    anchors: Anchors,
    leads: Floats,
) -> None:
    def files_of(weights: np.ndarray) -> Floats:
        return spread(changes.files, weights * changes.shares)

    found = changes.messages.look_up(
        views.title, views.prose, views.opening, views.code, views.change, views.touched
    )
    by_title, by_prose = found.bm25(views.title), found.bm25(views.prose)
    similar = sharpened(by_prose, _SIMILAR, _SIMILAR_POWER)
    usual = np.sqrt(changes.counts + 1)
    sheet.add("history.similar", files_of(similar), EVERY)
    sheet.add("history.similar_title", files_of(sharpened(by_title, _SIMILAR, _SIMILAR_POWER)), RANKED)
    sheet.add("history.similar_opening", files_of(sharpened(found.bm25(views.opening), _SIMILAR, 3)) / usual)
    sheet.add("history.most_similar", files_of(sharpened(by_prose, 5, 6)), BOTH)
    sheet.add("history.similar_lately", files_of(similar * 0.5 ** (changes.days / 30)), BOTH)
    sheet.add("history.topic", gather(changes.by_file, by_prose**2 * changes.shares) / usual**2)
    sheet.add("history.similar_for_its_rate", sheet["history.similar"] / usual, PEERED)
    sheet.add("history.similar_code", files_of(sharpened(found.bm25(views.code), _SIMILAR, 2)))
    sheet.add("history+given.similar_change", files_of(sharpened(found.bm25(views.change), _SIMILAR, 3)))
    sheet.facts["history.best_message"] = by_title.max(initial=0) / (sum(map(found.rarity, views.title)) or 1)

    shared = spread(changes.by_file, anchors.weights / (changes.counts + 1))
    together = files_of(shared)
    sheet.add("history+given.together", together, EVERY)
    sheet.add("history+given.together_lately", files_of(shared * changes.freshness), PEERED)
    sheet.add("history+given.together_for_its_rate", together / usual, PEERED)
    sheet.add("history+given.only_together", files_of(shared > 0) / usual**2, VALUE)
    sheet.add("history+given.together_similar", files_of(shared * by_prose**2), RANKED)
    sheet.add(
        "history+given.last_together", files_of(sharpened((shared > 0) * changes.freshness, 3, 1)), VALUE
    )
    sheet.facts["history+given.changes"] = int(np.count_nonzero(shared))
    nearby = files_of(spread(changes.by_file, sheet["path+given.same_folder"] / (changes.counts + 1)))
    sheet.add("history+given.with_folder", nearby / usual)
    for name, role in (("source", survey.is_source), ("test", survey.is_test)):
        with_leads = files_of(spread(changes.by_file, leads * role / (changes.counts + 1)))
        sheet.add(f"history.with_lead_{name}", with_leads)

    for name, rate in changes.rates.items():
        sheet.add(f"history.{name}", rate, RANKED if name == "last_1000" else BOTH)
    sheet.add("history.folder_rate", survey.folders.total(changes.rates["last_100"]))
    sheet.add("history.rate_for_its_size", changes.counts / (survey.text.field.lengths + 200))
    sheet.add("history.idle_days", changes.idle_days, VALUE)
    sheet.add("history.age_days", changes.age_days, VALUE)
