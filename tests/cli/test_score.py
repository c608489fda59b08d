import json
from pathlib import Path

import pytest

from goldtrace.io.parquet import read_rows
from goldtrace.workflow.folder import claim_folder
from support.running import ROOT

DATA = ROOT.parent / "shared" / "data"
published = pytest.mark.skipif(not DATA.is_dir(), reason="the public data is not beside this checkout")

TASKS = [
    {"id": "one", "query": "Totals", "files": ["src/a b.py"], "given": ["given.py"]},
    {"id": 2, "query": "Refunds", "files": ["r.py"]},
]
RUN = [{"id": "one", "files": ["given.py", "x.py", "x.py", "./src/a b.py"]}, {"id": "2", "files": ["r.py"]}]


def values(metric, out="out"):
    rows = read_rows(Path(out, "scores.parquet"))
    return {row["task_id"]: row["value"] for row in rows if row["metric"] == metric}


@pytest.fixture
def score(command, write):
    def score(run, *options, status=0):
        files = ("--tasks", write("tasks.jsonl", TASKS), "--run", write("mine.txt", run))
        return command("score", *files, "--out", "out", *options, status=status)

    return score


@published
def test_locagent_s_published_accuracy(command):
    tasks, run, ids = (
        DATA / "swebench" / name for name in ("lite.jsonl", "locagent_run.jsonl", "lite_274.txt")
    )
    printed = command("score", "--tasks", tasks, "--run", run, "--ids", ids)
    shown = dict(line.split() for line in printed.splitlines() if line.startswith("acc@"))
    assert printed.startswith("274 tasks")
    assert [shown[f"acc@{k}"] for k in (1, 3, 5)] == ["0.7774", "0.9197", "0.9416"]


@published
def test_every_row_of_the_published_lexical_run(command):
    dev, test, run = (DATA / "arb" / f"{name}.jsonl" for name in ("dev", "test", "published_lexical_run"))
    command("score", "--tasks", dev, "--tasks", test, "--run", run, "--given", "keep", "--out", "out")
    rows = list(map(json.loads, run.read_bytes().splitlines()))
    assert len(rows) == 209
    for k in (5, 10, 20):
        found = values(f"recall@{k}")
        expected = [row["metrics"][f"Recall@{k}"] for row in rows]
        assert [found[row["sample_id"]] for row in rows] == pytest.approx(expected)


@pytest.mark.parametrize(
    "run",
    [
        RUN,
        "one Q0 src/a%20b.py 1 1 t\n2 Q0 r.py 1 1 t\none Q0 x.py 1 2.5 t\n",
        "# a comment\none\t0\tsrc/a b.py\t2\t0\tt\none\t0\tx.py\t1\t0\tt\n2\t0\tr.py\t1\t0\tt\n",
        [{"qid": "one", "results": [{"path": "x.py"}, {"file": "src/a b.py"}]}, {"qid": 2, "hits": ["r.py"]}],
        json.dumps({"one": {"src/a b.py": 0.1, "x.py": 0.9}, "2": ["r.py"]}, indent=1),
        "Task ID;Rank;Path\none;10;src/a b.py\none;9;x.py\n2;1;r.py\n",
    ],
)
def test_every_layout_of_a_run_scores_the_same(score, run):
    score(run)
    assert values("mrr") == {"one": 0.5, "2": 1}


def test_given_files_can_be_kept(score):
    score(RUN, "--given", "keep")
    assert values("mrr") == {"one": 1 / 3, "2": 1}


def test_omitted_tasks_fail_and_unknown_ones_are_counted(score):
    printed = score([RUN[0], {"id": "stranger", "files": ["a"]}])
    assert values("mrr") == {"one": 0.5, "2": 0}
    for text in (printed, Path("out/summary.md").read_text()):
        assert "(not in the run file): 1" in text
        assert "(no such task): 1" in text


def test_metrics_that_need_text_are_left_out_even_where_no_file_would_be_read(score):
    score([{"id": "one", "files": []}])
    assert values("ndcg@5") == {"one": 0, "2": 0}
    assert not values("bcy@8k") | values("tokens@8k") | values("duplicate_rate@10")


def test_only_an_explicit_abstention_is_credited(command, write):
    write("tasks.jsonl", [{"id": name, "query": name, "no_gold": True} for name in "abc"])
    write("run.jsonl", [{"id": "a", "abstain": True}, {"id": "b", "files": []}])
    command("score", "--tasks", "tasks.jsonl", "--run", "run.jsonl", "--out", "out")
    assert values("selective_success@20") == {"a": 1, "b": 0, "c": 0}


