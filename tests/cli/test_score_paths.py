"""Paths that are spelt otherwise than the gold, and tasks that repeat each other."""

import json
from pathlib import Path

import pytest

from goldtrace.io.parquet import read_rows
from support.histories import shop
from support.running import goldtrace

NAMES = ("cart", "tax", "my bill")


@pytest.fixture
def score(command, write):
    def score(ranking, gold="shop/{}.py", status=0):
        write("tasks.jsonl", [{"id": n, "query": n, "files": [gold.format(n)]} for n in NAMES])
        write("run.jsonl", [{"id": n, "files": [path.replace("{}", n) for path in ranking]} for n in NAMES])
        return command("score", "--tasks", "tasks.jsonl", "--run", "run.jsonl", "--out", "out", status=status)

    return score


def mrr(out="out", arm="run"):
    board = json.loads(Path(out, "summary.json").read_bytes())["leaderboard"]
    return next(row["mrr"] for row in board if row["arm"] == arm)


@pytest.mark.parametrize("root", ["/srv/co/", "C:\\work\\co\\", "file:///c%3A/my%20co/", "/tmp/{}/", "./"])
def test_a_checkouts_folder_is_taken_off(score, root):
    score([f"{root}README.md:1", f"{root}README.md:9", f"{root}shop/{{}}.py:3-7"])
    assert mrr() == 0.5


def test_an_installed_copy_among_relative_paths_is_not_the_gold_file(score):
    score(["/usr/lib/shop/{}.py", "shop/{}.py"])
    assert mrr() == 0.5


def test_it_is_taken_off_the_gold_too(score):
    score(["README.md", "shop/{}.py"], gold="/home/me/co/shop/{}.py")
    assert mrr() == 0.5


@pytest.mark.parametrize(
    "ranking", [["/srv/co/README.md", "/srv/co/vendor/shop/{}.py"], ["co/shop/{}.py"], ["{}.py"], ["shop.{}"]]
)
def test_paths_that_are_only_nearly_gold_are_refused(score, ranking):
    assert "on 3 tasks run has a path that is only nearly a gold file" in score(ranking, status=2)


def test_a_run_that_finds_nothing_is_not_silent(score):
    assert "run: scores 0, as none of its paths, such as '17', is a gold file" in score(["17"])
    assert "run named no gold file on any task." in Path("out/summary.md").read_text()


def test_accents_match_composed_or_not(score):
    score(["README.md", "cafe\u0301/{}.py"], gold="caf\xe9/{}.py")
    assert mrr() == 0.5


def test_a_system_that_recorded_errors_is_not_beaten(command, write):
    write("tasks.jsonl", [{"id": n, "query": f"Bug {n}", "files": ["a"]} for n in range(12)])
    old = [{"id": float(n), "system": "old", "files": [], "error": "HTTP 503"} for n in range(11)]
    write("run.jsonl", old + [{"id": n, "system": "new", "files": ["a"]} for n in range(12)])
    printed = " ".join(command("score", "--tasks", "tasks.jsonl", "--run", "run.jsonl").split())
    assert "The baseline, old, failed on 12 of 12 tasks" in printed
    assert "(most often: HTTP 503)" in printed
    assert "beats" not in printed


def test_one_task_under_many_ids_wins_nothing(command, write):
    queries = ["Round the total", "round  the total."] * 4
    write("tasks.jsonl", [{"id": n, "query": query, "files": ["a"]} for n, query in enumerate(queries)])
    for name, path in (("bad", "b"), ("good", "a")):
        write(f"{name}.jsonl", [{"id": n, "files": [path]} for n in range(8)])
    printed = command("score", "--tasks", "tasks.jsonl", "--run", "bad.jsonl", "--run", "good.jsonl")
    assert "8 tasks from 1 change" in printed
    assert "There are too few tasks" in printed


def test_a_trackers_export_and_another_tools_run_in_the_pipeline(tmp_path):
    history = shop(tmp_path / "shop", 2)
    fix, base = history.git("rev-list", "-2", "HEAD").split()
    rows = [
        f"S-{n},Totals,They round up,{fix * (n == 1)},{base * (n > 1)},/co/shop/cart.py" for n in (1, 2, 3)
    ]
    (tmp_path / "t.csv").write_text(
        "\n".join(["Issue key,Summary,Description,Fix SHA,Base SHA,Files", *rows])
    )
    hits = (f"S-{n},1,0,D:\\x\\shop\\cart.py\nS-{n},2,0,D:\\x\\README.md\n" for n in (1, 2, 3))
    (tmp_path / "run.csv").write_text("id,rank,score,path\n" + "".join(hits))
    arms = {"theirs": {"run_file": "run.csv"}, "none": {"run_file": "none.csv"}}
    (tmp_path / "none.csv").write_text("id,path\nS-1,README.md\n")
    (tmp_path / "c.yaml").write_text(json.dumps({"arms": arms, "compare": {"baseline": "none"}}))
    options = ("--config", "c.yaml", "--tasks", "t.csv", "--per-kind", "0", "--arms", "none,theirs")
    done = goldtrace("run", "shop", *options, cwd=tmp_path)

    tasks = read_rows(tmp_path / "results/tasks.parquet")
    assert len(tasks) == 3
    assert {(t["query"], t["base_commit"]) for t in tasks} == {("Totals\n\nThey round up", base)}
    assert len({(t["group_id"], t["split"]) for t in tasks}) == 1
    assert mrr(tmp_path / "results", "theirs") == 1
    assert "The baseline, none, failed on 2 of 3 tasks" in done.stdout
