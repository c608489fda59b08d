"""MCP arms, and the freshness gate."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.histories import shop

SLOW = str(Path(__file__).parents[2] / "support" / "slow_server.py")
PLAIN = SLOW.replace("slow_server", "plain_server")
GATED = {
    "arguments": {"query": "{query}", "limit": "{limit}"},
    "index": {"tool": "reindex", "arguments": {"folder": "{checkout}"}},
    "status": {"tool": "status", "size": "files"},
    "ready": {"poll_s": 0.02, "timeout_s": 60},
}
UNRULY = """
import os, time
from mcp.server import MCPServer

server = MCPServer("unruly")
os.write(1, b"a banner\\n")
raw = os.dup(1)

@server.tool(structured_output=False)
def find(q: str):
    if q == "hang":
        time.sleep(600)
    if q == "crash":
        os._exit(3)
    if q == "raise":
        raise ValueError("no")
    while q == "flood":
        os.write(raw, b"x" * 65536)
    return f"Results:\\n{os.getcwd()}/shop/cart.py:4-5\\n  def cart_total"

server.run()
"""
# Copies the checkout when told to index, but only the first time, and searches its copy.
STALE = """
import json, pathlib, sys
files = None
for message in map(json.loads, sys.stdin):
    files = files or {str(p): p.read_text() for p in pathlib.Path().rglob("*.py")}
    asked = set(message.get("query", "").split())
    hits = [{"path": p, "text": text} for p, text in files.items() if asked & set(text.split())]
    print(json.dumps(hits), flush=True)
"""


@pytest.fixture
def history(tmp_path):
    return shop(tmp_path / "shop")


def test_a_fault_of_a_server_costs_one_task(ask, history, home):
    (home / "server.py").write_text(UNRULY)
    arm = {"mcp": "{python} server.py", "tool": "find", "arguments": {"q": "{query}"}, "max_output_mb": 1}
    hung, crashed, flooded, raised, fine = ask(
        history, arm, "hang", "crash", "flood", "raise", "ok", timeout_s=2
    )
    assert hung.error == "timeout: no answer within 2 s"
    assert crashed.error.startswith("exit status 3")
    assert flooded.error == "more than 1 MB of output"
    assert raised.status == "failed" and "find" in raised.error
    assert fine.hits == [("shop/cart.py", None, [(4, 5)])]
    assert ask.notes["output_ignored", "not an MCP message"] == 4


def test_the_gate_waits_for_an_index_that_fills_slowly(ask, history):
    before, after = history.head, history.commit("Add", {"zoo/zebra.py": "def stripe_count():\n    pass\n"})
    arm = {"mcp": ["{python}", SLOW, "--seconds", 1.5]} | GATED
    old, new = ask(history, arm, (before, "stripe count"), (after, "stripe count"))
    assert (old.paths, new.paths) == ([], ["zoo/zebra.py"])


def test_a_misspelt_tool_is_named(ask, history):
    (answer,) = ask(history, {"mcp": ["{python}", SLOW], "tool": "serch"}, "cart")
    assert answer.error == "could not start: the server has no tool 'serch'; did you mean 'search'?"


def test_one_outdated_file_among_forty_makes_an_arm_not_ready(ask, history, home):
    (home / "stale.py").write_text(STALE)
    files = {f"lib/m{n}.py": f"only_here_{n} = shared_value\n" for n in range(60)}
    before = history.commit("Grow", files)
    after = history.commit("Edit", {"lib/m7.py": "only_here_7 = changed_value\n"})
    arm = {"process": "{python} stale.py", "ready": {"timeout_s": 2, "poll_s": 0.01, "depth": 100}}
    fresh, stale, again = ask(history, arm, (before, "only_here_7"), *[(after, "only_here_7")] * 2)
    assert fresh.paths == ["lib/m7.py"]
    assert stale.status == again.status == "not_run"
    assert stale.error == (
        "not ready: 39 of 40 sampled files were found with current content; lib/m7.py was outdated"
    )


def test_a_size_that_never_settles_is_not_waited_for_on_every_snapshot(ask, history, home):
    commits = [history.append("Edit", "shop/cart.py") for _ in range(4)]
    arm = {
        "command": "grep -rlF -e {query} .",
        "index": ["sh", "-c", 'echo >> "$0"', "{home}/indexed"],
        "status": "date +%N",
        "ready": {"timeout_s": 0.5, "poll_s": 0.01, "give_up_after": 2},
    }
    answers = ask(history, arm, *((commit, "cart") for commit in commits))
    assert {answer.error for answer in answers} == {"not ready: the size of its index kept changing"}
    assert (home / "indexed").read_text() == "\n\n"


def test_http_takes_its_headers_from_the_environment(ask, history, home, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, SLOW, "--port", str(port)]
    arm = GATED | {"mcp": f"http://127.0.0.1:{port}/mcp", "headers": {"Authorization": "Bearer ${MY_TOKEN}"}}
    with subprocess.Popen(command, env=os.environ | {"SLOW_SERVER_TOKEN": "made-up-token"}) as server:
        try:
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.1)
            monkeypatch.setenv("MY_TOKEN", "made-up-token")
            assert ask(history, arm | {"checkout": "shared"}, "refund order")[0].paths[0] == "shop/refunds.py"
            assert not any((home / "shared").iterdir())
            assert "MB of output" in ask(history, arm | {"max_output_mb": 0.0001}, "refund")[0].error
            # Without `index`, it goes on answering from the snapshot that it last read.
            before, after = history.head, history.commit("Remove", {"shop/refunds.py": None})
            ask(history, arm, (before, "refund order"))
            unindexed = {key: arm[key] for key in ("mcp", "headers")}
            for answer in ask(history, unindexed, (after, "refund order"), (before, "cart")):
                assert answer.status == "not_run" and "it returned shop/refunds.py" in answer.error
            monkeypatch.setenv("MY_TOKEN", "another-token")
            refused = ask(history, arm, "refund")[0]
            assert refused.error == "could not start: HTTP status 401; check the arm's headers"
        finally:
            server.kill()


@pytest.mark.parametrize("quirk", ["old", "new"])
def test_a_server_of_either_handshake_needs_no_setting(ask, history, quirk):
    (answer,) = ask(history, {"mcp": ["{python}", PLAIN, quirk]}, "def cart_total")
    assert (answer.error, answer.paths) == (None, ["shop/cart.py"])


def test_words_in_place_of_results_are_the_tasks_error(ask, history):
    texts = ["Failed to index '.': no model", "Still indexing, try later", "No results for 'error'."]
    answers = ask(history, {"mcp": ["{python}", PLAIN]}, *(f"say {text}" for text in texts))
    assert [answer.error for answer in answers] == [*texts[:2], "returned nothing"]


def test_a_server_that_crashes_as_it_starts_gives_the_cause(ask, history):
    (answer,) = ask(history, {"mcp": ["{python}", "-c", "import not_there"]}, "cart")
    assert answer.error == "could not start: exit status 1: ModuleNotFoundError: No module named 'not_there'"
