import pytest

from goldtrace.errors import InputError
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.tasks.candidate import Candidate
from support.histories import shop


@pytest.fixture
def history(tmp_path):
    history = shop(tmp_path / "shop")
    history.append("Total the cart lazily", "shop/cart.py")
    history.append("Refund in one payment", "shop/refunds.py")
    history.append("Cap the cart total", "shop/cart.py", "tests/test_cart.py")
    history.commit("wip", {"shop/tax.py": "rate = 1\n"})
    history.append("Raise the tax rate", "shop/tax.py")
    return history


def test_tasks_move_to_the_oldest_base_unless_their_files_differ_there(history, stages):
    root = history.git("rev-list", "--max-parents=0", "HEAD")
    own, shared = stages.validate(history), stages.validate(history, one_snapshot=True)
    tasks = shared.tasks.to_pylist()

    assert [task["query"] for task in tasks] == ["Total the cart lazily", "Refund in one payment"]
    assert set(shared.requests["base_commit"].to_pylist()) == {root}
    assert [task["own_base_commit"] for task in tasks] == own.tasks["base_commit"].to_pylist()[:2]
    assert shared.gold == own.gold.slice(0, 2)
    assert [(row["kind"], row["reason"]) for row in shared.rejects.to_pylist()] == [
        ("commit2code", "gold_differs_at_snapshot"),
        ("edit2ripple", "hunks_differ_at_snapshot"),
        ("code2test", "hunks_differ_at_snapshot"),
        ("commit2code", "gold_differs_at_snapshot"),
    ]


def test_both_splits_use_the_same_snapshot(history, stages):
    dev, test = (
        stages.validate(history, one_snapshot=True, dev_share=0.25, use=use).tasks for use in ("dev", "test")
    )
    assert (
        dev["base_commit"].to_pylist()
        == test["base_commit"].to_pylist()
        != test["own_base_commit"].to_pylist()
    )


def test_unrelated_histories_are_refused(history, stages):
    mined, trunk = stages.mine(history), history.head
    history.git("checkout", "--quiet", "--orphan", "other")
    bases = {"a": trunk, "b": history.commit("Another root")}
    rows = [
        vars(Candidate(name, name, "repo", "issue2code", base, ["README.md"], "Title", origin="imported"))
        for name, base in bases.items()
    ]
    with pytest.raises(InputError, match="no common ancestor"):
        stages.validate(
            history, mined._replace(candidates=from_rows(rows, schemas.CANDIDATES)), one_snapshot=True
        )
