"""`goldtrace sessions` from end to end, and the same section from `goldtrace score`."""

import json
import re
from types import SimpleNamespace

import pandas as pd
import pytest

from goldtrace.cli.main import main
from support import logs
from support.histories import SHOP, shop
from support.logs import Session
from support.running import goldtrace, jobs_run, stamps

SECRETS = ["sk-" + "ant-api03-q7Zk2Lw9Xb4Tn6Vy1Hc8Rd3Mf5Jp0Gs2Ue7A", "hunter22", "justaword", "abc123def456"]
CART = "shop/cart.py"


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sessions")
    repo, home = shop(folder / "shop").folder, folder / "home"
    session = Session(str(repo)).asks(f"Round the cart total to the nearest cent. My key is {SECRETS[0]}")
    session.calls(
        "Bash", f"DB_PASSWORD={SECRETS[1]}", command=f"curl -H 'Authorization: Bearer {SECRETS[3]}' localhost"
    )
    session.reads(".env", f"SALT={SECRETS[2]}").reads("shop/prices.py", SHOP["shop/prices.py"]).reads(
        CART, SHOP[CART]
    )
    session.edits(CART, "return sum").says().asks("Address the review comments").edits(CART, "items").says()
    session.save(home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repo)) / "s.jsonl")
    unset = dict.fromkeys(("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"), "")

    def command(*words):
        return goldtrace(*words, cwd=repo / "shop", HOME=str(home), **unset)

    before = stamps(home / ".claude")
    printed = " ".join(command("sessions", "--prices", "3,15").stdout.split())
    assert stamps(home / ".claude") == before
    return SimpleNamespace(
        out=repo / "shop" / "results" / "sessions", printed=printed, command=command, repo=repo
    )


def test_with_no_argument_it_gives_tasks_the_breakdown_and_the_replay(ran):
    (task,) = pd.read_parquet(ran.out / "tasks.parquet").itertuples()
    assert (task.kind, pd.read_parquet(ran.out / "gold.parquet")["path"].tolist()) == ("prompt2code", [CART])
    assert pd.read_parquet(ran.out / "rejects.parquet")["reason"].tolist() == ["request_is_elsewhere"]
    (row,) = json.loads((ran.out / "summary.json").read_bytes())["tokens"]
    before = int(pd.read_parquet(ran.out / "steps" / "agent.parquet")["tokens"][:3].sum())
    assert {own["retriever"]: own["saving_at_most"] for own in row["replay"]} == dict.fromkeys(
        ("bm25", "learned", "search"), before
    )
    assert "1 log gave 2 requests, 2 episodes with edits and 1 task" in ran.printed
    assert f"received {before} tokens before it got there: an upper bound" in ran.printed
    assert "Where the tokens went" in (ran.out / "report.html").read_text()


def test_the_agent_whose_edits_are_the_gold_does_not_compete(ran):
    assert "agent" not in set(pd.read_csv(ran.out / "leaderboard.csv")["arm"])
    assert "mrr" not in set(pd.read_parquet(ran.out / "scores.parquet").query("arm == 'agent'")["metric"])


def test_no_secret_reaches_a_file_or_the_terminal(ran):
    files = [path for path in ran.out.rglob("*") if path.is_file()]
    texts = [
        pd.read_parquet(path).to_json() if path.suffix == ".parquet" else path.read_text("latin-1")
        for path in files
    ]
    assert [secret for secret in SECRETS if any(secret in text for text in (*texts, ran.printed))] == []
    assert sum("[redacted]" in text for text in texts) > 5


@pytest.mark.slow
def test_a_second_run_redoes_nothing_and_the_tasks_serve_any_run(ran, tmp_path):
    ran.command("sessions", "--prices", "3,15")
    assert not jobs_run(ran.out)
    tasks = ("--tasks", ran.out / "episodes" / "tasks.jsonl", "--per-kind", 0)
    assert (
        "1 task"
        in ran.command("run", ran.repo, *tasks, "--arms", "bm25,grep_agent", "--out", tmp_path).stdout
    )
    ran.command("publish", ran.out, "--to", tmp_path / "shown")
    assert pd.read_csv(tmp_path / "shown" / "replay.csv")["hits"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent"], "no such file or folder"),
        (["."], "no session on shop"),
        ([".", "--prices", "cheap"], "--prices is 'cheap'"),
        ([".", "--reader", "absent.py"], "cannot be loaded"),
        ([".", "--arms", "bm52"], "did you mean 'bm25'"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(shop(tmp_path / "shop").folder)
    assert main(["sessions", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and not (tmp_path / "shop" / "results").exists()


@pytest.fixture
def scored(tmp_path, monkeypatch, capsys):
    """Ten runs, of which the nth lists n words before it reads gold."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    (tmp_path / "t.csv").write_text(
        "id,query,files\n" + "".join(f"t{n},Fix it {n},a.py\n" for n in range(10))
    )
    for n in range(10):
        calls = [("ls -R", "word " * n), ("cat a.py", f"key={SECRETS[0]}\n" * 5)]
        (tmp_path / "logs" / f"t{n}.json").write_text(logs.log_text(logs.atif(calls, "a.py")))

    def score(results, status=0):
        (tmp_path / "solved.txt").write_text(results)
        assert (
            main(["score", "--tasks", "t.csv", "--logs", "logs", "--solved", "solved.txt", "--out", "out"])
            == status
        )
        return " ".join("".join(capsys.readouterr()).split())

    return score


@pytest.mark.parametrize(
    "results",
    [
        "Instance ID;Result\n" + "".join(f"t{n};{'PASS' if n < 5 else 'fail'}\n" for n in range(10)),
        json.dumps({"resolved_ids": [f"t{n}" for n in range(5)], "total_instances": 10}),
        json.dumps({f"t{n}": {"resolved": n < 5} for n in range(10)}),
    ],
)
def test_score_has_the_section_and_says_whether_gold_sooner_goes_with_solving(scored, results):
    printed = scored(results)
    assert "Listing whole trees: 45 tokens in 10 calls" in printed
    assert "reaching gold sooner goes with solving" in printed and "100% of the time (10 tasks" in printed
    assert SECRETS[0] not in pd.read_parquet("out/steps/logs.parquet").to_json()


@pytest.mark.parametrize(
    ("results", "status", "message"),
    [
        ("id,solved\n" + "".join(f"t{n},{n % 2}\n" for n in range(10)), 0, "is not shown to go with solving"),
        ("id,solved\nt1,yes\n", 0, "cannot show"),
        ("id,solved\nt1,yes\nt1,no\n", 2, "both passes and fails"),
        ("id,solved\nt1,\n", 2, "solved.txt:2: the row has no result"),
        ("id,solved\nother,yes\n", 2, "none of its ids"),
    ],
)
def test_results_that_show_nothing_or_are_wrong(scored, results, status, message):
    assert message in scored(results, status)
