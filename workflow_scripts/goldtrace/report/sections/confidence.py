"""The Confidence section, which is only published: whether an arm's confidence predicts its hits."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

from goldtrace.io.parquet import Row
from goldtrace.report.blocks import ReportSection
from goldtrace.report.privacy import Publication, PublishedTable
from goldtrace.report.results import Results
from goldtrace.score.compare.statistics import MIN_GROUPS, Floats
from goldtrace.score.selective import METRIC_BY_SORT

_PARTS = 4
_DRAWS_AT_ONCE = 200


def _published(results: Results, _: Publication) -> Iterator[PublishedTable]:
    quarters: list[Row] = []
    abstention: list[Row] = []
    for arm in results.ranked_arms:
        answered = [row for row in results.outcomes[arm] if row["status"] in ("ok", "abstained")]
        if any(row["confidence"] is not None for row in answered):
            confidence = {row["task_id"]: row["confidence"] or 0.0 for row in answered}
            first = {task: rank for task, rank in results.first_ranks(arm).items() if task in confidence}
            quarters += ({"arm": arm} | row for row in _quarters(confidence, first))
            abstention += _abstention(results, arm, confidence, first)
    yield PublishedTable(
        "confidence", "Tasks with gold in quarters, from the least confident", quarters, ["arm"]
    )
    yield PublishedTable(
        "abstention",
        "How well confidence tells tasks with gold from those without",
        abstention,
        ["arm", "no_gold"],
    )


SECTION = ReportSection("confidence", "Confidence", published=_published, on_questions=False)


def _quarters(confidence: dict[str, float], first: dict[str, float]) -> Iterator[Row]:
    if len(first) < _PARTS:
        return
    ordered = sorted(first, key=lambda task: (confidence[task], task))
    for quarter, tasks in enumerate(np.array_split(ordered, _PARTS), start=1):
        yield {"quarter": quarter, "tasks": len(tasks)} | {
            "mean_confidence": fmean(confidence[task] for task in tasks),
            "hit@5": fmean(first[task] <= 5 for task in tasks),
        }


def _abstention(
    results: Results, arm: str, confidence: dict[str, float], first: dict[str, float]
) -> Iterator[Row]:
    """How well confidence separates tasks with gold from each sort without. The bootstrap draws tasks."""
    from scipy.stats import bootstrap

    for sort, metric in METRIC_BY_SORT.items():
        without = [task["task_id"] for task in results.tasks if task["no_gold"] == sort]
        sides = [
            np.sort([confidence[task] for task in side if task in confidence]) for side in (first, without)
        ]
        if not all(map(len, sides)) or not (selective := results.means.get((arm, "all", metric))):
            continue
        low = high = None
        if min(map(len, sides)) >= MIN_GROUPS:
            settings = results.config["compare"]
            draws = {"n_resamples": settings["resamples"], "rng": settings["seed"], "batch": _DRAWS_AT_ONCE}
            low, high = bootstrap(sides, _area, method="percentile", **draws).confidence_interval
        yield (
            {"arm": arm, "no_gold": sort, "with_gold": len(sides[0]), "without_gold": len(sides[1])}
            | {"roc_area": float(_area(sides[0], sides[1])), "ci_low": low, "ci_high": high}
            | {"selective_success@20": selective["mean"]}
            | {"always_answering": sum(rank <= 20 for rank in first.values()) / selective["n"]}
            | {"always_abstaining": len(without) / selective["n"]}
        )


def _area(with_gold: Floats, without: Floats, axis: int = -1) -> Floats:
    """The area under the ROC curve: the chance that a task with gold gets the higher confidence."""
    from scipy.stats import rankdata

    count, others = with_gold.shape[axis], without.shape[axis]
    ranks = rankdata(np.concatenate([with_gold, without], axis), axis=axis)
    return np.asarray((ranks[..., :count].sum(axis) - count * (count + 1) / 2) / (count * others))
