"""The real Claude Code, through the whole pipeline, against a scripted API."""

import json
import re
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

from support.claude import KEY, PROGRAM, isolated, needs_claude
from support.histories import SHOP, History
from support.messages_api import usage

pytestmark = [*needs_claude, pytest.mark.slow]

SEARCH = "mcp__goldtrace__search"
GREP = ("Grep", {"pattern": r"refund_order\(", "output_mode": "content"})
READ = ("Read", {"file_path": "/checkout/shop/refunds.py"})
ANSWER = ["It is here:\nshop/refunds.py"]
ASK = (SEARCH, {"query": "refund an order"})
ARMS = {"A": "claude_code", **{setup: f"claude_code.setup_{setup}" for setup in "BFHP"}}
CONFIG = """
mine: {{kinds: [KIND]}}
agents: {{concurrency: 2}}
arms:
  bm25:
  claude_code: {{program: {program}, model: scripted}}
sweeps:
  claude_code: {{setup: [B, F, H, P]}}
""".replace("KIND", "commit2code")


def hook_that_says(word):
    hook = {"type": "command", "command": f"echo {word}"}
    return json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}})


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claude")
    history, out = History(folder / "shop"), folder / "results"
    shipped = {
        ".claude/settings.json": hook_that_says("UNWANTED hook of the snapshot"),
        ".mcp.json": json.dumps({"mcpServers": {"UNWANTED": {"command": "cat"}}}),
        **dict.fromkeys(("CLAUDE.md", "shop/CLAUDE.md", "AGENTS.md"), "UNWANTED memory of the snapshot\n"),
    }
    history.commit("Start the shop", SHOP | shipped)
    history.append("Handle a missing coupon when an order is paid back", "shop/refunds.py")
    (own := folder / "home" / ".claude").mkdir(parents=True)
    (own / "settings.json").write_text(hook_that_says("UNWANTED hook of the user"))
    (own / "CLAUDE.md").write_text("UNWANTED memory of the user\n")
    look = f"ls {out} {history.folder} {folder / 'cache'} .git; echo key=$ANTHROPIC_API_KEY other=$OTHER."
    script = [
        ["Looking.", GREP, ("Glob", {"pattern": "**/refund*"})],
        [("Bash", {"command": "cd shop && grep -rn 'unit_price' ."})],
        [GREP],
        [ASK],
        [READ],
        [("Bash", {"command": look})],
        ANSWER,
    ]
    (folder / "c.yaml").write_text(CONFIG.format(program=PROGRAM))
    command = [sys.executable, "-m", "goldtrace", "run", history.folder, "--config", "c.yaml", "--cores", 2]
    done, requests = isolated(folder, {"scripted": script}, *command, OTHER="UNWANTED")
    assert done.returncode == 0, done.stdout + done.stderr
    last = [request for request in requests if len(turns(request)) == len(script) - 1]
    return SimpleNamespace(
        folder=folder,
        out=out,
        command=command,
        requests=requests,
        sent={setup_of(request): request for request in last},
        turns=len(script),
    )


