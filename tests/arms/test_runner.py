import sys
import time
from dataclasses import asdict
from pathlib import Path

import pytest

from goldtrace.arms.harness import Harness
from goldtrace.arms.protocol import Hit, Ranking
from goldtrace.arms.runner import RunningArm
from goldtrace.arms.settings import RunSettings
from goldtrace.io.disk import DiskFull
from goldtrace.io.parquet import group_rows
from support.histories import shop


class Scripted:
    def __init__(self, answer):
        self.rank = answer


@pytest.fixture
def world(tmp_path, stages):
    history = shop(tmp_path / "shop", 2)
    validated = stages.validate(history)
    commits = list(dict.fromkeys(validated.requests["base_commit"].to_pylist()))
    return validated, stages.index(history.folder, commits)


def tables_of(world, build, **settings):
    validated, matrices = world
    with RunningArm(build, Harness(matrices, {}), RunSettings(**settings)) as running:
        return running.ask_all("arm", validated.requests)


def run(world, answer, **settings):
    validated, _ = world
    result = tables_of(world, lambda _: Scripted(answer), **settings)
    rows = group_rows(result.rankings.to_pylist(), "task_id")
    return [
        rows.get(task, []) for task in validated.tasks["task_id"].to_pylist()
    ], result.outcomes.to_pylist()


def test_an_arm_is_asked_oldest_first_and_told_nothing_that_betrays_the_answer(world):
    asked = []
    run(world, lambda snapshot, request: asked.append((snapshot.commit, asdict(request))) or Ranking())
    tasks = world[0].tasks.to_pylist()
    assert [commit for commit, _ in asked] == [task["base_commit"] for task in tasks]
    assert [request["want"] for _, request in asked] == ["source", "related", "tests"] * 2
    assert len({request["id"] for _, request in asked}) == 6
    for (_, request), task in zip(asked, tasks, strict=True):
        assert set(request) == {"id", "title", "body", "diff", "given", "want", "limit"}
        assert not any(task[secret] in str(request) for secret in ("task_id", "kind", "change"))


def test_hits_are_ordered_merged_filtered_and_cut(world):
    hits = [
        Hit("shop/prices.py", 1, [(1, 1)]),
        Hit("README.md", 1),
        Hit("elsewhere.py", 9),
        Hit("shop/cart.py", 5),
        Hit("shop/prices.py", 0.5, [(2, 2)]),
        Hit("tests/test_cart.py", 0.1),
    ]

    def paths(task, **settings):
        return [row["path"] for row in run(world, lambda *_: Ranking(hits), **settings)[0][task]]

    assert paths(0, depth=3) == ["shop/cart.py", "README.md", "shop/prices.py"]
    assert paths(2, depth=2) == ["README.md", "shop/prices.py"]
    assert paths(2, depth=2, given="keep") == ["shop/cart.py", "README.md"]
    assert paths(0, candidates="code") == ["shop/cart.py", "shop/prices.py", "tests/test_cart.py"]
    assert paths(0, candidates="tests") == ["tests/test_cart.py"]
    rankings, outcomes = run(world, lambda *_: Ranking(hits, confidence=0.25))
    assert [row["rank"] for row in rankings[0]] == [1, 2, 3, 4]
    assert [span["start_line"] for span in rankings[0][2]["spans"]] == [1, 2]
    assert [outcomes[0][name] for name in ("status", "unknown", "confidence")] == ["ok", 1, 0.25]


def test_hits_without_scores_keep_their_order(world):
    rankings, _ = run(world, lambda *_: Ranking([Hit("shop/prices.py"), Hit("README.md")]))
    assert [row["path"] for row in rankings[0]] == ["shop/prices.py", "README.md"]


def swallow_errors_forever():
    while True:
        try:  # noqa: SIM105
            time.sleep(0.01)
        except Exception:
            pass


@pytest.mark.parametrize(
    ("misbehave", "status", "error"),
    [
        (lambda: 1 / 0, "failed", "ZeroDivisionError: division by zero"),
        (lambda: sys.exit(3), "failed", "SystemExit: 3"),
        (swallow_errors_forever, "failed", "timeout: no answer within 1 s"),
        (Ranking, "failed", "returned nothing"),
        (lambda: Ranking([Hit("nowhere.py")]), "failed", "returned no file of the snapshot"),
        (lambda: Ranking([Hit("README.md", float("nan"))]), "failed", "ValueError: score is nan"),
        (lambda: Ranking(abstain=True), "abstained", None),
    ],
)
def test_trouble_costs_that_task_only(world, misbehave, status, error):
    calls = iter([misbehave])
    rankings, outcomes = run(
        world, lambda *_: next(calls, lambda: Ranking([Hit("README.md")]))(), timeout_s=1
    )
    assert [(outcome["status"], outcome["error"]) for outcome in outcomes] == [(status, error)] + [
        ("ok", None)
    ] * 5
    assert list(map(len, rankings)) == [0, 1, 1, 1, 1, 1]


def test_an_arm_that_cannot_start_fails_every_task(world):
    result = tables_of(world, lambda _: {}["model"])
    assert result.outcomes["error"].to_pylist() == ["could not start: KeyError: 'model'"] * 6


def test_a_full_disk_ends_the_job_and_is_not_held_against_the_arm(world):
    with pytest.raises(DiskFull):
        run(world, lambda snapshot, request: Path("/dev/full").write_text("an index"))


def test_its_state_says_what_it_waits_for_and_why_it_has_failed(world):
    validated, matrices = world
    states = []

    class Waiting:
        def prepare(self, snapshot):
            states.append(running.state())

        def waiting(self):
            return "waiting: for a build" if len(states) == 1 else None

        def rank(self, snapshot, request):
            return Ranking() if request.want == "source" else {}["model"]

    with RunningArm(lambda _: Waiting(), Harness(matrices, {}), RunSettings()) as running:
        running.ask_all("arm", validated.requests)
    assert states[:2] == ["indexing a snapshot", "waiting: for a build"]
    assert running.state() == "4 failed (KeyError: 'model')"  # finding nothing is no fault
