"""How the real Claude Code's runs end when something goes wrong."""

import sys

import pandas as pd
import pytest

from goldtrace.agents.builtin.claude_code import OPTIONS, api_failure
from support.claude import PROGRAM, isolated, needs_claude
from support.histories import shop

pytestmark = needs_claude

CONFIG = f"""
mine: {{kinds: [commit2code]}}
agents: {{concurrency: 1}}
arms:
  claude_code: {{program: {PROGRAM}, model: scripted, max_turns: 1, repeats: 3}}
"""


@pytest.mark.parametrize(("status", "is_final"), [(529, False), (401, True), (400, None)])
def test_the_apis_failures_are_told_from_a_prompt_that_grew_too_long(tmp_path, status, is_final):
    done, requests = isolated(
        tmp_path, {"scripted": [status]}, PROGRAM, "Look.", *OPTIONS, "--model=scripted"
    )
    failure = api_failure(done.stdout, "exit status 1")
    assert done.returncode == 1 and requests
    assert (failure and failure.final) is is_final


def test_a_program_that_did_not_start_is_not_the_agents_failure():
    assert "did not start: exit status 1: unknown option" in str(
        api_failure("", "exit status 1: unknown option")
    )


@pytest.mark.slow
def test_a_killed_run_leaves_no_agent_behind_and_resumes_without_paying_twice(tmp_path):
    (tmp_path / "c.yaml").write_text(CONFIG)
    scripts = {"scripted": [[("Read", {"file_path": "/checkout/shop/prices.py"})]]}
    command = [
        sys.executable,
        "-m",
        "goldtrace",
        "run",
        shop(tmp_path / "shop", 1).folder,
        "--config",
        "c.yaml",
    ]
    killed, requests = isolated(tmp_path, scripts, *command, KILL_AT="3")
    assert "the client went away" in killed.stdout and len(requests) == 3
    resumed, requests = isolated(tmp_path, scripts, *command)
    assert resumed.returncode == 0, resumed.stdout + resumed.stderr
    assert len(requests) == 1
    runs = pd.read_parquet(tmp_path / "results" / "runs" / "claude_code.parquet")
    assert runs["end"].tolist() == ["turn_limit"] * 3
