"""pandas takes longer to import than a search or a small job takes to run, so those must not load it."""

import json
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from goldtrace.io.parquet import read_rows
from support.histories import shop
from support.running import ROOT, goldtrace

# Each process logs its first words, and again if it imports pandas.
WATCHER = """
import os, sys

def log(event):
    with open(os.path.join(os.path.dirname(__file__), event), "a") as file:
        print(*sys.orig_argv[1:5], file=file)

log("started")
sys.addaudithook(lambda event, details: event == "import" and details[0] == "pandas" and log("pandas"))
"""
RETRIEVER = """
import sys

def rank(snapshot, request):
    assert len(snapshot.field("text")) and len(snapshot.chunk_lines) and "pandas" not in sys.modules
    return list(snapshot.paths)
"""


@pytest.fixture
def watched(tmp_path, monkeypatch):
    folder = tmp_path / "watcher"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(WATCHER)
    (folder / "pandas").touch()
    environment = {
        "PYTHONPATH": f"{ROOT / 'workflow_scripts'}:{folder}",
        "GOLDTRACE_CACHE": str(tmp_path / "cache"),
        "GOLDTRACE_FORK": "0",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return environment, lambda event: (folder / event).read_text().splitlines()


def test_no_search_or_question_loads_pandas(tmp_path, watched):
    environment, logged = watched
    history = shop(tmp_path / "shop")
    repo = ["--repo", str(history.folder)]

    for query in ("the first build", "nothing has changed"):
        goldtrace("search", query, *repo, **environment)
    history.append("Count the cart", "shop/cart.py")
    event = {"hook_event_name": "PreToolUse", "tool_name": "Grep", "tool_input": {"pattern": "cart"}}
    hook = [sys.executable, "-m", "goldtrace", "hook", *repo]
    assert "shop/cart.py" in subprocess.check_output(hook, input=json.dumps(event), text=True)

    async def serve():
        words = ["-m", "goldtrace", "mcp", *repo]
        async with Client(
            StdioServerParameters(command=sys.executable, args=words, env=environment)
        ) as client:
            assert not (await client.call_tool("search", {"query": "cart"})).is_error

    history.append("Count the cart again", "shop/cart.py")
    anyio.run(serve)
    goldtrace("ask", "How long is parental leave?", "--corpus", "policy", **environment)

    assert [line.split()[2] for line in logged("started")] == ["search", "search", "hook", "mcp", "ask"]
    assert logged("pandas") == []


def test_no_job_up_to_ranking_loads_pandas(tmp_path, watched):
    environment, logged = watched
    (tmp_path / "own.py").write_text(RETRIEVER)
    (tmp_path / "own.yaml").write_text("arms: {learned: , hybrid: , own: {python: 'own.py:rank'}}")
    options = ("--config", "own.yaml", "--baseline", "hybrid", "--cores", 1)
    goldtrace("run", shop(tmp_path / "shop", 4).folder, *options, cwd=tmp_path, **environment)

    def jobs(event):
        return {line.split()[3] for line in logged(event) if "goldtrace.workflow.jobs" in line}

    assert {row["status"] for row in read_rows(tmp_path / "results/outcomes/own.parquet")} == {"ok"}
    assert {"mine", "history", "index", "run_arm"} <= jobs("started") - jobs("pandas")
    assert "compare" in jobs("pandas")


def test_planning_loads_no_library_that_only_jobs_need():
    code = "import sys, goldtrace.cli.run, goldtrace.workflow.wiring; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "goldtrace.workflow.plan.build" in loaded
    assert not loaded & {"pandas", "lightgbm", "sklearn", "matplotlib", "torch"}
