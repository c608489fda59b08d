"""`goldtrace compare`, and the runs that a folder keeps. `goldtrace score` makes the runs, as it is quick."""

import json
import os
import shutil
from pathlib import Path

import pytest

from goldtrace.io import schemas
from goldtrace.io.parquet import read_rows
from goldtrace.workflow.folder import claim_folder
from goldtrace.workflow.kept_runs import kept_runs
from support.harm import cut
from support.running import ROOT, stamps

TASKS = [{"id": f"t{n}", "query": f"Fix {n}", "files": ["gold.py"]} for n in range(16)]


def ranking(ranks):
    """A run with the gold at each of these ranks, task by task."""
    files = ([*(f"{at}.py" for at in range(1, rank)), "gold.py"] for rank in ranks)
    return [{"id": f"t{n}", "files": own} for n, own in enumerate(files)]


@pytest.fixture
def score(command, write):
    def score(*options, out="out", tasks=TASKS, status=0, **arms):
        runs = [f"--run={arm}={write(f'{arm}.jsonl', ranking(ranks))}" for arm, ranks in arms.items()]
        printed = command(
            "score", "--tasks", write("t.jsonl", tasks), *runs, "--out", out, *options, status=status
        )
        return " ".join(printed.split())

    return score


@pytest.fixture
def compared(command):
    return lambda *folders: json.loads(command("compare", *folders, "--json"))


def kept(out="out"):
    return [folder.name for folder in kept_runs(Path(out))]


def mrr_rows(rows):
    return {row["arm"]: row for row in rows if (row["stratum"], row["metric"]) == ("all", "mrr")}


def test_a_second_run_keeps_the_first_and_says_what_moved_and_a_repeat_adds_nothing(score):
    assert "before" not in score(mine=[2] * 16)
    first = {
        name: Path("out", name).read_bytes() for name in ("scores.parquet", "summary.md", "summary.json")
    }
    printed = score(mine=[1] * 16)
    assert "kept in history/1" in printed and "mine went from 0.500 to 1.000 (better, p < 0.001)" in printed
    assert first == {name: Path("out/history/1", name).read_bytes() for name in first}
    assert "before" not in score(mine=[1] * 16)
    assert kept() == ["1", "2"]
    assert "from 1.000 to 0.500 (worse" in score(mine=[2] * 16)
    assert kept() == ["1", "2", "3"]


def test_the_rows_are_those_that_one_run_of_both_versions_has(score, compared, tmp_path):
    old, a, b = [1, 2, 3, 4] * 4, [1, 1, 1, 5] * 4, [2, 2, 1, 1, 1, 1, 1, 1] * 2
    score(a=old, b=old, untouched=old)
    score(a=a, b=b, untouched=old)
    score(out="one", old=old, a=a, b=b)
    before = stamps(tmp_path)
    found = compared("out")
    assert stamps(tmp_path) == before
    assert all(list(row) == schemas.COMPARISONS.names for row in found["comparisons"])
    ours, theirs = mrr_rows(found["comparisons"]), mrr_rows(read_rows(Path("one/comparisons.parquet")))
    assert ours.pop("untouched")["ties"] == 16
    assert ours == {arm: row | {"baseline": arm} for arm, row in theirs.items()}
    assert any(row["p_holm"] > row["p"] for row in ours.values())
    changed = {arm: own["changed"] for arm, own in found["tracks"]["code"]["arms"].items()}
    assert changed == {"a": ["file"], "b": ["file"], "untouched": []}


def test_what_is_on_one_side_or_not_alike_is_named_and_never_paired(score, compared, command):
    score(out="old", tasks=TASKS[:15], mine=[2] * 15, gone=[1] * 15)
    edits = {1: {"query": "Other"}, 2: {"files": ["1.py"]}, 3: {"base_commit": "a" * 40}}
    tasks = [task | edits.get(n, {}) for n, task in enumerate(TASKS)]
    Path("ids").write_text("".join(f"t{n}\n" for n in range(1, 16)))
    score("--ids", "ids", out="new", tasks=tasks, mine=[1] * 4 + [10] + [2] * 11, added=[1] * 16)
    found = compared("old", "new")
    track = found["tracks"]["code"]
    assert (found["arms_only_old"], found["arms_only_new"]) == (["gone"], ["added"])
    assert (track["tasks_only_old"], track["tasks_only_new"]) == (["t0"], ["t15"])
    assert track["tasks_unlike"] == {"t1": "query", "t2": "gold", "t3": "base"}
    assert [(row["task_id"], row["old"], row["new"]) for row in track["moved_most"]] == [("t4", 0.5, 0.1)]
    assert (mrr_rows(found["comparisons"])["mine"]["n"], track["arms"]["mine"]["old"]) == (11, 0.5)
    assert "1 task with the same id but another gold" in command("compare", "old", "new")