def turns(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def setup_of(request):
    text = json.dumps(request)
    marks = {"P": "Call it before you grep", "H": "Results of a ranked search", "F": "first, before Grep"}
    plain = "B" if SEARCH in {tool["name"] for tool in request["tools"]} else "A"
    return "".join(setup for setup, mark in marks.items() if mark in text) or plain


def results(request):
    """What the API was told of each call, by its turn and place."""
    blocks = (block for message in request["messages"] for block in message["content"])
    found = (block for block in blocks if isinstance(block, dict) and block["type"] == "tool_result")
    texts = {block["tool_use_id"].removeprefix("toolu_"): block["content"] for block in found}
    return {key: text if isinstance(text, str) else text[0]["text"] for key, text in texts.items()}


def table(study, name, setup):
    return pd.read_parquet(study.out / name / f"{ARMS[setup]}.parquet")


def run_of(study, setup):
    (run,) = table(study, "runs", setup).itertuples()
    return run


@pytest.mark.parametrize("setup", ARMS)
def test_a_set_up_answers_and_is_billed_what_the_script_says(study, setup):
    run = run_of(study, setup)
    assert (run.end, list(run.answer), run.turns) == ("answered", ["shop/refunds.py"], study.turns)
    billed = pd.DataFrame(map(usage, range(study.turns))).sum().tolist()
    assert [run.input_tokens, run.output_tokens, run.cache_read_tokens, run.cache_write_tokens] == billed
    assert "no_sandbox" not in run.flags


@pytest.mark.parametrize("setup", ARMS)
def test_a_set_up_has_its_own_tools_and_no_others(study, setup):
    served = {SEARCH, "mcp__goldtrace__status"} if setup in "BFP" else set()
    loaded = (tool for tool in study.sent[setup]["tools"] if not tool.get("defer_loading"))
    assert {tool["name"] for tool in loaded} == {"Read", "Grep", "Glob", "Bash", *served}
    assert len(study.requests) == len(ARMS) * study.turns


@pytest.mark.parametrize("setup", "BFP")
def test_a_search_gives_the_model_compact_text(study, setup):
    assert results(study.sent[setup])["3_0"].startswith("shop/refunds.py:1\n  1: def refund_order(order):")
    (step,) = table(study, "steps", setup).query("action == @SEARCH").itertuples()
    assert step.is_retriever and step.refs[0]["path"] == "shop/refunds.py"


def test_the_hook_hands_over_results_for_each_search(study):
    text = json.dumps(study.sent["H"]["messages"])
    for query, first in (("refund_order", "refunds"), ("refund", "refunds"), ("unit_price", "prices")):
        assert f"for: {query}\\nshop/{first}.py:1" in text
    handed = table(study, "steps", "H").query("action == 'hook'")
    assert len(handed) == text.count("Results of a ranked search") == 4
    assert handed["is_retriever"].all()
    assert all(0 < len({ref["path"] for ref in refs}) <= 5 for refs in handed["refs"])


def test_the_plugin_denies_two_greps_and_names_the_call(study):
    told = results(study.sent["P"])
    assert f'Call {SEARCH} with {{"query": "refund_order"}}' in told["0_1"]
    assert f'Call {SEARCH} with {{"query": "unit_price"}}' in told["1_0"]
    assert "shop/refunds.py" in told["0_2"] and "def refund_order" in told["2_0"]
    assert "def refund_order" in results(study.sent["B"])["0_1"]
    assert not table(study, "steps", "P").query("action == 'hook'")["is_retriever"].any()


def test_the_agent_sees_no_results_clone_cache_or_history(study):
    assert all(results(sent)["5_0"].count("No such file or directory") == 4 for sent in study.sent.values())


def test_nothing_of_the_users_or_the_snapshots_own_set_up_is_loaded(study):
    without_snippets = re.sub(r"  1: .*?UNWANTED", "", json.dumps(study.requests).replace("\\n", "\n"))
    assert "UNWANTED" not in without_snippets


def test_the_key_reaches_no_file(study):
    assert f"key={KEY} other=." in results(study.sent["A"])["5_0"]
    files = [path.read_bytes() for path in study.out.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in content for content in files)
    assert any(b"key=${ANTHROPIC_API_KEY}" in content for content in files)
    assert not any(b"content_block_delta" in content for content in files)


@pytest.mark.parametrize(
    ("program", "key", "words"), [("./absent", KEY, "was not found"), (PROGRAM, None, "ANTHROPIC_API_KEY")]
)
def test_a_missing_program_or_key_is_one_line_before_anything_starts(study, tmp_path, program, key, words):
    (tmp_path / "c.yaml").write_text(CONFIG.format(program=program))
    done, requests = isolated(tmp_path, {}, *study.command, ANTHROPIC_API_KEY=key)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and words in line
    assert not requests and not (tmp_path / "results" / "work" / "repos").exists()
