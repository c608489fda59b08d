import random

import numpy as np
import pytest

from goldtrace.arms.protocol import Request
from goldtrace.errors import InputError
from goldtrace.io.git.patches import Hunk
from goldtrace.learning.candidates import find_candidates
from goldtrace.learning.features import leaving_out
from goldtrace.learning.model import CONFIDENCE_DEPTH, confidence_inputs, confidence_of
from goldtrace.learning.query import Query
from goldtrace.learning.statistics_builder import statistics_of
from goldtrace.learning.training import stage
from goldtrace.learning.training.examples import TrainingQuery, variants
from goldtrace.learning.training.stage import CandidateList, as_forest, boost, train
from goldtrace.tasks.mine.edits import Edit
from support.histories import History
from support.stages import harness

SIGNALS = ["lexical.a", "lexical.b", "path.c"]


def noisy_lists(count, seed):
    rng = np.random.default_rng(seed)
    for number in range(count):
        values = (rng.normal(size=(30, 3)) * rng.uniform(0.1, 2)).astype(np.float32)
        gold = np.arange(30) == (values[:, 0] + values[:, 1] + rng.gumbel(size=30)).argmax()
        yield CandidateList("repo", "commit2code", f"base{number}", f"change{number}", values, gold)


def test_the_forest_scores_as_lightgbm_does_even_at_its_thresholds(monkeypatch):
    for name, value in {"extra_trees": False, "feature_fraction": 1, "min_data_in_leaf": 5}.items():
        monkeypatch.setitem(stage._PARAMETERS, name, value)
    lists = list(noisy_lists(300, 0))
    booster = boost(lists, 30, 0, 1, None)
    forest = as_forest(booster)
    edges = forest.threshold[np.isfinite(forest.threshold)]
    edges = np.concatenate([edges, np.nextafter(edges, np.float32(np.inf))])
    values = np.vstack([*(listed.values for listed in lists), np.repeat(edges[:, None], 3, axis=1)])
    assert np.isfinite(forest.threshold).all(axis=1).any(), "no tree has every leaf"
    assert forest.scores(values) == pytest.approx(booster.predict(values), abs=1e-5)


def test_training_ignores_the_thread_count_and_gives_a_calibrated_confidence():
    one, two = (train(list(noisy_lists(1500, 0)), SIGNALS, 200, 0, threads, None) for threads in (1, 2))
    assert all(map(np.array_equal, one.forest, two.forest))
    said, right = [], []
    for listed in noisy_lists(2000, 1):
        scores = one.forest.scores(listed.values)
        said.append(confidence_of(one.confidence, confidence_inputs(scores, listed.values, SIGNALS)))
        right.append(listed.is_gold[np.argsort(-scores)[:CONFIDENCE_DEPTH]].any())
    thirds = np.array_split(np.argsort(said), 3)
    promised, kept = ([np.mean(np.array(side)[third]) for third in thirds] for side in (said, right))
    assert kept[2] > kept[0] + 0.3
    assert promised == pytest.approx(kept, abs=0.08)


def test_too_few_examples_are_refused():
    with pytest.raises(InputError, match="only 3 examples"):
        train(list(noisy_lists(3, 0)), SIGNALS, 5, 0, 1, None)


def test_history_changes_no_other_signal(tmp_path, stages):
    """The model without history is trained on examples that were made with it."""
    history = History(tmp_path / "wide")
    history.commit("Start", {f"src/f{n:03}.py": "item = 1\n" * (200 - n) for n in range(160)})
    history.commit("Count each item", {"src/zz.py": "pass\n" * 900})
    snapshot, query = stages.head_of(history), Query(Request("id", "count item"))
    rich, bare = (
        find_candidates(statistics_of(snapshot, past), query)
        for past in (harness(snapshot).past(snapshot), None)
    )
    assert snapshot.place("src/zz.py") in set(rich.files) - set(bare.files)
    assert leaving_out(rich.table.signals, ["history"]) == bare.table.signals
    columns = [rich.table.signals.index(signal) for signal in bare.table.signals]
    assert np.array_equal(rich.table.values[rich.from_tree][:, columns], bare.table.values)


def test_a_change_is_also_asked_as_a_failure_and_as_a_review():
    source = Edit("cart.go", "source", [Hunk(5, [b"+func (c *Cart) Drain() {}"], b"@@ -4,0 +5 @@")])
    test = Edit(
        "cart_test.go", "test", [Hunk(9, [b"+func TestDrain() {", b"+\tc.Drain()"], b"@@ -8,0 +9,2 @@")]
    )

    def derived(kind):
        task = TrainingQuery(
            kind, Request("id", "Drain carts", given=("cart.go",), want="related"), ["cart_test.go"]
        )
        own, other = variants(task, "", [source, test], random.Random(0))
        assert own == task
        return other

    failure, review = derived("code2test"), derived("edit2ripple")
    query = Query(failure.request)
    assert (query.is_test_output, query.trace.missing, query.given) == (True, ["Drain"], ())
    assert failure.gold == ["cart.go"]
    assert sorted([*review.request.given, *review.gold]) == ["cart.go", "cart_test.go"]


def test_the_model_of_functions_learns_what_their_files_scores_leave_out():
    signals, tests = [stage.FILE_SCORE, *SIGNALS[1:]], list(noisy_lists(500, 1))
    model = stage.train_functions(list(noisy_lists(1000, 0)), signals, 100, 0, 1, None)

    def first_is_gold(added):
        return np.mean([one.is_gold[(one.values[:, 0] + added(one.values)).argmax()] for one in tests])

    assert first_is_gold(model.forest.scores) > first_is_gold(lambda _: 0) + 0.05
    assert stage.train_functions(tests[:3], signals, 5, 0, 1, model) is model
