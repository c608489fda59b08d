"""The real Claude Code with an MCP server's own tools, and with files laid over the checkout."""

import json
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

from support.claude import PROGRAM, isolated, needs_claude
from support.histories import SHOP, History

pytestmark = [*needs_claude, pytest.mark.slow]

SERVER = '''
from pathlib import Path
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("finder", instructions="FINDER knows this code.")

@server.tool()
def find_code(words: str, repo: str) -> str:
    """Finds code BY MEANING."""
    files = sorted(Path(repo).rglob("*.py"))
    return "\\n".join(str(file) for file in files if words.split()[-1] in file.read_text())

@server.tool()
def show(path: str) -> str:
    return Path(path).read_text()

@server.tool(annotations=ToolAnnotations(destructive_hint=True))
def erase(path: str) -> None: ...

server.run()
'''
CONFIG = """
mine: {{kinds: [commit2code]}}
arms:
  bm25:
  finder:
    mcp: ["{python}", server.py]
    watch: [server.py]
    tool: find_code
    arguments: {{words: "{{query}}", repo: "{{checkout}}"}}
  steered: {{ranker: claude_code, program: {program}, model: steered, search: finder, setup: P}}
  guided: {{ranker: claude_code, program: {program}, model: guided, overlay: guide}}
"""
FIND, SHOW = "mcp__goldtrace__find_code", "mcp__goldtrace__show"
ANSWER = ["shop/refunds.py"]


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    history = History(folder / "shop")
    history.commit(
        "Start the shop", SHOP | dict.fromkeys(("CLAUDE.md", "shop/CLAUDE.md"), "UNWANTED memory\n")
    )
    history.append("Handle a missing coupon in refund_order", "shop/refunds.py")
    files = {
        "server.py": SERVER,
        "c.yaml": CONFIG.format(python=sys.executable, program=PROGRAM),
        "guide/AGENTS.md": "LAID instructions\n",
        "guide/.claude/skills/tour/SKILL.md": "---\nname: tour\ndescription: LAID skill\n---\nSee shop/.\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    outside = [(SHOW, {"path": path}) for path in (str(folder / "c.yaml"), "c.yaml", "/checkout/../c.yaml")]
    scripts = {
        "steered": [
            [("Grep", {"pattern": "refund_order"})],
            [
                (FIND, {"words": "refund_order", "repo": str(folder)}),
                (SHOW, {"path": "/checkout/shop/refunds.py"}),
            ],
            outside,
            ANSWER,
        ],
        "guided": [[("Read", {"file_path": "/checkout/shop/refunds.py"})], ANSWER],
    }

    def run():
        command = [
            sys.executable,
            "-m",
            "goldtrace",
            "run",
            history.folder,
            "--config",
            "c.yaml",
            "--cores",
            2,
        ]
        done, requests = isolated(folder, scripts, *command)
        assert done.returncode == 0, done.stdout + done.stderr
        return {request["model"]: request for request in requests}

    return SimpleNamespace(folder=folder, last=run(), run=run)


def test_the_server_offers_its_own_tools_in_its_own_words(ran):
    request = ran.last["steered"]
    tools = {tool["name"]: tool for tool in request["tools"] if tool["name"].startswith("mcp__")}
    assert tools.keys() == {FIND, SHOW} and tools[FIND]["description"] == "Finds code BY MEANING."
    assert "FINDER knows this code." in json.dumps(request)


def test_its_calls_reach_only_the_snapshot_and_count_as_the_retrievers(ran):
    denied, found, shown, *outside = (
        pd.read_parquet(ran.folder / "results/steps/steered.parquet").query("action != 'hook'").itertuples()
    )
    assert f'Call {FIND} with {{"words": "refund_order"}}' in denied.output
    assert "/checkout/shop/refunds.py" in found.output and found.is_retriever
    assert found.refs[0]["path"] == "shop/refunds.py" and "order.paid" in shown.output
    assert ["is not in this repository" in step.output for step in outside] == [True] * 3


def test_an_overlays_instructions_and_skills_are_loaded_and_no_others(ran):
    guided, steered = (json.dumps(ran.last[model]) for model in ("guided", "steered"))
    assert "LAID instructions" in guided and "LAID skill" in guided
    assert "LAID" not in steered and "UNWANTED" not in guided + steered


def test_a_run_is_paid_again_only_if_what_the_agent_was_shown_changed(ran):
    with (ran.folder / "server.py").open("a") as file:
        file.write("# a comment\n")
    (ran.folder / "guide" / "AGENTS.md").write_text("Other instructions\n")
    assert ran.run().keys() == {"guided"}
    (ran.folder / "server.py").write_text(SERVER.replace("BY MEANING", "by words"))
    assert ran.run().keys() == {"steered"}
