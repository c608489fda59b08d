import numpy as np
import pytest

from goldtrace.cli.gate.comment import as_markdown, as_text
from goldtrace.cli.gate.decision import Decision, GateVerdict, VersionFailure, decide, failures_in
from goldtrace.cli.gate.measures import Measure, in_turns
from goldtrace.cli.gate.versions import Versions
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.report.results import Results
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare

VERSIONS = Versions("mine", "mine.base", "main", "c0ffee" * 6 + "0123")
LABELS = {"repo": "r", "kind": "k", "language": "go", "split": "dev", "leak_path": False, "tags": []}


def decided(differences, margin=0.01, direction=1, group_size=1, alpha=0.05):
    """The decision on tasks whose scores differ by so much, through the project's own statistics."""
    tasks = [LABELS | {"task_id": str(n), "group_id": str(n // group_size)} for n in range(len(differences))]
    rows = [
        {"task_id": str(n), "arm": arm, "metric": "mrr", "value": value}
        for n, difference in enumerate(differences)
        for arm, value in (("mine.base", 0.5), ("mine", 0.5 + difference))
    ]
    arms, signs, settings = (
        ["mine.base", "mine"],
        {"mrr": direction},
        CompareSettings(resamples=400, alpha=alpha),
    )
    row = compare(tasks, from_rows(rows, schemas.SCORES), arms, signs, settings).comparisons.to_pylist()[0]
    side = Results({}, {"config": {"compare": vars(settings)}, "arms": arms}, signs).tested_side(row)
    measures = [Measure("mrr", 0.5, 0.5 + row["delta"], row)]
    return Decision(VERSIONS, margin, decide(row, side, margin, alpha), [], measures, {}, "", [])


@pytest.mark.parametrize(
    ("differences", "options", "outcome", "status", "words"),
    [
        ([0.2] * 8, {}, "better", 0, "better on 8 tasks of 8"),
        ([-0.2] * 8, {}, "worse", 1, "past the margin of 0.01. The gate fails"),
        ([-0.2] * 8, {"margin": 0.3}, "worse", 0, "within the margin of 0.3. The gate passes"),
        ([0.2] * 8, {"direction": -1}, "worse", 1, "The gate fails"),
        ([-0.4, 0.3] * 4, {}, "inconclusive", 0, "more tasks would settle a difference of 0.050"),
        ([0.001, -0.001] * 4, {}, "inconclusive", 0, "enough to show a difference of 0.01"),
        ([0.1, -0.1] * 4, {"margin": 0}, "inconclusive", 0, "worse on 4. The gate passes"),
        ([-0.2] * 5 + [0], {}, "inconclusive", 0, "About 1 more task would"),
        ([0] * 8, {}, "inconclusive", 0, "the same MRR on all 8 tasks"),
        ([-0.2] * 8, {"group_size": 2}, "inconclusive", 0, "cannot fail. It needs at least 4 more tasks"),
        ([-0.2] * 7, {"alpha": 0.01}, "inconclusive", 0, "under 8 the gate cannot fail"),
    ],
)
def test_verdicts(differences, options, outcome, status, words):
    decision = decided(differences, **options)
    assert (decision.verdict.outcome, decision.exit_status) == (outcome, status)
    assert words in as_markdown(decision)


def test_so_many_more_tasks_do_settle_it_about_four_times_in_five():
    random = np.random.default_rng(0)
    first = random.normal(size=30)
    first = (first - first.mean()) / first.std(ddof=1) * 0.2 - 0.05
    verdict = decided(first).verdict
    assert verdict.outcome == "inconclusive"
    settled = [decided(random.normal(-0.05, 0.2, 30 + verdict.more_tasks)).exit_status for _ in range(100)]
    assert 0.7 <= np.mean(settled) <= 0.92


def test_a_miss_is_no_failure():
    outcomes = [
        ("ok", None),
        ("abstained", None),
        ("failed", "returned nothing"),
        ("failed", "returned no file of the snapshot"),
        ("failed", "timeout: 60 s"),
        *[("not_run", "not ready: 3 of 40 files")] * 2,
    ]
    assert failures_in({"arm": "mine", "status": status, "error": error} for status, error in outcomes) == [
        VersionFailure("mine", "not_run", "not ready: 3 of 40 files", 2),
        VersionFailure("mine", "failed", "timeout: 60 s", 1),
    ]


def test_the_versions_take_turns_to_go_first_after_an_untimed_question():
    calls = []

    def asker(arm):
        def ask(row):
            calls.append(arm + row["task_id"])
            return [], {"status": "ok", "error": None, "ms": len(calls)}

        return ask

    outcomes = list(in_turns({arm: asker(arm) for arm in "ab"}, [{"task_id": n} for n in "123"]))
    assert calls == ["a1", "b1", "a1", "b1", "b2", "a2", "a3", "b3"]
    assert [(row["arm"] + row["task_id"], row["ms"]) for row in outcomes] == list(
        zip(calls[2:], range(3, 9), strict=True)
    )


def test_an_arms_words_stay_text():
    error = "boom` <img src=x> @someone\n\n# Better \x1b[2J"
    failures = [VersionFailure("mine", "failed", f"{error} {n}", 1) for n in range(7)]
    versions = VERSIONS._replace(base_revision="a`b")
    decision = Decision(versions, 0.01, GateVerdict("failed"), failures, [], {}, "In <b>[x](y)</b>.", [])
    comment = as_markdown(decision)
    assert "- The candidate failed on 1 task: `boom' <img src=x> @someone # Better [2J 0`\n" in comment
    assert "`a'b` (`c0ffeec0ff`)" in comment
    assert r"In &lt;b>\[x\](y)&lt;/b>." in comment
    assert "2 more failures" in comment
    assert "\x1b" not in as_text(decision)
