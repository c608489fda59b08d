import pytest

from goldtrace.arms.harness import Harness
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index import history as stage
from support.histories import History, shop
from support.stages import harness


def changes(snapshot, table="changed"):
    rows = getattr(harness(snapshot).past(snapshot), table).toarray()
    return [[path for path, mark in zip(snapshot.paths, row, strict=True) if mark] for row in rows]


def test_a_snapshot_sees_its_ancestors_and_not_an_older_commit_of_an_unmerged_branch(tmp_path, stages):
    history = shop(tmp_path / "shop")
    history.git("checkout", "--quiet", "-b", "side")
    side = history.append("Tune the sidecar", "shop/prices.py")
    history.git("checkout", "--quiet", "trunk")
    base = history.append("Round the total", "shop/cart.py", "tests/test_cart.py")
    later = history.append("Repay the deposit", "shop/refunds.py")
    snapshot = Snapshot(stages.index(history.folder, [side, base, later]), base)
    assert changes(snapshot) == [["shop/cart.py", "tests/test_cart.py"], []]
    past = harness(snapshot).past(snapshot)
    assert past.messages.postings(["round", "sidecar", "deposit"]).frequency.tolist() == [1, 0, 0]
    assert past.days.tolist() == [0, 2]


def test_a_merge_counts_beside_its_commits_without_its_boilerplate(tmp_path, stages):
    history = shop(tmp_path / "shop")
    steps = ("One", "shop/cart.py"), ("Two", "shop/prices.py")
    history.merge("Merge pull request #3 from x/topic\n\nRounding totals", *steps)
    snapshot = stages.head_of(history)
    assert changes(snapshot)[:3] == [["shop/cart.py", "shop/prices.py"], ["shop/prices.py"], ["shop/cart.py"]]
    assert harness(snapshot).past(snapshot).messages.postings(["round", "pull"]).frequency.tolist() == [1, 0]


def test_files_are_followed_through_renames_and_a_rename_is_no_addition(tmp_path, stages):
    history = History(tmp_path / "moving")
    history.commit("Start", {"README.md": "x\n"})
    history.commit("Add", {"a/old.py": "x = 1\n"})
    history.commit("Rename", {"a/old.py": None, "a/new.py": "x = 1\n"})
    history.commit("Move and edit", {"a/new.py": None, "b/new.py": "x = 2\n"})
    snapshot = stages.head_of(history)
    assert changes(snapshot) == [["b/new.py"]] * 3 + [[]]
    assert changes(snapshot, "added") == [[], [], ["b/new.py"], []]


def test_sweeps_and_old_commits_are_left_out(tmp_path, stages, monkeypatch):
    monkeypatch.setattr(stage, "DEPTH", 2)
    history = shop(tmp_path / "shop", 3)
    history.commit("Sweep", {f"many/{n}.py": f"n = {n}\n" for n in range(stage.MAX_FILES + 1)})
    assert changes(stages.head_of(history)) == [[], ["shop/cart.py", "tests/test_cart.py"]]


def test_a_shallow_clone_has_what_history_it_holds(tmp_path, stages):
    history = shop(tmp_path / "shop", 4)
    history.git("clone", "--quiet", "--depth=2", history.folder.as_uri(), tmp_path / "shallow")
    snapshot = Snapshot(stages.index(tmp_path / "shallow", [history.head]), history.head)
    assert changes(snapshot) == [["shop/refunds.py", "tests/test_refunds.py"], []]


def test_an_arm_that_did_not_ask_for_history_is_told_how(stages):
    snapshot = stages.snapshot({"a.py": "x = 1\n"})
    with pytest.raises(LookupError, match="READS_HISTORY"):
        Harness(snapshot._matrices, {}).past(snapshot)
