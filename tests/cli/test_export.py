import json
from pathlib import Path

import ir_measures
import pytest

from goldtrace.io.parquet import read_rows
from goldtrace.tasks.formats.trec import escape, unescape
from support.histories import shop
from support.running import goldtrace, stamps

ODD = "shop/100% gift cards.py"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A run on a plain CSV whose rows name no repository."""
    folder = tmp_path_factory.mktemp("export")
    history = shop(folder / "shop")
    history.commit("Add gift cards", {ODD: "def redeem_gift(card):\n    return card.balance\n"})
    (folder / "tasks.csv").write_text(
        "id,query,files,commit,split,no_gold\n"
        f"gift one,Redeem a gift card,{ODD}; shop/cart.py,,test,\n"
        "refund,Refund an order in the cart,shop/refunds.py,HEAD~1,dev,\n"
        "weather,Forecast the weather,,,test,yes\n"
    )
    goldtrace("run", "shop", "--tasks", "tasks.csv", "--per-kind", 0, "--arms", "bm25", cwd=folder)
    return folder / "results"


def scores(out):
    return {(row["task_id"], row["metric"]): row["value"] for row in read_rows(out / "scores.parquet")}


@pytest.mark.parametrize("name", ["a b", "a%20b", "%", "a\tb\u00a0c\n", "größe% %25"])
def test_any_name_survives_as_one_field(name):
    assert (unescape(escape(name)), len(escape(name).split())) == (name, 1)


def test_ir_measures_agrees_on_the_trec_export(command, out):
    assert "1 with no gold left out" in command("export", out, "--format", "trec", "--to", "trec")
    names = {"RR": "mrr", "AP": "map", "R@5": "recall@5", "nDCG@10": "ndcg@10"}
    qrels, run = ir_measures.read_trec_qrels("trec/qrels.txt"), ir_measures.read_trec_run("trec/bm25.run")
    theirs = {
        (unescape(found.query_id), names[str(found.measure)]): found.value
        for found in ir_measures.iter_calc(list(map(ir_measures.parse_measure, names)), qrels, run)
    }
    assert len(theirs) == 8
    assert theirs["gift one", "mrr"] == 1
    assert theirs == pytest.approx({key: scores(out)[key] for key in theirs})
    assert command("export", out, "--format", "qrels", "--split", "dev") == "refund 0 shop/refunds.py 1\n"


def test_scoring_an_export_gives_the_run_s_scores(command, out):
    command("export", out, "--to", "tasks.jsonl")
    command("export", out, "--format", "run", "--to", "bm25.run")
    command("score", "--tasks", "tasks.jsonl", "--run", "bm25.run", "--out", "again")
    again = scores(Path("again"))
    assert again["gift one", "mrr"] == 1
    assert again.items() <= scores(out).items()


def test_score_leaves_a_run_s_folder_alone(command, out):
    before = stamps(out)
    options = ("--tasks", out.parent / "tasks.csv", "--run", out / "rankings" / "bm25.parquet")
    assert "holds the results of `goldtrace run`" in command("score", *options, "--out", out, status=2)
    assert "3 tasks" in command("score", *options)
    assert stamps(out) == before


def test_beir_has_a_corpus_for_each_snapshot(command, out):
    def corpus(folder):
        return {
            row["_id"]: row["text"]
            for row in map(json.loads, (folder / "corpus.jsonl").read_bytes().splitlines())
        }

    command("export", out, "--format", "beir", "--to", "all")
    (dev,), (test,) = (list(Path("all").glob(f"*/qrels/{split}.tsv")) for split in ("dev", "test"))
    assert dev.read_text() == "query-id\tcorpus-id\tscore\nrefund\tshop/refunds.py\t1\n"
    assert corpus(test.parents[1]).keys() - corpus(dev.parents[1]).keys() == {escape(ODD)}
    command(
        "export", out, "--format", "beir", "--split", "test", "--to", "one", "--source", out.parent / "shop"
    )
    assert corpus(Path("one"))[escape(ODD)].startswith("def redeem_gift")
    query = json.loads(Path("one/queries.jsonl").read_text())
    assert (query["_id"], query["text"]) == ("gift%20one", "Redeem a gift card")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--format trec", "give --to a folder"),
        ("--format run --arm bm26", "did you mean 'bm25'?"),
        ("--format beir --to ..", "is not empty"),
        ("--format beir --to new --source gone", "no clone at gone"),
    ],
)
def test_bad_options(command, out, options, message):
    assert message in command("export", out, *options.split(), status=2)
