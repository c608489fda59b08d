"""`selective_success@20`: answer well when there is gold, and abstain when there is none.

An arm abstains outright, or by a confidence below a threshold fitted on other folds. That needs all
repositories at once, so it is scored after their tables are merged.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from goldtrace.io import schemas
from goldtrace.io.arrow import empty_table
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row, from_rows
from goldtrace.tasks.candidate import QUESTION

DEPTH = 20
FOLDS = 5
METRIC_BY_SORT = {
    "natural": f"selective_success@{DEPTH}",
    "counterfactual": f"selective_success_counterfactual@{DEPTH}",
}


def selective_scores(tasks: Sequence[Row], scores: pa.Table, outcomes: pa.Table) -> pa.Table:
    """Score one arm's abstention: for each sort of no-gold task, on those tasks and all that have gold.

    A hit is read from the MRR in the arm's `scores`, so that it is in the same view of the ranking.
    """
    tasks = [task for task in tasks if task["kind"] != QUESTION]
    sorts = sorted({task["no_gold"] for task in tasks} - {None})
    if not sorts:
        return empty_table(schemas.SCORES)
    scored = zip(*(scores[name].to_pylist() for name in ("task_id", "metric", "value")), strict=True)
    hit = {task_id for task_id, metric, value in scored if metric == "mrr" and value >= 1 / DEPTH}
    outcome_by_task = {row["task_id"]: row for row in outcomes.to_pylist()}
    rows = []
    for sort in sorts:
        pool = [task | outcome_by_task[task["task_id"]] for task in tasks if task["no_gold"] in (None, sort)]
        if not (pool := [task for task in pool if task["status"] != "not_run"]):
            continue
        for task, answered in zip(pool, _cross_validated_answers(pool), strict=True):
            right = not answered if task["no_gold"] else answered and task["task_id"] in hit
            value = float(right and task["status"] != "failed")
            rows.append(
                {
                    "task_id": task["task_id"],
                    "arm": task["arm"],
                    "metric": METRIC_BY_SORT[sort],
                    "value": value,
                }
            )
    return from_rows(rows, schemas.SCORES)


def best_threshold(confidence: NDArray[np.float64], positive: NDArray[np.bool_]) -> float:
    """The lowest threshold at which "answer if confidence >= it" has the best balanced accuracy."""
    levels = np.unique(confidence[np.isfinite(confidence)])
    if positive.all() or not positive.any() or not len(levels):
        return -np.inf
    thresholds = np.concatenate([[-np.inf], (levels[1:] + levels[:-1]) / 2, [np.inf]])
    positives_below, negatives_below = (
        np.searchsorted(np.sort(confidence[side]), thresholds) for side in (positive, ~positive)
    )
    # Balanced accuracy times both class sizes, less a constant: whole numbers, so ties are exact.
    return float(
        thresholds[np.argmax(negatives_below * positive.sum() - positives_below * (~positive).sum())]
    )


def _cross_validated_answers(pool: Sequence[Row]) -> NDArray[np.bool_]:
    """Whether the arm counts as answering each task, by a threshold that is fitted on the other folds."""
    column = "repo" if len({task["repo"] for task in pool}) >= FOLDS else "group_id"
    order = {name: place for place, name in enumerate(sorted({task[column] for task in pool}, key=stable_id))}
    fold = np.array([order[task[column]] % FOLDS for task in pool])
    positive = np.array([task["no_gold"] is None for task in pool])
    has_ranking = np.array([task["status"] == "ok" for task in pool])
    confidence = np.array([np.inf if task["confidence"] is None else task["confidence"] for task in pool])
    answered = np.zeros(len(pool), bool)
    for held_out in range(FOLDS):
        train, test = has_ranking & (fold != held_out), has_ranking & (fold == held_out)
        answered[test] = confidence[test] >= best_threshold(confidence[train], positive[train])
    return answered
