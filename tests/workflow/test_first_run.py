"""The ways in: a checkout's bare Snakefile, a wheel, and repositories with awkward contents."""

import json
import math
import re
import sys
import zipfile

import pandas as pd
import pytest

from goldtrace.answering.documents.catalog import shipped_corpora
from goldtrace.answering.settings import DEFAULT_ANSWERERS
from goldtrace.report.terminal import closing_words
from support.histories import History
from support.running import copy_checkout, goldtrace, jobs_run, python

PUBLIC_COLUMNS = {
    "tasks": "task_id group_id repo kind base_commit query given split tags leak_path",
    "gold": "task_id path start_line end_line definition",
    "rejects": "repo change kind reason",
    "rankings/bm25": "task_id arm rank path score",
    "outcomes/bm25": "task_id arm status error confidence ms",
    "scores": "task_id arm metric value",
    "comparisons": "arm baseline stratum metric n delta ci_low ci_high p p_holm",
}


@pytest.mark.slow
def test_bare_snakemake_runs_the_sample_and_the_checkouts_own_history(tmp_path, monkeypatch):
    checkout = copy_checkout(tmp_path / "a checkout")
    history = History(checkout)
    history.commit("Start", {".gitignore": "__pycache__\n", "extra/pool.py": "size = 1\n"})
    history.append("Grow the worker pool size", "extra/pool.py")

    done = python("-m", "snakemake", "--cores", 2, cwd=checkout, PYTHONPATH="")

    out = checkout / "results"
    assert done.returncode == 0, done.stderr
    assert done.stdout.rstrip().endswith(str(out / "report.html"))
    for name, columns in PUBLIC_COLUMNS.items():
        assert set(columns.split()) <= set(pd.read_parquet(out / f"{name}.parquet").columns)
    tasks = pd.read_parquet(out / "tasks.parquet")
    assert tasks[tasks["repo"] == "goldtrace"]["query"].tolist() == ["Grow the worker pool size"]
    assert set(tasks["language"]) == {"python", "go", "rust", "typescript", "java", "markdown"}
    assert set(tasks[tasks["kind"] == "question"]["repo"]) == set(shipped_corpora())
    board, answerers = (part for _, part in pd.read_csv(out / "leaderboard.csv").groupby("track"))
    assert set(answerers["arm"]) == set(DEFAULT_ANSWERERS)
    assert answerers["overall"].min() > 0.4
    assert set(board["arm"]) == {
        *("bm25", "bm25_okapi", "lexical", "grep", "repomap", "rrf"),
        *("hybrid", "learned", "learned_nohistory", "grep_agent", "search_agent"),
    }
    assert board["failed"].sum() == 0
    assert board["mrr"].min() > 0.4
    assert "synthetic" in (out / "summary.md").read_text("utf-8")
    assert {path.read_bytes()[:4] for path in (out / "figures").iterdir()} == {b"%PDF", b"<?xm"}
    assert json.loads((out / "provenance.json").read_bytes())["format_version"] == 1

    piped = goldtrace("run", cwd=checkout, checkout=checkout, LINES="24").stdout
    assert jobs_run(out) == set()
    *lines, _ = piped.partition("\n")[2].splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 100
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("LINES", "24")
    for columns in (80, 100):
        monkeypatch.setenv("COLUMNS", str(columns))
        screen = re.sub(r"\x1b\[\d*m", "", closing_words(out, "Two lines on what moved. " * 6))
        assert sum(math.ceil(max(len(line), 1) / columns) for line in screen.split("\n")) <= 24
        assert json.loads((out / "summary.json").read_bytes())["verdict"] in " ".join(screen.split())
        assert re.search(r"^bm25 .* baseline", screen, re.MULTILINE) and screen.endswith("report.html")

    exported = goldtrace("export", cwd=checkout, checkout=checkout).stdout
    assert len(exported.splitlines()) == (tasks["kind"] != "question").sum()

    refused = python("-m", "snakemake", "--cores", 1, "--config", "arm=bm25", cwd=checkout, PYTHONPATH="")
    assert refused.returncode == 2
    assert refused.stderr.splitlines()[-1].endswith("unknown key 'arm'; did you mean 'arms'?")


