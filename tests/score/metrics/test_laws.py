"""What must hold of the metrics for any ranking."""

from dataclasses import dataclass, replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldtrace.score.case import Case
from goldtrace.score.catalog import directions
from goldtrace.score.packing import file_excerpt
from goldtrace.score.settings import ScoreSettings
from support.metrics import every_value

SETTINGS = ScoreSettings(cutoffs=(1, 2, 3, 5, 9), budgets=(1, 5, 12, 30, 999), snippet_budget=25)
PATHS = list("abcdefgh")
BY_RANK = ("mrr", "oracle_mrr", "map", "ndcg", "recall", "hit", "acc", "precision", "f0.5")

spans = st.tuples(st.integers(1, 6), st.integers(0, 3)).map(lambda pair: (pair[0], sum(pair)))


@dataclass(frozen=True)
class Answered:
    """A small snapshot, a task's gold, and a ranking."""

    texts: dict
    gold: dict
    ranked: list
    shown: dict

    def text(self, path):
        return self.texts[path]

    def excerpt(self, path):
        return file_excerpt(path, self.texts[path], 20)

    def definitions(self, path):
        return [{"qualified": f"f{line}", "start_line": line, "end_line": line + 2} for line in (1, 4, 7)]

    def scores(self, failed=False, **settings):
        gold = [
            {"path": path, "start_line": start, "end_line": end, "definition": f"f{start - (start - 1) % 3}"}
            for path, places in self.gold.items()
            for start, end in places
        ]
        hits = [
            {"path": path, "spans": [{"start_line": a, "end_line": b} for a, b in self.shown.get(path, ())]}
            for path in self.ranked
        ]
        return every_value(Case(gold, hits, self, replace(SETTINGS, **settings), failed))


by_path = st.dictionaries(st.sampled_from(PATHS), st.lists(spans, min_size=1, max_size=2), min_size=1)
texts = st.sampled_from(["", " \n", "w\n" * 9, "\n\nw w w\r\nw(x)\n", "w " * 30, "x\ny\nz"])
answers = st.builds(
    Answered,
    st.fixed_dictionaries(dict.fromkeys(PATHS, texts)),
    by_path,
    st.lists(st.sampled_from(PATHS), unique=True),
    by_path | st.just({}),
)


def by_rank(scores):
    return {name: value for name, value in scores.items() if name.partition("@")[0] in BY_RANK}


def ascends(values):
    return all(low <= high + 1e-12 for low, high in pairwise(values))


@given(answers)
def test_every_metric_is_bounded_and_no_worse_than_a_failure(answer):
    scores, worst = answer.scores(), replace(answer, ranked=[]).scores(failed=True)
    assert scores.keys() == directions(SETTINGS).keys()
    for name, sign in directions(SETTINGS).items():
        assert ascends([0, scores[name], 25 if name == "tokens@25" else 1]), name
        assert sign * scores[name] >= sign * worst[name], name


@given(answers, st.integers(1, 40))
def test_a_deeper_cutoff_or_a_larger_budget_finds_no_less(answer, more):
    scores, roomier = answer.scores(), answer.scores(snippet_budget=25 + more)
    for name in ("recall", "hit"):
        assert ascends(scores[f"{name}@{k}"] for k in SETTINGS.cutoffs)
    assert ascends([*(scores[f"bcy@{budget}"] for budget in SETTINGS.budgets), scores["recall@9"]])
    for name in ("line_recall", "definition_recall", "tokens"):
        assert scores[f"{name}@25"] <= roomier[f"{name}@{25 + more}"]


@given(answers)
def test_the_metrics_bound_each_other(answer):
    scores = answer.scores()
    assert ascends([scores["hit@1"], scores["mrr"], scores["oracle_mrr"]])
    assert scores["hit@1"] == scores["acc@1"] == scores["precision@1"] == scores["ndcg@1"]
    assert ascends([scores["map"], scores["recall@9"]])
    for k in SETTINGS.cutoffs:
        assert max(scores[f"{name}@{k}"] for name in ("acc", "recall", "ndcg")) <= scores[f"hit@{k}"]
    means = [("", "f0.5", k) for k in SETTINGS.cutoffs] + [("line_", "f1", 25), ("definition_", "f1", 25)]
    for of, mean, at in means:
        low, high = sorted(scores[f"{of}{name}@{at}"] for name in ("precision", "recall"))
        assert ascends([low, scores[f"{of}{mean}@{at}"], high])


@given(answers)
def test_moving_gold_up_never_hurts(answer):
    before = answer.scores()
    for at, (above, path) in enumerate(pairwise(answer.ranked)):
        if path in answer.gold and above not in answer.gold:
            after = replace(
                answer, ranked=[*answer.ranked[:at], path, above, *answer.ranked[at + 2 :]]
            ).scores()
            assert all(after[name] >= before[name] for name in by_rank(before))
            assert after["map"] > before["map"] and after["ndcg@9"] > before["ndcg@9"]


@given(answers)
def test_exactly_the_gold_is_perfect(answer):
    scores = by_rank(replace(answer, ranked=list(answer.gold)).scores(cutoffs=[len(answer.gold), 9]))
    assert scores == pytest.approx(dict.fromkeys(scores, 1))


@given(answers)
def test_misses_after_the_last_gold_file_cost_only_precision(answer):
    rest = [path for path in PATHS if path not in answer.ranked and path not in answer.gold]
    before, after = answer.scores(), replace(answer, ranked=answer.ranked + rest).scores()
    kept = [name for name in before if name.startswith((*BY_RANK[:7], "bcy", "line_recall"))]
    assert {name: after[name] for name in kept} == {name: before[name] for name in kept}


@given(answers, st.permutations(PATHS))
def test_names_and_the_order_or_repeating_of_gold_rows_change_nothing(answer, others):
    name = dict(zip(PATHS, others, strict=True))
    renamed = Answered(
        {name[path]: text for path, text in answer.texts.items()},
        {name[path]: places[::-1] * 2 for path, places in reversed(answer.gold.items())},
        [name[path] for path in answer.ranked],
        {name[path]: places for path, places in answer.shown.items()},
    )
    assert renamed.scores() == answer.scores()
