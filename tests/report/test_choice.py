"""The advice on which arm to use."""

import json

import numpy as np
import pytest

from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.report.publish import PublishOptions, contents
from goldtrace.report.results import Results, results_in
from goldtrace.report.sections.choice import advice, choice
from goldtrace.report.terminal import closing_words
from goldtrace.score.compare.pairs import all_pairs
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config

TOP = [1.0, 0.5] * 20
CLOSE = [0.5, 1.0] * 19 + [0.5, 0.5]
LOW = [0.25] * 40


def chosen(scores, ms=(), tokens=(), settings=(), kinds=("commit2code",), metric="mrr", sign=1):
    """The choice among arms with these scores by task. The last arm is the baseline."""
    arms, count = list(scores), len(next(iter(scores.values())))
    common = {"repo": "r", "language": "go", "split": "test", "leak_path": False, "tags": []}
    tasks = [
        common | {"task_id": f"t{at}", "group_id": f"t{at}", "kind": kinds[at % len(kinds)]}
        for at in range(count)
    ]
    rows = [
        {"task_id": task["task_id"], "arm": arm, "repeat": 0, "metric": name, "value": value}
        for arm in arms
        for task, score in zip(tasks, scores[arm], strict=True)
        for name, value in ((metric, score), ("tokens@8k", dict(tokens).get(arm, 8000)))
    ]
    compared = CompareSettings(arms[-1], primary_metric=metric, resamples=2000)
    tables = {"scores": from_rows(rows, schemas.SCORES)}
    tables |= compare(tasks, tables["scores"], arms, {metric: sign}, compared)._asdict()
    config = as_plain(Config(compare=compared)) | {"arms": dict(settings)}
    results = Results({}, {"config": config, "arms": arms}, {metric: sign})
    results.table, results.tasks = tables.get, tasks
    results.outcomes = {
        arm: [{"task_id": task["task_id"], "status": "ok", "ms": dict(ms).get(arm)} for task in tasks]
        for arm in arms
    }
    return choice(results)


def test_a_clear_leader_is_advised_whatever_it_costs():
    facts = chosen({"top": TOP, "base": LOW}, ms={"top": 900, "base": 1})
    assert advice(facts) == ["Use top: it has the best MRR, clearly ahead of base."]


def test_the_lowest_cost_is_the_best_score():
    facts = chosen({"dear": TOP, "cheap": LOW}, metric="usd", sign=-1)
    assert advice(facts)[0].startswith("Use cheap:")


def test_of_the_arms_level_with_the_best_the_quickest_and_the_leanest_are_named_with_the_risk():
    scores = {"top": TOP, "quick": CLOSE, "lean": CLOSE, "base": LOW}
    facts = chosen(
        scores, ms={"top": 90, "quick": 20, "lean": 80, "base": 1}, tokens={"lean": 900, "base": 9}
    )
    risk = f"may be up to {-facts['jobs'][0]['arms']['quick']['ci_low']:.3f} behind."
    assert 0.1 < -facts["jobs"][0]["arms"]["quick"]["ci_low"] < 0.2
    assert advice(facts) == [
        "top has the best MRR, but 40 tasks cannot tell it apart from lean and quick.",
        f"quick is quicker (20 ms against 90), and {risk}",
        f"lean is leaner (900 tokens against 8,000), and {risk}",
    ]


def test_a_quick_arm_that_is_level_is_named_though_a_steadier_one_above_it_is_clearly_behind():
    scores = {"top": TOP, "steady": [score - 0.01 for score in TOP], "quick": CLOSE, "base": LOW}
    facts = chosen(scores, ms={"top": 90, "steady": 1, "quick": 20, "base": 1})
    assert [own["standing"] for own in facts["jobs"][0]["arms"].values()] == [
        "best",
        "behind",
        "level",
        "behind",
    ]
    assert advice(facts)[1].startswith("quick is quicker")


def test_a_fusion_takes_the_time_of_the_arms_that_it_fuses():
    scores, settings = {"top": TOP, "rrf": CLOSE, "base": LOW}, {"rrf": {"of": ["top", "base"]}}
    facts = chosen(scores, ms={"top": 90, "rrf": 1, "base": 4}, settings=settings)
    assert facts["costs"]["rrf"]["latency_ms"] == 95
    assert advice(facts)[1].startswith("It is the best guess: no close rival")


def test_an_arm_without_times_is_neither_quick_nor_slow():
    facts = chosen({"top": TOP, "untimed": CLOSE}, ms={"top": 90})
    assert advice(facts) == ["top has the best MRR, but 40 tasks cannot tell it apart from untimed."]


def test_too_few_tasks_give_no_advice_and_call_no_arm_level():
    facts = chosen({"top": TOP[:4], "base": LOW[:4]}, ms={"top": 900, "base": 1})
    assert advice(facts) == ["top has the best MRR, but 4 tasks cannot settle which arm to use."]


def test_kinds_that_clearly_disagree_are_not_pooled():
    scores = {"search": [1.0, 0.25] * 20, "tester": [0.5, 1.0] * 20, "base": [0.1] * 40}
    facts = chosen(scores, kinds=("commit2code", "code2test"))
    assert [job["stratum"] for job in facts["jobs"]] == ["kind=code2test", "kind=commit2code"]
    assert advice(facts) == [
        "It depends on the job. The best MRR is that of tester for finding tests; "
        "search for finding code from a title."
    ]


def test_nothing_is_pooled_if_the_verdict_finds_that_an_arms_kinds_disagree():
    scores = {"top": [1.0] * 40, "uneven": [0.75, 0.25] * 20, "base": [0.5] * 40}
    facts = chosen(scores, kinds=("commit2code", "code2test"))
    assert [job["arms"]["uneven"]["mean"] for job in facts["jobs"]] == [0.25, 0.75]
    assert advice(facts) == ["top has the best MRR at every job."]


def test_among_equal_arms_the_luckiest_is_rarely_clearly_ahead_of_any():
    random, arms, claims = np.random.default_rng(0), list("abcdefgh"), 0
    for _ in range(60):
        pairs = all_pairs(arms, random.random((30, 8)), np.ones(30), CompareSettings(resamples=1500))
        claims += any(pair["p_holm"] < 0.05 for pair in pairs.values())
    assert claims <= 6  # uncorrected, about half of the runs would have one


def test_oracles_and_arms_that_missed_tasks_do_not_compete(traced):
    out, summary = traced
    facts = summary["choice"]
    assert facts["left_out"] == {"quick": "not run on 1 task", "cheat": "oracle"}
    assert facts["advice"].startswith("slow has the best MRR of the arms that ran on every task")
    assert facts["costs"]["slow"] == {"latency_ms": 2000, "tokens": 800, "is_agent": True}
    for text in (
        closing_words(out),
        *((out / name).read_text("utf-8") for name in ("summary.md", "report.html")),
    ):
        assert "slow has the best MRR of the arms" in " ".join(text.split())


@pytest.mark.parametrize("timings", [True, False])
def test_times_are_published_only_if_asked(traced, timings):
    run = results_in(traced[0], json.loads((traced[0] / "provenance.json").read_bytes()))
    page = contents(run, traced[0], PublishOptions(timings=timings))[0]["index.html"]
    section = page.partition('<section id="choice">')[2].partition("</section>")[0]
    assert "slow has the best MRR" in section and ("2,000" in section) == timings