def test_tasks_that_give_files_are_not_paired_across_ways_of_treating_those(score, compared):
    tasks = [task | {"given": ["1.py"] * (n < 4)} for n, task in enumerate(TASKS)]
    score(tasks=tasks, mine=[2] * 16)
    assert "No arm's MRR moved on 12 shared tasks" in score("--given", "keep", tasks=tasks, mine=[2] * 16)
    assert set(compared("out")["tracks"]["code"]["tasks_unlike"].values()) == {"`run.given`"}


def test_runs_in_different_views_are_paired_in_one_or_not_at_all(command, write, compared):
    run = [{"id": task["id"], "files": ["README.md", "gold.py"]} for task in TASKS]
    options = ("score", "--tasks", write("t.jsonl", TASKS), "--run", write("mine.jsonl", run))
    for view in ("all", "wanted"):
        command(*options, "--roles", view, "--out", view)
    found = compared("all", "wanted")
    assert found["tracks"]["code"]["metric"] == "mrr_wanted"
    assert {row["delta"] for row in found["comparisons"]} == {0}
    command(*options, "--roles", "wanted", "--metric", "map", "--out", "wanted")
    assert "score.roles" in command("compare", "all", "wanted", status=2)


def test_kinds_that_disagree_are_not_pooled(score, command):
    tasks = [task | {"kind": "code2test" if n < 8 else "commit2code"} for n, task in enumerate(TASKS)]
    score(tasks=tasks, mine=[2] * 16)
    assert "mine now leads at finding tests (+0.500), and trails at finding code from a title" in score(
        tasks=tasks, mine=[1] * 8 + [9] * 8
    )
    rows = [line.split()[:4] for line in command("compare", "out").splitlines() if line.startswith("mine")]
    assert rows == [["mine:", "commit2code", "0.500", "0.111"], ["mine:", "code2test", "0.500", "1.000"]]


def test_what_cannot_be_compared_gets_one_line(score, command):
    score(mine=[1] * 16)
    score(out="renamed", other=[1] * 16)
    score(out="reworded", tasks=[task | {"query": "Other"} for task in TASKS], mine=[1] * 16)
    for folders, cause in {
        "out": "has no earlier run",
        "out renamed": "share no arm",
        "out reworded": "share no task",
        "out absent": "absent: holds no finished run",
        ". out": ".: holds no finished run",
        "t.jsonl": "holds no finished run",
        "out out out": "one or two",
    }.items():
        printed = command("compare", *folders.split(), status=2)
        assert cause in printed and printed.count("\n") == 1
    assert "kept in history/1. It is not compared with this one" in score(other=[1] * 16)


def test_a_run_that_stopped_is_neither_kept_nor_compared(score, compared, monkeypatch):
    score(mine=[3] * 16)
    score(mine=[2] * 16)
    with monkeypatch.context() as patch:
        patch.setattr("goldtrace.cli.score.summarise", lambda _: Path("absent").read_bytes())
        score(mine=[9] * 16, status=2)
    os.utime("out/provenance.json", (1, 1))  # file times are too coarse for so quick a run
    assert compared("out")["new"] == "out/history/2"
    assert "from 0.500 to 1.000" in score(mine=[1] * 16)
    assert kept() == ["1", "2", "3"]


def test_the_history_is_only_added_to(score):
    Path("out/history/7").mkdir(parents=True)
    Path("out/history/7/notes.txt").write_text("mine")
    score(mine=[2] * 16)
    cut(Path("out/history/8/scores.parquet"))
    before = stamps(Path("out/history"))
    assert "kept in history/9. MRR, on 16" in score(mine=[1] * 16)
    assert before.items() < stamps(Path("out/history")).items()
    Path("other").mkdir()
    Path("other/history").write_text("mine")
    assert "history: is not a folder" in score(out="other", mine=[1] * 16, status=2)


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_folder_of_the_first_release_is_kept_only_if_it_is_of_one_run(score, command, is_whole):
    out = shutil.copytree(ROOT / "tests/stored/version1/results", Path("stored"), copy_function=shutil.copy)
    if not is_whole:
        score(bm25=[1] * 16)
        shutil.copy("out/scores.parquet", out)
    claim_folder(out).close()
    assert kept(out) == ["1"] * is_whole
    if is_whole:
        assert "No arm's MRR moved on 12 shared tasks" in command("compare", "stored/history/1", "stored")


def test_metrics_that_read_files_are_not_paired_across_ways_of_packing_them(command):
    stored = ROOT / "tests/stored/version1/results"
    file = shutil.copytree(stored, Path("packed")) / "provenance.json"
    provenance = json.loads(file.read_bytes())
    provenance["config"]["score"]["packed_files"] = 2
    file.write_text(json.dumps(provenance))
    found = json.loads(command("compare", stored, "packed", "--json"))
    assert {row["metric"] for row in found["comparisons"]} & {"mrr", "bcy@8k"} == {"mrr"}
    assert found["changed"] == ["`score.packed_files` from 20 to 2"]
