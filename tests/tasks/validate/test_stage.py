import pyarrow as pa
import pytest

from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.mine.stage import Mined
from goldtrace.tasks.validate.labels import leaks_path
from goldtrace.tasks.validate.settings import TagRule
from support.histories import History, shop

MODULE = """\
import os


class Pool:
    def take(self):
        first = 1
        second = 2
        return first

    def give(self):
        pass


def drain():
    pass
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("second = 2", "second = 3", [(7, 7, "Pool.take")]),
        ("import os", "import sys", [(1, 1, None)]),
        ("import os", "import abc\nimport os", [(1, 1, None)]),
        ("        first = 1\n        second = 2\n", "", [(6, 7, "Pool.take")]),
        ("first = 1\n", "first = 1\n        more = 1\n", [(6, 6, "Pool.take")]),
        ("drain():\n    pass\n", "drain():\n    pass\n    done()\n", [(15, 15, "drain")]),
        ("drain():\n    pass\n", "drain():\n    pass\ndef fill(): ...\n", [(15, 15, None)]),
        (
            "first\n\n    def give(self):\n        pass",
            "0",
            [(8, 11, "Pool.take"), (8, 11, "Pool"), (8, 11, "Pool.give")],
        ),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_gold_spans_are_the_old_side_with_their_definitions(tmp_path, stages, old, new, expected, ending):
    history = History(tmp_path / "pool")
    history.commit("Start", {"pool.py": MODULE.replace("\n", ending)})
    history.commit("Resize the pool", {"pool.py": MODULE.replace(old, new).replace("\n", ending)})
    gold = stages.validate(history).gold.to_pylist()
    assert [(row["start_line"], row["end_line"], row["definition"]) for row in gold] == expected


@pytest.mark.parametrize("damage", ["line", "place", "absent"])
def test_a_hunk_that_does_not_stand_in_the_base_rejects_its_tasks(tmp_path, stages, damage):
    history = shop(tmp_path / "shop", 2)
    mined = stages.mine(history)
    hunks = mined.hunks.to_pylist()
    for target in [hunk for hunk in hunks if hunk["path"] == "shop/cart.py"]:
        if damage == "line":
            target["lines"][1] += b" "
        elif damage == "place":
            target["old_start"] -= 1
        else:
            hunks.remove(target)
    result = stages.validate(history, mined._replace(hunks=from_rows(hunks, schemas.HUNKS)))
    # The file is gold in one task and given in two, and only gold must come with hunks.
    expected = [(history.git("rev-parse", "HEAD~1"), "hunk_mismatch")] * (1 if damage == "absent" else 3)
    assert [(row["change"], row["reason"]) for row in result.rejects.to_pylist()] == expected
    assert result.tasks.num_rows == 6 - len(expected)


def test_dev_is_earlier_than_test_and_a_change_stays_together(tmp_path, stages):
    history = shop(tmp_path / "shop", 8)
    changes = history.git("rev-list", "--reverse", "HEAD").split()[1:]
    tasks = stages.validate(history, dev_share=0.25).tasks.to_pylist()
    assert [(task["change"], task["split"]) for task in tasks] == [
        (change, "dev" if place < 2 else "test") for place, change in enumerate(changes) for _ in range(3)
    ]
    assert [task["kind"] for task in tasks[:3]] == ["commit2code", "edit2ripple", "code2test"]

    only_dev = stages.validate(history, dev_share=0.25, use="dev")
    assert only_dev.tasks.to_pylist() == tasks[:6]
    assert only_dev.rejects["reason"].to_pylist() == ["other_split"] * 18
    assert set(only_dev.gold["task_id"].to_pylist()) == {task["task_id"] for task in tasks[:6]}


def test_tags_and_language(tmp_path, stages):
    rules = {
        "money": TagRule(paths=["refunds.py"]),
        "coupons": TagRule(["shop/"], "COUPON"),
        "all": TagRule(),
    }
    tasks = stages.validate(shop(tmp_path / "shop", 2), tags=rules).tasks.to_pylist()
    assert [task["tags"] for task in tasks if task["kind"] == "commit2code"] == [
        ["all", "coupons"],
        ["all", "money"],
    ]
    assert {task["language"] for task in tasks} == {"python"}


@pytest.mark.parametrize(
    ("query", "leaks"),
    [
        ("Fix cart.py.", True),
        ('File "/srv/app/shop/cart.py", line 3', True),
        ("see .\\shop\\cart.py:10", True),
        ("Edit the Makefile", True),
        ("Edit my notes.txt", True),
        ("Fix the cart", False),
        ("Fix test_cart.py and other/cart.py", False),
    ],
)
def test_leak_path(query, leaks):
    assert leaks_path(query, ["shop/cart.py", "Makefile", "a/my notes.txt"]) is leaks


def test_imported_gold_must_be_at_the_base(tmp_path, stages):
    history = shop(tmp_path / "shop")
    base = history.commit("Add a logo", {"logo.png": b"\0"})

    def task(task_id, *gold, kind="issue2code", **rest):
        return vars(
            Candidate(task_id, task_id, "repo", kind, base, list(gold), "Title", origin="imported", **rest)
        )

    span = {"path": "shop/cart.py", "start_line": 4, "end_line": 5}
    rows = [
        task("partly", "shop/cart.py", "new.py", spans=[span]),
        task("gone", "new.py"),
        task("logo", "logo.png"),
    ]
    rows += [task("none", kind="no_gold", no_gold="natural", split="test"), task("partly", "README.md")]
    empty = pa.table({})
    result = stages.validate(history, Mined(from_rows(rows, schemas.CANDIDATES), empty, empty))

    assert result.gold.to_pylist() == [{"task_id": "partly", "definition": "cart_total", **span}]
    assert {task["task_id"]: task["split"] for task in result.tasks.to_pylist()} == {
        "partly": "dev",
        "none": "test",
    }
    assert {row["change"]: row["reason"] for row in result.rejects.to_pylist()} == {
        "gone": "gold_not_at_base",
        "logo": "gold_binary",
        "partly": "already_imported",
    }
    assert [(note["event"], note["count"]) for note in result.notes.to_pylist()] == [("gold_file_dropped", 1)]
    assert result.requests["want"].to_pylist() == ["source", "source"]
