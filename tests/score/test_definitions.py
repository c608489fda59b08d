"""From an arm's answer to its ranking of functions, and to the scores of that."""

import pytest

from goldtrace.arms.external.answers import RepliedFile, RetrieverReply
from goldtrace.arms.protocol import Hit, Place, Ranking
from goldtrace.arms.runner import RunningArm
from goldtrace.arms.settings import RunSettings
from goldtrace.index.functions import ranked_name
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.rankers import run_file
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.stage import score
from support.stages import harness

CART = """class Cart:
    LIMIT = 3

    def __init__(self):
        self.items = []

    def total(self):
        def price(item):
            return item.price
        return sum(map(price, self.items))


def empty():
    return Cart()
"""
FILES = {
    "cart.py": CART,
    "tax.py": "def rate():\n    return 2\n",
    "tests/test_cart.py": "def test_total():\n    pass\n",
    "bin/refund": "#!/bin/sh\nrefund() {\n  exit 1\n}\n",
}
CHUNKS = [
    RepliedFile("cart.py", 3, [(13, 14)]),
    RepliedFile("tax.py", 2),
    RepliedFile("cart.py", 1, [(9, 9)]),
]
NESTED = {"path": "cart.py", "start_line": 9, "end_line": 9, "definition": "Cart.total.price"}


@pytest.fixture
def scored(stages):
    snapshot = stages.snapshot(FILES)

    def scored(ranking, gold=NESTED, origin="imported"):
        class Arm:
            def __init__(self, context):
                pass

            def rank(self, snapshot, request):
                return ranking

        task = {"task_id": "t", "base_commit": snapshot.commit, "kind": "commit2code", "origin": origin}
        task |= {"title": "Totals", "body": "", "diff": "", "given": [], "want": "source"}
        build = ranking if callable(ranking) else Arm
        ran = RunningArm(build, harness(snapshot), RunSettings()).ask_all(
            "a", from_rows([task], schemas.REQUESTS)
        )
        tables = from_rows([task], schemas.TASKS), from_rows([gold | {"task_id": "t"}], schemas.GOLD)
        found = score(*tables, ran.rankings, ran.outcomes, snapshot._index, ScoreSettings())
        values = {row["metric"]: row["value"] for row in found.scores.to_pylist()}
        return found.definitions["name"].to_pylist(), values

    return scored


@pytest.mark.parametrize(
    ("ranking", "names"),
    [
        (Ranking([Hit("tax.py"), Hit("cart.py")]), ["rate", "Cart", "Cart.total", "empty"]),
        (Ranking([Hit("cart.py", 1, [(13, 13), (1, 2), (5, 8)])]), ["empty", "Cart", "Cart.total"]),
        (
            Ranking([Hit("cart.py", 1, [(9, 9)]), Hit("cart.py", 3, [(13, 14)]), Hit("tax.py", 2, [(1, 1)])]),
            ["empty", "rate", "Cart.total"],
        ),
        (
            Ranking([Hit("cart.py", 2, [(7, 7)]), Hit("tax.py", 1)], places=[Place("tax.py", 2, 2)]),
            ["rate", "Cart.total"],
        ),
        *(
            (RetrieverReply(CHUNKS[::step]).ranking(order), ["empty", "rate", "Cart.total"])
            for step, order in ((1, "output"), (-1, "score"))
        ),
    ],
    ids=["files", "spans", "a file twice", "places", "an outside tool's order", "its scores"],
)
def test_an_answer_ranks_the_functions_that_it_overlaps_in_its_order(scored, ranking, names):
    found, values = scored(ranking)
    assert found == names
    assert values["definition_mrr"] == 1 / (names.index("Cart.total") + 1)
    assert (values["definition_acc@1"], values["definition_acc@5"]) == (0, 1)


def test_a_change_outside_any_function_has_no_score_and_a_named_class_is_its_constructor(scored):
    ranking = Ranking([Hit("cart.py")])
    attribute = {"path": "cart.py", "start_line": 2, "end_line": 2, "definition": "Cart"}
    assert "definition_mrr" not in scored(ranking, attribute)[1]
    assert scored(ranking, {"path": "cart.py", "definition": "Cart"})[1]["definition_mrr"] == 1


def test_an_arm_that_fails_gets_the_worst_score(scored):
    assert scored(Ranking())[1]["definition_mrr"] == 0


def test_the_fair_view_leaves_out_the_functions_of_tests_but_not_of_scripts(scored):
    ranking = Ranking([Hit("tests/test_cart.py"), Hit("bin/refund"), Hit("cart.py", None, [(7, 7)])])
    names, values = scored(ranking, origin="mined")
    assert names == ["test_total", "refund", "Cart.total"]
    assert (values["mrr"], values["definition_mrr"]) == (1 / 2, 1 / 2)


def test_a_run_file_that_names_functions_ranks_just_those(scored, tmp_path):
    (file := tmp_path / "run.jsonl").write_text(
        '{"id": "t", "files": ["cart.py:Cart", "tax.py:rate", "cart.py:gone", "cart.py:Cart.total.price"]}'
    )
    names, _ = scored(lambda context: run_file.Arm(run_file.Settings(str(file)), context))
    assert names == ["Cart", "rate", "Cart.total"]


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("A.java", "class A {\n A() {}\n A(int x) {}\n void init() {}\n}", ["A", "A", "A.init"]),
        ("a.ts", "class A {\n constructor() {}\n run() { function inner() {} }\n}", ["A", "A.run"]),
        ("a.rb", "class A\n def initialize\n end\nend\n", ["A"]),
        ("a.php", "<?php\nclass A {\n function __construct() {}\n}", ["A"]),
        ("a.swift", "class A {\n init() {}\n}", ["A"]),
        ("a.go", "package a\ntype A int\nfunc (a A) A() {}\nfunc init() {}\n", ["A.A", "init"]),
        ("a.js", "function one() {} function two() {}\n", ["one", "two"]),
    ],
)
def test_a_constructor_counts_as_its_class_in_each_language(stages, path, text, names):
    found = stages.snapshot({path: text})._index.functions(0)
    assert [ranked_name(path, name) for name, _, _ in found] == names
