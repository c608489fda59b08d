import pytest

from goldtrace.report.results import Results
from goldtrace.report.sections.verdict import verdict

CLEAR = {
    "groups": 50,
    "ci_low": 0.05,
    "ci_high": 0.15,
    "p_holm": 0.002,
    "wins": 30,
    "losses": 9,
    "detectable": 0.07,
}


def judged(metric="mrr", sign=1, errors=None, **arms):
    config = {
        "compare": {"baseline": "base", "primary_metric": metric, "alpha": 0.05},
        "run": {"candidates": "all"},
    }
    results = Results({}, {"config": config, "arms": ["base", *arms], "repositories": []}, {metric: sign})
    rows = {
        arm: CLEAR | {"arm": arm, "baseline": "base", "metric": metric, "stratum": "all"} | row
        for arm, row in arms.items()
    }
    results.comparisons = {(arm, "all", metric): row for arm, row in rows.items()}
    results.means = {
        (arm, "all", metric): {"mean": 0.4 + rows.get(arm, {}).get("delta", 0)} for arm in results.arms
    }
    results.tasks = []
    results.outcomes = {
        arm: [{"status": "failed" if error else "ok", "error": error} for error in own]
        for arm, own in (errors or {}).items()
    }
    return verdict(results, with_errors=True)


def test_winners_are_named_with_size_and_certainty():
    headline, findings, _ = judged(
        low={"delta": -0.1}, top={"delta": 0.1}, unsure={"delta": 0.2, "p_holm": 0.06}
    )
    assert headline == "top beats the baseline, base, on MRR."
    assert [(f.arm, f.outcome) for f in findings] == [
        ("unsure", "inconclusive"),
        ("top", "better"),
        ("low", "worse"),
    ]
    assert findings[1].claim == "top beats base by 0.100 (0.500 against 0.400)."
    assert findings[1].evidence == "95% interval +0.050 to +0.150, p = 0.002. Better on 30 tasks, worse on 9."
    assert "too few tasks to tell differences under about 0.070" in findings[0].evidence


def test_a_higher_cost_is_worse():
    assert judged("tokens@8k", -1, dear={"delta": 0.1}).headline.endswith("on Tokens@8k; dear is worse.")


def test_too_few_changes_give_no_winner():
    few = {"delta": 0.5, "groups": 3, "ci_low": None, "ci_high": None, "p_holm": 0.25}
    assert judged(arm=few).headline.startswith("There are too few tasks to tell")


@pytest.mark.parametrize(("arms", "needed"), [(1, 6), (2, 7), (3, 7), (4, 8), (7, 9)])
def test_too_few_goes_by_the_correction_in_force(arms, needed):
    def swept(groups):
        row = {"delta": 0.5, "groups": groups, "p_holm": arms * 2 / 2**groups}
        return judged(**{f"arm{n}": row for n in range(arms)})

    assert {f.outcome for f in swept(needed).findings} == {"better"}
    headline, findings, _ = swept(needed - 1)
    assert headline.startswith("There are too few tasks to tell")
    assert findings[0].evidence.endswith(f"a verdict needs at least {needed}.")


def test_nothing_beats_a_baseline_that_mostly_failed():
    headline, findings, _ = judged(errors={"base": ["timeout", "503", "503", None]}, arm={"delta": 0.4})
    assert headline == "The baseline, base, failed on 3 of 4 tasks (503), so there is no verdict."
    assert [f.outcome for f in findings] == ["failed"]


def test_a_rival_that_mostly_failed_is_not_called_worse():
    headline, *_ = judged(errors={"bad": ["503"] * 4}, bad={"delta": -0.4}, good={"delta": 0.1})
    assert headline == (
        "good beats the baseline, base, on MRR. "
        "bad failed on 4 of 4 tasks (503), so there is no verdict on it."
    )


@pytest.mark.parametrize(
    ("errors", "outcome"),
    [
        (["503", None, None], "better"),
        (["returned nothing", "returned nothing", None], "better"),
        (["gave no file as its answer (turn limit)"] * 3, "better"),
        (["returned nothing"] * 3, "failed"),
        (["not in the run file", "not in the run file", None], "failed"),
    ],
)
def test_misses_and_rare_failures_leave_the_verdict(errors, outcome):
    assert judged(errors={"base": errors}, arm={"delta": 0.1}).findings[0].outcome == outcome
