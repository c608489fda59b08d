"""The shipped models, on repositories small enough for the right answer to be plain."""

import dataclasses
import json

import numpy as np
import pytest

from goldtrace.arms.protocol import Request
from goldtrace.errors import InputError
from goldtrace.learning.candidates import find_candidates
from goldtrace.learning.model import read_model, shipped_file, write_model
from goldtrace.learning.prediction import columns, fed_back
from goldtrace.learning.query import Query
from goldtrace.learning.statistics_builder import statistics_of
from goldtrace.rankers import learned
from support.histories import SHOP, History, shop
from support.running import python
from support.stages import ask, harness, ranked

both = pytest.mark.parametrize("ranker", ["learned", "learned_nohistory"])
TRACEBACK = 'Traceback:\n  File "/srv/app/shop/prices.py", line 2, in unit_price\nTypeError: bad operand'


@both
@pytest.mark.parametrize(
    ("title", "request_", "best"),
    [
        ("refunding an order pays twice", {}, "shop/refunds.py"),
        ("It crashes", {"body": TRACEBACK}, "shop/prices.py"),
        ("Fix rounding", {"given": ("shop/refunds.py",), "want": "tests"}, "tests/test_refunds.py"),
        ("Fix rounding", {"given": ("tests/test_cart.py",), "want": "related"}, "shop/cart.py"),
        (
            "pytest tests/test_refunds.py",
            {"body": "tests/test_refunds.py:2: AssertionError"},
            "shop/refunds.py",
        ),
    ],
)
def test_each_sort_of_query_finds_its_file(stages, ranker, title, request_, best):
    found = ranked(ranker, stages.snapshot(SHOP), title, **request_)
    assert found[0] == best
    assert set(found) == set(SHOP) - set(request_.get("given", ()))


@pytest.mark.parametrize("owner", ["a", "b"])
def test_only_the_ranker_with_history_learns_from_past_messages(tmp_path, stages, owner):
    history = History(tmp_path / "twins")
    history.commit("Start", {f"src/{name}.py": "x = 1\n" for name in "abc"})
    for _ in range(3):
        for name in "abc":
            history.append("Fix leap year dates" if name == owner else "Speed up the loop", f"src/{name}.py")
    snapshot = stages.head_of(history)
    assert ranked("learned", snapshot, "Wrong dates in a leap year")[0] == f"src/{owner}.py"
    assert (
        len({hit.score for hit in ask("learned_nohistory", snapshot, "Wrong dates in a leap year").hits}) == 1
    )


def test_spans_hold_the_matching_definition_or_the_frame(stages):
    names = ("opening", "voucher", "closing", "ledger")
    text = "".join(f"def {name}():\n" + f"    {name}_step()\n" * 49 for name in names)
    snapshot = stages.snapshot({"src/till.py": text, "src/other.py": "x = 1\n"})
    assert ask("learned", snapshot, "voucher is lost").hits[0].spans == [(51, 100)]
    assert ask("learned", snapshot, "It crashes", body="src/till.py:160: Error").hits[0].spans[0] == (
        151,
        200,
    )
    assert ask("learned", snapshot, "voucher is lost", {"spans": 0}).hits[0].spans == []


def test_it_is_surer_of_a_query_that_fits_and_can_abstain(stages):
    files = SHOP | {f"shop/part{n}.py": f"def step{n}():\n    return {n}\n" for n in range(60)}
    snapshot = stages.snapshot(files)
    fits, foreign = "refund_order pays twice", "Kernel panics under the hypervisor"
    sure, unsure = (ask("learned", snapshot, title).confidence for title in (fits, foreign))
    assert 0 < unsure < sure < 1
    cut = {"abstain_below": (sure + unsure) / 2}
    assert [ask("learned", snapshot, title, cut).abstain for title in (fits, foreign)] == [False, True]


