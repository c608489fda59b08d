"""A search must rank its hits exactly as the benchmark's arm does, however its index came to be."""

import random
import shutil

import pytest

from goldtrace.serve import parsing
from goldtrace.serve.searcher import Searcher
from support.histories import SHOP, History
from support.stages import ask

WORDS = ["cart", "price", "order", "refund", "coupon", "stock", "ledger", "invoice", "parcel", "größe", "tax"]
TRACE = 'Traceback:\n  File "/srv/shop/cart.py", line 5, in cart_total\nKeyError: coupon'
REQUESTS = [
    {"title": "Refund the coupon of an order", "body": "`unit_price` is wrong in shop.prices for größe"},
    {"title": "pytest tests/test_cart.py", "body": TRACE},
    {"title": "", "given": ("shop/cart.py",), "want": "tests", "diff": "@@ -4,2 +4,2 @@\n-unit_price\n+tax"},
    {"title": "Stock parcel", "given": ("shop/prices.py", "tests/test_new.py"), "want": "related"},
]


def generated(draw, numbers):
    def name():
        return "_".join(draw.sample(WORDS, 2))

    files = {}
    for number in numbers:
        imports = "".join(f"from shop.part{draw.randrange(80)} import {name()}\n" for _ in range(3))
        code = "".join(
            f"\n\ndef {name()}(x):\n" + f"    x = {name()}(x)\n" * draw.randrange(1, 30) for _ in "abc"
        )
        files[f"shop/part{number}.py"] = imports + code
        if number % 3 == 0:
            files[f"tests/test_part{number}.py"] = f"{imports}\n\ndef test_{name()}():\n    {name()}(1)\n"
    return files


def steps():
    draw = random.Random(1)
    odd = {
        "empty.py": "",
        "logo.png": b"\0\1",
        "old.txt": b"caf\xe9 cart",
        "copy/prices.py": SHOP["shop/prices.py"],
    }
    start = SHOP | generated(draw, range(60)) | odd | {"shop/caf\udce9.py": "def cart_tax():\n    pass\n"}
    yield start
    yield generated(draw, range(55, 66))
    yield {"shop/prices.py": SHOP["shop/prices.py"].replace("cents", "taxes")}
    yield {"shop/part7.py": None, "shop/part70.py": start["shop/part7.py"], "logo.png": "a cart"}
    yield {"shop/refunds.py": None, "old.txt": b"\0"}
    yield generated(draw, range(10, 50))


def require_same(searcher, arm, snapshot):
    assert searcher.files() == len(snapshot)
    for request in REQUESTS:
        rest = {key: value for key, value in request.items() if key != "title"}
        expected = ask(arm, snapshot, request["title"], **rest)
        found = searcher.search(request["title"], **{"body": "", "want": "source"} | rest, limit=100)
        listed = {hit.path for hit in found.results}
        assert len(listed) > 30
        assert "empty.py" not in listed or "cart.py" in request.get("body", "")
        hits = [hit for hit in expected.hits if hit.path in listed]
        assert [(hit.path, hit.score, hit.spans) for hit in found.results] == hits
        assert found.confidence == expected.confidence


@pytest.mark.parametrize("arm", ["learned", "learned_nohistory"])
def test_rankings_are_the_arms_through_edits_adds_renames_and_deletes(arm, tmp_path, stages, cache):
    history = History(tmp_path / "shop")
    folder = history.folder if arm == "learned" else tmp_path / "plain"
    folder.mkdir(exist_ok=True)
    searcher, most_segments = Searcher(folder), 0
    for number, files in enumerate(steps()):
        history.commit(f"Handle the {WORDS[number]} of an order", files)
        if folder != history.folder:
            shutil.rmtree(folder)
            shutil.copytree(history.folder, folder, ignore=shutil.ignore_patterns(".git"))
        snapshot = stages.head_of(history)
        require_same(searcher, arm, snapshot)
        most_segments = max(most_segments, len(list(cache.rglob("*.terms"))))
    assert most_segments == 3
    assert len(list(cache.rglob("*.terms"))) == 1
    require_same(Searcher(folder), arm, snapshot)


def test_worker_processes_make_the_same_index(tmp_path, stages, monkeypatch):
    monkeypatch.setattr(parsing, "_WORKER_BYTES", 1)
    monkeypatch.setattr(parsing, "_BATCH", 7)
    monkeypatch.setattr(parsing.os, "cpu_count", lambda: 2)
    history = History(tmp_path / "shop")
    history.commit("Start", next(steps()))
    require_same(Searcher(history.folder), "learned", stages.head_of(history))


@pytest.mark.parametrize("query", ["cart_total", "how do I refund a coupon", "größe of a parcel"])
def test_a_search_that_wants_any_file_is_the_arm_called_search(query, tmp_path, stages):
    history = History(tmp_path / "shop")
    history.commit("Start", next(steps()) | {"docs/refunds.md": "# Refunds\nRefund a coupon like this.\n"})
    found = Searcher(history.folder).search(query)
    hits = ask("search", stages.head_of(history), query, limit=10).hits
    assert [(hit.path, hit.score, hit.spans) for hit in found.results] == hits != []
