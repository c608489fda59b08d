"""Logs through `goldtrace score`, and as an arm of a run."""

import json

import pandas as pd
import pytest

from goldtrace.arms.settings import RunSettings
from goldtrace.cli.main import main
from goldtrace.workflow.jobs.run_arm import ArmSpec
from goldtrace.workflow.plan.agents import with_logs
from goldtrace.workflow.plan.arms import checked_arm
from support.histories import SHOP, shop
from support.running import goldtrace

CART, PRICES = "shop/cart.py", "shop/prices.py"


def write_log(path, *reads, answer=CART):
    items = [
        {"type": "command_execution", "command": f"cat {name}", "aggregated_output": SHOP[name]}
        for name in reads
    ]
    items.append({"type": "agent_message", "text": f"It is in {answer}."})
    events = [*({"type": "item.completed", "item": item} for item in items), {"type": "turn.completed"}]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(event) + "\n" for event in events))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commit = shop(tmp_path / "shop").head
    task = {"repo": "shop", "base_commit": commit, "gold": [CART]}
    rows = (task | {"id": f"t-{n}", "query": f"The total of {n} items is wrong"} for n in (1, 2, 12))
    (tmp_path / "tasks.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    write_log(tmp_path / "slow" / "t-1.jsonl", PRICES, CART)
    write_log(tmp_path / "slow" / "t-12" / "0.jsonl", PRICES, answer=PRICES)
    write_log(tmp_path / "slow" / "t-12-run2.jsonl", CART)
    write_log(tmp_path / "slow" / "t-3.jsonl", CART)
    (tmp_path / "slow" / "settings.json").write_text("{}")
    return tmp_path


def check_scores(out):
    scores = pd.read_parquet(out / "scores.parquet").query("arm == 'slow'").set_index(["metric", "task_id"])
    assert scores["value"]["steps_to_gold", "t-1"] == 2
    assert scores["value"]["found@4k"].to_dict() == {"t-1": 1, "t-12": 0.5}
    assert set(scores["value"]["mrr"].index) == {"t-1", "t-12"}
    ends = pd.read_parquet(out / "runs" / "slow.parquet").groupby("task_id")["end"].apply(list).to_dict()
    assert ends == {"t-1": ["answered"], "t-12": ["answered"] * 2, "t-2": ["not_run"]}


def test_score_needs_no_repository(folder, capsys):
    write_log(folder / "t-1.jsonl", CART)
    arguments = ["score", "--tasks", "tasks.jsonl", "--out", "out"]
    assert main([*arguments, "--logs", "slow", "--run", "quick=t-1.jsonl"]) == 0
    printed = capsys.readouterr().out
    assert "ignored (no such task): 1" in printed and "ignored (not a log): 1" in printed
    assert "no log of this task" in printed and "unattributed_share" in printed
    check_scores(folder / "out")
    rows = pd.read_parquet(folder / "out" / "comparisons.parquet").query("not exploratory")
    assert rows[["arm", "metric", "n"]].to_numpy().tolist() == [["quick", "log_tokens_to_gold", 1]]
    assert f"cat {PRICES}" in (folder / "out" / "report.html").read_text("utf-8")

    (folder / "r.trec").write_text(f"t-1 Q0 {CART} 1 1 r\n")
    assert main([*arguments, "--run", "r.trec"]) == 0
    assert not [*(folder / "out").glob("steps/*"), *(folder / "out").glob("*.html")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give --run FILE or --logs PATH"),
        (["--logs", "nowhere"], "no such file or folder"),
        (["--logs", "shop"], "holds no log"),
        (["--logs", "slow/t-3.jsonl"], "no log is of a task"),
    ],
)
def test_bad_input(folder, capsys, arguments, message):
    assert main(["score", "--tasks", "tasks.jsonl", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_logs_are_an_arm(folder):
    (folder / "c.yaml").write_text("tasks: [tasks.jsonl]\narms:\n  slow: {ranker: agent_logs, logs: slow}\n")
    goldtrace("run", "shop", "--config", "c.yaml", "--cores", 2, cwd=folder)
    check_scores(folder / "results")
    assert not (folder / "results" / "work" / "arms" / "slow" / "retry").exists()


def test_the_arms_version_follows_its_logs_names_and_content(folder):
    checked = checked_arm("slow", {"slow": {"ranker": "agent_logs", "logs": "slow"}}, "config")
    arm = ArmSpec("slow", *checked, RunSettings())
    versions = [with_logs(arm).version for _ in range(2)]
    (folder / "slow" / "t-12").rename(folder / "slow" / "t-13")
    versions.append(with_logs(arm).version)
    write_log(folder / "slow" / "t-1.jsonl", CART)
    versions.append(with_logs(arm).version)
    assert versions[0] == versions[1] and len(set(versions)) == 3
