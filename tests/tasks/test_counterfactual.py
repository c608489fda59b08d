import pandas as pd
import pytest

from goldtrace.errors import InputError
from goldtrace.tasks.counterfactual import Redactor, most_alike, profile
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.histories import History, shop
from support.running import goldtrace


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Let my-widget close idle sockets", "Let close idle sockets"),
        ("Raise MyWidgetError from my_widget.connect", "Raise Error from connect"),
        ("fix(net/pool): close `pool.py` on HTTP/2 and text/xml", "fix: close on HTTP/2 and text/xml"),
        ("See https://example.invalid/acme/x and C:\\work\\src\\net\\other.c now", "See and now"),
        ("Keep acmeist poetry, setup.cfg and close()", "Keep acmeist poetry, setup.cfg and close()"),
    ],
)
def test_the_donors_name_and_paths_are_removed(query, expected):
    assert Redactor("acme/my-widget", ["src/net/pool.py", "README.md"])(query) == expected


def test_the_donor_is_alike_but_never_a_copy():
    def of(*paths):
        return profile(dict.fromkeys(paths))

    target = of("http/router.go", "http/pool.go", "log.go")
    others = {
        "fork": of("http/router.go", "http/pool.go", "extra.go"),
        "same words": of("http/router.py", "http/pool.py", "log.py"),
        "same language": of("image/png.go"),
        "both": of("web/router.go", "web/http.go"),
    }
    order = []
    while name := most_alike(target, others):
        order.append(name)
        del others[name]
    assert order == ["both", "same language", "same words"]


def test_one_repository_cannot_be_paired(tmp_path):
    config = {"repos": [str(shop(tmp_path / "shop", 1).folder)], "out": str(tmp_path / "out")}
    for kinds, message in (
        (["commit2code"], "needs two repositories"),
        (["code2test"], "add one to --kinds"),
    ):
        with pytest.raises(InputError, match=message):
            make_plan(make_config(config | {"mine": {"kinds": [*kinds, "counterfactual_no_gold"]}}, ""), "")


def test_two_repositories_ask_each_others_queries(tmp_path):
    depot = History(tmp_path / "depot")
    depot.commit(
        "Start", dict.fromkeys(["depot/trucks.py", "depot/bays.py", "depot/refunds.py"], "cart = 1\n")
    )
    depot.append("Let depot trucks queue in depot/trucks.py", "depot/trucks.py")
    depot.append("Refund a late delivery", "depot/refunds.py")
    kinds, out = "commit2code,counterfactual_no_gold", tmp_path / "out"

    goldtrace(
        "run",
        shop(tmp_path / "shop", 2).folder,
        depot.folder,
        "--kinds",
        kinds,
        "--arms",
        "bm25",
        "--out",
        out,
    )

    tasks, gold, rejects, scores = (
        pd.read_parquet(out / f"{n}.parquet") for n in ("tasks", "gold", "rejects", "scores")
    )
    wrong = tasks[tasks["no_gold"] == "counterfactual"]
    assert wrong[["repo", "query"]].to_numpy().tolist() == [
        ["depot", "Handle a missing coupon in cart"],
        ["shop", "Let trucks queue in"],
    ]
    assert set(wrong["base_commit"]) <= set(tasks[tasks["no_gold"].isna()]["base_commit"])
    assert not gold["task_id"].isin(wrong["task_id"]).any()
    assert rejects[rejects["kind"] == "no_gold"]["reason"].tolist() == ["answer_may_exist"] * 2
    assert set(scores[scores["task_id"].isin(wrong["task_id"])]["metric"]) == {
        "selective_success_counterfactual@20"
    }