@pytest.mark.slow
def test_a_wheel_carries_the_workflow(tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    built = python("-m", "hatchling", "build", "--target", "wheel", cwd=checkout)
    assert built.returncode == 0, built.stderr
    site, empty = tmp_path / "site", tmp_path / "empty"
    with zipfile.ZipFile(next((checkout / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(site)
    empty.mkdir()
    (metadata,) = site.glob("*.dist-info")
    assert "License-Expression: Apache-2.0" in (metadata / "METADATA").read_text("utf-8")
    assert "Apache License" in (metadata / "licenses" / "LICENSE").read_text("utf-8")

    done = goldtrace("run", "--arms", "bm25", cwd=empty, PYTHONPATH=str(site))

    assert "Add an arm to compare it with" in done.stdout
    assert (
        str(site / "goldtrace_workflow" / "Snakefile") in (empty / "results" / "logs" / "run.log").read_text()
    )
    assert set(pd.read_parquet(empty / "results" / "tasks.parquet")["repo"]) == {"sample"}


@pytest.mark.slow
def test_awkward_repositories_and_folders_just_work_and_export(tmp_path):
    history = History(tmp_path / "dépôt {x} $HOME 'a'", branch="haupt/zweig")
    History(history.folder / "module").commit("Inner", {"inner.py": "a = 1\n"})
    (history.folder / "link.py").symlink_to("crlf.py")
    texts = {
        "mes données/größe 表.py": b"def groesse():\n    return 1\n",
        "crlf.py": b"def windows():\r\n    return 1\r\n",
        "latin.py": "# café\ndef latin():\n    return 1\n".encode("latin-1"),
        '-dash "quoted".py': b"def dash():\n    return 1",
    }
    history.commit("Start", texts | {"logo.png": b"\x89PNG\0", "lost.txt": "lost\n"})
    for (path, text), word in zip(texts.items(), ("groesse", "windows", "latin", "dash"), strict=True):
        history.commit(
            f"Let {word} return two", {path: text.replace(b"1", b"2"), "logo.png": word.encode() + b"\0"}
        )
    history.lose_blob("HEAD:lost.txt")
    lonely = History(tmp_path / "lonely")
    lonely.commit("Only a root commit", {"a.py": "a = 1\n"})
    out = tmp_path / "résultats {x} $(y) [1] 'z'"

    done = goldtrace("run", history.folder, lonely.folder, "--arms", "bm25,repomap", "--out", out)

    assert len(done.stdout.splitlines()) < 25
    assert done.stdout.splitlines()[-1] == f"Report: {out / 'report.html'}"
    assert "too few tasks to tell" in done.stdout
    assert "No task came from lonely" in done.stdout
    gold, rankings = pd.read_parquet(out / "gold.parquet"), pd.read_parquet(out / "rankings" / "bm25.parquet")
    assert gold[["path", "definition"]].to_numpy().tolist() == [
        [path, word] for path, word in zip(texts, ("groesse", "windows", "latin", "dash"), strict=True)
    ]
    assert rankings[rankings["rank"] == 1]["path"].tolist() == list(texts)
    assert set(pd.read_parquet(out / "notes.parquet")["reason"]) == {
        "binary",
        "missing_blob",
        "submodule",
        "symlink",
    }

    rows = goldtrace("export", out).stdout.splitlines()
    unanswerable = {
        "id": "none",
        "task_type": "abstention",
        "query": {"text": "Return"},
        "gold": {"no_gold": True},
    }
    rows.append(json.dumps(json.loads(rows[0]) | unanswerable | {"group_id": None, "gold_spans": None}))
    (tmp_path / "tasks.jsonl").write_bytes("\r\n\r\n".join(rows).encode("utf-8-sig"))
    second = tmp_path / "second"
    goldtrace(
        "run",
        "--tasks",
        tmp_path / "tasks.jsonl",
        "--source",
        history.folder,
        "--arms",
        "bm25",
        "--out",
        second,
    )
    again, scores = (pd.read_parquet(second / f"{name}.parquet") for name in ("rankings/bm25", "scores"))
    pd.testing.assert_frame_equal(again[again["task_id"] != "none"].reset_index(drop=True), rankings)
    assert scores[scores["task_id"] == "none"]["metric"].tolist() == ["selective_success@20"]