def test_a_deep_request_goes_past_the_candidates(stages):
    snapshot = stages.snapshot({f"src/f{n}.py": f"item = {n}\n" for n in range(200)})
    hits = ask("learned", snapshot, "item", limit=190).hits
    assert len({hit.path for hit in hits}) == 190
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@both
@pytest.mark.parametrize("title", ["", "???", "修复退款", "/" * 5000, "a." * 50_000])
def test_odd_queries_and_bare_folders_get_an_answer(stages, ranker, title):
    snapshot = stages.snapshot({"notes.txt": "one\n", "empty.py": ""})
    assert sorted(ranked(ranker, snapshot, title[:200], body=title, diff=title)) == ["empty.py", "notes.txt"]


def test_a_cut_query_is_counted(stages):
    snapshot = stages.snapshot(SHOP)
    arm = learned.Arm(learned.Settings(), context := harness(snapshot))
    for body in ("short", "long text " * 5000):
        arm.rank(snapshot, Request("id", "cart", body))
    assert context.notes == {("query_truncated", "over_12000_characters"): 1}


def test_an_own_model_never_ranks_a_snapshot_from_before_its_tasks(tmp_path, stages):
    history = shop(tmp_path / "shop", 1)
    base, earlier = history.head, stages.head_of(history)
    change = history.append("Handle a lost cart", "shop/cart.py")
    shipped = read_model(shipped_file(history=True))
    upside_down = shipped.forest._replace(leaves=-shipped.forest.leaves)
    model = dataclasses.replace(shipped, forest=upside_down, bases=[base], changes=[change])
    write_model(tmp_path / "own.npz", model)
    own = {"model": str(tmp_path / "own.npz")}
    assert ask("learned", earlier, "refund order", own) == ask("learned", earlier, "refund order")
    assert ranked("learned", stages.head_of(history), "refund order", own)[-1] == "shop/refunds.py"


def test_a_damaged_or_newer_model_is_refused_by_name(tmp_path):
    whole = shipped_file(history=True).read_bytes()
    for content in (b"", b"text", whole[: len(whole) // 2]):
        (tmp_path / "bad.npz").write_bytes(content)
        with pytest.raises(InputError, match=r"bad\.npz: not a whole goldtrace model"):
            read_model(tmp_path / "bad.npz")
    np.savez(
        tmp_path / "new.npz", header=np.frombuffer(json.dumps({"format_version": 99}).encode(), np.uint8)
    )
    with pytest.raises(InputError, match=r"new\.npz has format version 99"):
        read_model(tmp_path / "new.npz")


def test_ranking_loads_no_heavy_library():
    code = "import sys, goldtrace.rankers.learned; print({'lightgbm', 'torch', 'pandas'} & set(sys.modules))"
    assert python("-c", code).stdout.strip() == "set()"


@both
def test_a_short_function_is_handed_over_alone_and_ranked_first(stages, ranker):
    names = ("open_till", "count_coins", "print_receipt", "close_till")
    text = "".join(f"def {name}():\n    return {name.upper()}\n\n" for name in names)
    ranking = ask(ranker, stages.snapshot({"src/till.py": text}), "the receipt is printed twice")
    assert ranking.hits[0].spans[0] == (7, 8)
    assert ranking.places[0] == ("src/till.py", 7, 8)
    assert len(ranking.places) == len(names)


def test_a_model_without_one_for_functions_orders_files_by_its_own_scores(stages, tmp_path):
    model = dataclasses.replace(read_model(shipped_file(False)), functions=None, bases=[], changes=[])
    write_model(tmp_path / "own.npz", model)
    snapshot, request = stages.snapshot(SHOP), Request("id", "refunding an order pays twice")
    found = find_candidates(statistics_of(snapshot, None), Query(request))
    scores = model.forest.scores(columns(found.table, model.signals))
    ranking = ask("learned", snapshot, request.title, {"model": str(tmp_path / "own.npz")})
    assert {hit.path: hit.score for hit in ranking.hits} == pytest.approx(
        {snapshot.paths[file]: score for file, score in zip(found.files, scores, strict=True)}
    )
    assert ranking.places[0].path == "shop/refunds.py"


def test_likelier_functions_raise_their_file_and_none_falls():
    files, owners = np.array([2.0, 1.9, 1.0]), np.array([0, 1])
    raised = fed_back(files, owners, files[owners] + [0, 1], 0.3)
    assert raised.argmax() == 1
    assert (raised >= files).all()