def test_several_runs_are_compared_and_a_later_score_replaces_them(command, write):
    write("tasks.jsonl", [{"id": n, "query": f"Bug {n}", "files": ["a"]} for n in range(12)])
    write("old.jsonl", [{"id": n, "files": ["b", "a"]} for n in range(12)])
    write("run.jsonl", [{"id": n, "files": ["a"]} for n in range(12)])
    options = ("score", "--tasks", "tasks.jsonl", "--out", "out", "--run", "old.jsonl")
    assert "new beats old by 0.500" in command(*options, "--run", "new=run.jsonl")
    (row,) = (row for row in read_rows(Path("out/comparisons.parquet")) if not row["exploratory"])
    assert (row["arm"], row["wins"], row["p"]) == ("new", 12, pytest.approx(2 / 2**12))
    command(*options)
    assert [path.name for path in Path("out/rankings").iterdir()] == ["old.parquet"]


@pytest.mark.parametrize(
    ("run", "options", "message"),
    [
        ("", (), "mine.txt: is empty"),
        ("one Q0 a.py 1 1 t\none Q0 b.py\n", (), "mine.txt:2: not a line of a TREC run"),
        ("one Q0 a.py 1 nan t\n", (), "mine.txt:1: 'score' is 'nan'"),
        ([{"id": "one", "output": ["a"]}], (), "mine.txt:1: the row has no ranked files"),
        ("id,path,score\none,a,\none,b,2\n", (), "mine.txt:3: only some of the task's files have a score"),
        ([{"files": ["a"]}], (), "has no task id"),
        ([RUN[0], RUN[0] | {"files": ["a"]}], (), "mine.txt:2: task 'one' already has another ranking"),
        ([{"id": "x", "files": ["a"]}], (), "none of its ids"),
        (RUN, ("--run", "mine.txt"), "two runs are called 'mine'"),
        (RUN, ("--run", "../up=mine.txt"), "must serve as a file name"),
        (RUN, ("--baseline", "mien"), "did you mean 'mine'?"),
        (RUN, ("--metric", "bcy@8k"), "needs the files' text"),
        (RUN, ("--ids", "tasks.jsonl"), "tasks.jsonl:1: no task has the id"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(score, run, options, message):
    assert message in score(run, *options, status=2)
    assert not Path("out").exists()


def test_the_folder_s_guards_hold(score):
    Path("out").mkdir()
    Path("out/summary.md").write_text("mine")
    assert "goldtrace did not write" in score(RUN, status=2)
    Path("out/summary.md").unlink()
    with claim_folder(Path("out")):
        assert "another run is writing here" in score(RUN, status=2)
    Path("out/provenance.json").write_text('{"format_version": 1}')
    assert "holds the results of `goldtrace run`" in score(RUN, status=2)


@published
def test_locagent_s_published_accuracy_on_functions(command):
    both = DATA / "swebench" / "lite_274_functions.jsonl"
    printed = command("score", "--tasks", both, "--run", both)
    shown = dict(line.split() for line in printed.splitlines() if line.startswith("definition_acc@"))
    assert [shown[f"definition_acc@{k}"] for k in (5, 10)] == ["0.7336", "0.7737"]


NAMED = ["b.py:other", "a.py:Cart.add", "a.py:Cart.__init__", "a.py:total.inner"]


@pytest.mark.parametrize(
    "run",
    [
        [{"id": "t", "files": NAMED}],
        [{"id": "t", "files": [one.replace(":", "::").replace("Cart.", "Cart::") for one in NAMED]}],
        [{"id": "t", "found_files": ["b.py", "a.py"], "found_entities": NAMED}],
        [
            {"id": "t", "rank": rank, "path": one.partition(":")[0], "function": one.partition(":")[2]}
            for rank, one in enumerate(NAMED, 1)
        ],
        "".join(f"t Q0 {one} {rank} {9 - rank} mine\n" for rank, one in enumerate(NAMED, 1)),
    ],
)
@pytest.mark.parametrize(
    "gold", [{"files": ["a.py:Cart", "a.py:total"]}, {"functions": "a.py:Cart; a.py:total"}]
)
def test_named_functions_are_scored_as_functions_and_as_their_files(command, write, run, gold):
    tasks = write("tasks.jsonl", [{"id": "t", "query": "Totals"} | gold])
    command("score", "--tasks", tasks, "--run", write("mine.txt", run), "--out", "out")
    wanted = {"mrr": 1 / 2, "definition_mrr": 1 / 3, "definition_acc@3": 0, "definition_acc@5": 1}
    assert {metric: values(metric)["t"] for metric in wanted} == pytest.approx(wanted)
    names = [row["name"] for row in read_rows(Path("out/definitions/mine.parquet"))]
    assert names == ["other", "Cart.add", "Cart", "total"]


def test_a_run_of_files_gets_no_score_on_functions_and_no_verdict_by_them(command, write):
    tasks = write("tasks.jsonl", [{"id": "t", "query": "Totals", "files": ["a.py:total"]}])
    files = ("--tasks", tasks, "--run", write("mine.txt", [{"id": "t", "files": ["a.py:12"]}]))
    command("score", *files, "--out", "out")
    assert (values("mrr"), values("definition_mrr")) == ({"t": 1}, {})
    assert "mine names none" in command("score", *files, "--metric", "definition_mrr", status=2)
