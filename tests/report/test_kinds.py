import numpy as np
import pytest

from goldtrace.cli.gate.comment import as_markdown
from goldtrace.cli.gate.decision import Decision, verdict_on
from goldtrace.cli.gate.measures import scored
from goldtrace.cli.gate.versions import Versions
from goldtrace.report.sections.leaderboard import leaderboard, short_table
from goldtrace.report.sections.verdict import verdict
from support.kinds import compared_by_kind

WIN, LOSS, NOISE = [0.4, 0.3] * 10, [-0.5, -0.3] * 10, [0.5, -0.5] * 10
ROUGH_LOSS = [-0.5, -0.5, -0.5, 0.5] * 6


def test_a_search_tool_that_wins_at_search_is_not_called_worse():
    results = compared_by_kind(commit2code=WIN, code2test=LOSS, edit2ripple=LOSS)
    pooled = results.comparison("tool")
    assert (results.tested_side(pooled), results.side(pooled)) == (-1, 0)
    headline, (finding,), _ = verdict(results)
    assert headline == (
        "On MRR, tool and base win at different jobs: tool leads at finding code from a title (+0.350), "
        "and trails at finding tests (-0.400) and at finding related files (-0.400)."
    )
    assert finding.outcome == "mixed"
    assert finding.kinds == {"commit2code": "better", "code2test": "worse", "edit2ripple": "worse"}
    assert "-0.150" not in finding.claim + finding.evidence
    assert short_table(results, leaderboard(results))[2][:5] == ["tool", "0.350", "mixed", "", ""]


@pytest.mark.parametrize(
    ("kinds", "outcome", "words"),
    [
        # One side is only suggestive, but the kinds clearly differ.
        (
            ([0.5] * 6 + [-0.2] * 2, LOSS, LOSS),
            "mixed",
            "leads at finding code from a title (+0.325, unclear)",
        ),
        (
            ([0.5, 0.2], ROUGH_LOSS, ROUGH_LOSS),
            "worse",
            "trails base overall, but may lead at finding code from a title",
        ),
        (
            ([0.2] * 8, NOISE, NOISE),
            "inconclusive",
            "overall, but leads at finding code from a title (+0.200).",
        ),
        # A tie that falls just short of zero is no disagreement, and nor is a smaller win.
        ((WIN, WIN, [*NOISE, -0.1]), "better", "tool beats the baseline, base, on MRR."),
        ((WIN, WIN, [0.05] * 20), "better", "tool beats the baseline, base, on MRR."),
        ((LOSS, LOSS, LOSS), "worse", "on MRR; tool is worse."),
    ],
)
def test_headlines(kinds, outcome, words):
    named = dict(zip(("commit2code", "code2test", "edit2ripple"), kinds, strict=True))
    headline, (finding,), _ = verdict(compared_by_kind(**named))
    assert finding.outcome == outcome
    assert words in headline
    assert ("tool is worse" in headline) == ("tool is worse" in words)


def test_a_higher_cost_trails():
    (finding,) = verdict(compared_by_kind(-1, commit2code=WIN, code2test=LOSS)).findings
    assert finding.kinds == {"commit2code": "worse", "code2test": "better"}


def test_kinds_with_the_same_true_difference_seldom_disagree():
    random, kinds = np.random.default_rng(0), ("commit2code", "code2test", "edit2ripple")
    drawn = (random.normal(0, 0.2, (3, 10)) + random.normal(0, 0.1, 10) for _ in range(20))
    runs = (compared_by_kind(**dict(zip(kinds, values, strict=True))) for values in drawn)
    assert sum(results.by_kind("tool").disagree for results in runs) <= 2


@pytest.mark.parametrize(
    ("others", "tests", "margin", "status", "words"),
    [
        (WIN, [-0.1] * 20, 0.01, 1, ["Mixed, and worse on code2test:", "Its loss on code2test is past"]),
        (WIN, [-0.1] * 20, 0.2, 0, ["Mixed:", "No loss is both clear and past the margin of 0.2"]),
        (NOISE, [-0.1] * 8, 0.01, 1, ["Worse on code2test:", "trails at finding tests (-0.100)"]),
        (NOISE, [-0.1] * 8, 0.2, 0, ["Inconclusive:", "But the candidate trails at finding tests"]),
        (WIN, [*NOISE, -0.5], 0.01, 0, ["Better:", "| code2test | 21 | -0.024 |"]),
    ],
)
def test_the_gate_fails_on_a_clear_loss_in_one_kind(others, tests, margin, status, words):
    results = compared_by_kind(commit2code=others, code2test=tests, edit2ripple=others)
    found, measures = verdict_on(results, results.comparison("tool"), margin), scored(results, "tool")
    versions = Versions("tool", "base", "main", "c" * 40)
    decision = Decision(versions, margin, found, [], measures, {}, "", [], results.by_kind("tool"))
    assert decision.exit_status == status
    assert list(decision.as_json()["worse_on"]) == ["code2test"] * status
    assert [part for part in words if part not in as_markdown(decision)] == []
