import numpy as np

from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.score.selective import best_threshold, selective_scores


def successes(cases, repos=1):
    """Each case is (no_gold sort, status, confidence, gold rank). Gives values by metric, in that order."""
    tasks, scores, outcomes = [], [], []
    for number, (sort, status, confidence, rank) in enumerate(cases):
        key = {"task_id": str(number), "arm": "arm"}
        tasks.append(
            {"task_id": str(number), "group_id": str(number), "repo": str(number % repos), "no_gold": sort}
            | {"kind": "no_gold" if sort else "commit2code"}
        )
        outcomes.append(key | {"status": status, "confidence": confidence})
        scores += [] if sort else [key | {"metric": "mrr", "value": 1 / rank if rank else 0}]
    tables = map(from_rows, (scores, outcomes), (schemas.SCORES, schemas.OUTCOMES))
    found = {}
    for row in selective_scores(tasks, *tables).to_pylist():
        found.setdefault(row["metric"], []).append(row["value"])
    return found


def test_without_no_gold_tasks_there_is_no_such_metric():
    assert successes([(None, "ok", 1, 1)]) == {}


def test_only_an_abstention_is_right_on_no_gold_and_only_a_hit_otherwise():
    negatives = [("natural", status, None, 0) for status in ("abstained", "failed", "ok")]
    positives = [(None, "ok", None, 20), (None, "ok", None, 21), (None, "abstained", None, 0)]
    assert successes(negatives + positives) == {"selective_success@20": [1, 0, 0, 1, 0, 0]}


def test_natural_and_counterfactual_are_fitted_apart():
    cases = (
        [(None, "ok", 0.5, 1)] * 10
        + [("counterfactual", "ok", 0.1, 0)] * 10
        + [("natural", "ok", 0.9, 0)] * 10
    )
    assert successes(cases) == {
        "selective_success_counterfactual@20": [1] * 20,
        "selective_success@20": [1] * 10 + [0] * 10,
    }


def test_a_threshold_is_never_fitted_on_the_repository_it_judges():
    # Only the first repository's no-gold tasks score as high as 0.6, so no other fold can teach that.
    negatives = [("natural", "ok", 0.6 if n % 5 == 0 else 0.1, 0) for n in range(20)]
    values = successes(negatives + [(None, "ok", 0.8, 1)] * 20, repos=5)["selective_success@20"]
    assert values == [0, 1, 1, 1, 1] * 4 + [1] * 20


def test_the_threshold_has_the_best_balanced_accuracy():
    random = np.random.default_rng(0)
    for _ in range(50):
        positive = np.arange(40) < 31
        confidence = np.round(random.normal(positive * 0.8), 1)
        accuracy = [
            (confidence[positive] >= t).mean() + (confidence[~positive] < t).mean()
            for t in (best_threshold(confidence, positive), *confidence, np.inf)
        ]
        assert accuracy[0] >= max(accuracy) - 1e-12
