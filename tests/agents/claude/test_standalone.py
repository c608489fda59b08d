"""`goldtrace hook` and `goldtrace plugin`, as in a user's own work."""

import json
import subprocess
import sys

import pytest

from goldtrace.agents.claude.hooks import searched_for, steer
from goldtrace.agents.claude.plugin import PLUGIN_SEARCH_TOOL, hook_settings
from goldtrace.cli.main import main
from support import claude
from support.histories import shop

HOOK = [sys.executable, "-m", "goldtrace", "hook"]
GREP = {"hook_event_name": "PreToolUse", "tool_name": "Grep", "tool_input": {"pattern": "unit_price"}}


@pytest.mark.parametrize(
    ("command", "query"),
    [
        (r"grep -rn 'def \bload_\w+\(' src", "def load_"),
        ("cd a && rg -t py -A3 --glob '*.py' 'one|two' | head", "one two"),
        ("git grep -ie first --regexp=second -- src", "first second"),
        ("find . -name '*.go' | xargs -n 5 grep -l Handler", "Handler"),
        (r"find . -exec grep -H token {} \;", "token"),
        ("ls\nLC_ALL=C /bin/grep -- -flag x 2>/dev/null", "flag"),
        ("git ls-files | grep -i cart", "cart"),
        ("pytest -q | grep FAILED", ""),
        ("echo grep this", ""),
        ("rg --files src", ""),
        ("grep 'unclosed", ""),
    ],
)
def test_what_a_shell_line_searches_for(command, query):
    assert searched_for("Bash", {"command": command}) == query


def test_each_session_is_denied_two_greps(tmp_path):
    denied = [bool(steer(GREP | {"session_id": session}, "search", tmp_path)) for session in "aabab"]
    assert denied == [True, True, True, False, True]


@pytest.mark.parametrize(
    ("options", "event"),
    [
        ([], "not JSON"),
        (["--repo", "absent"], json.dumps(GREP)),
        (["--misspelt"], json.dumps(GREP)),
        (["--timeout", "0"], json.dumps(GREP)),
    ],
)
def test_a_hook_that_fails_lets_the_call_go_ahead(tmp_path, options, event):
    done = subprocess.run([*HOOK, *options], input=event, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.startswith("goldtrace hook: ")


def test_a_plugin_is_written_over_itself_and_over_nothing_else(tmp_path, capsys):
    assert [main(["plugin", str(tmp_path / "own")]) for _ in range(2)] == [0, 0]
    assert main(["plugin", str(tmp_path)]) == 2
    assert "holds something else" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["own"]


@claude.needs_sandbox
@claude.needs_program
def test_claude_code_runs_the_hook_and_the_plugin(tmp_path):
    main(["plugin", str(tmp_path / "plugin")])
    script = [
        [("Grep", {"pattern": "cart_total"})],
        [(PLUGIN_SEARCH_TOOL, {"query": "refund an order"})],
        [("Glob", {"pattern": "**/prices*"})],
        ["Done."],
    ]
    done, requests = claude.isolated(
        tmp_path,
        {"scripted": script},
        *(claude.PROGRAM, "Look.", "--print", "--model=scripted", "--tools", "Grep,Glob"),
        *("--permission-mode", "dontAsk", "--allowedTools", f"Grep,Glob,{PLUGIN_SEARCH_TOOL}"),
        *("--plugin-dir", tmp_path / "plugin", "--settings", json.dumps(hook_settings(HOOK, 60))),
        cwd=shop(tmp_path / "shop").folder,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    told = json.dumps(requests[-1])
    assert "Call it before you grep" in told
    assert f'Call {PLUGIN_SEARCH_TOOL} with {{\\"query\\": \\"cart_total\\"}}' in told
    assert "1: def refund_order(order):" in told and 'confidence\\":' not in told
    assert "Results of a ranked search of this repository for: prices" in told
