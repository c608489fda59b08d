"""Any agent as a command, and the sandbox that it shares with Claude Code."""

import json
import sys
from pathlib import Path

import psutil
import pytest

from goldtrace.agents.builtin.agent_command import Arm, Settings, identity
from goldtrace.agents.programs import installed
from goldtrace.agents.protocol import AgentContext, ApiFailure, Assignment, RunBudget
from goldtrace.arms.harness import Harness, Site
from goldtrace.arms.protocol import Hit, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.errors import InputError
from support.claude import needs_sandbox
from support.histories import shop

pytestmark = needs_sandbox

FAKE_AGENT = str(Path(__file__).with_name("fake_agent.py"))


@pytest.fixture
def attempt(tmp_path, stages):
    history = shop(tmp_path / "shop")
    matrices = stages.index(history.folder, [history.head])
    harness = Harness(matrices, {}, None, Site("shop", history.folder, tmp_path))

    def run(line, words=("-",), ask=None, readable=(), **settings):
        settings = Settings(
            agent=[sys.executable, FAKE_AGENT, *words], readable=[FAKE_AGENT, *readable], **settings
        )
        arm = Arm(settings, AgentContext(harness, ask, [history.folder]))
        assignment = Assignment(Request("id", line), Snapshot(matrices, history.head))
        arm.perform(assignment, tmp_path / "log", lambda function: function(), RunBudget())
        return arm.read(assignment, tmp_path / "log")

    run.notes = harness.notes
    return run


@pytest.mark.parametrize("words", [["-"], ["{log}", "{prompt}"], ["-", "{prompt_file}"]])
def test_the_prompt_goes_in_and_the_log_comes_out(attempt, words):
    trace = attempt("cat shop/prices.py", words)
    assert (trace.end, trace.answer, trace.flags) == ("answered", ["shop/prices.py"], [])
    assert [tuple(ref) for ref in trace.steps[0].refs] == [("shop/prices.py", "read", 1, 2)]


def test_a_hidden_folder_stays_hidden_inside_a_readable_one(attempt, tmp_path):
    (tmp_path / "open.txt").write_text("open\n")
    trace = attempt(f"cat {tmp_path}/open.txt; ls -A {tmp_path}/shop; rm README.md", readable=[str(tmp_path)])
    assert (trace.steps[0].output, trace.end, trace.flags) == ("open\n", "answered", ["fix"])
    assert (tmp_path / "shop" / "README.md").exists()


def test_only_named_variables_pass_and_their_values_are_not_kept(attempt, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "a dummy for this test")
    monkeypatch.setenv("OTHER", "not for the agent")
    trace = attempt("echo $OWN_KEY,$OTHER,$FIXED", credentials=["OWN_KEY"], env={"FIXED": "yes"})
    assert trace.steps[0].output == "${OWN_KEY},,yes\n"


def test_a_missing_bubblewrap_stops_the_plan_unless_the_sandbox_is_turned_off(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    installed.bubblewrap.cache_clear()
    with pytest.raises(InputError, match="the sandbox needs bubblewrap"):
        identity(Settings(agent=[sys.executable, FAKE_AGENT]))
    assert identity(Settings(agent=[sys.executable, FAKE_AGENT], sandbox=False))["timeout_s"] == 900


def test_installed_packages_are_hidden_unless_the_agent_needs_them(tmp_path):
    (packages := tmp_path / "lib" / "python3.11" / "site-packages").mkdir(parents=True)
    python = tmp_path / "bin" / "python"
    assert packages in installed.unneeded_libraries(python, [tmp_path / "node_modules"])
    assert packages not in installed.unneeded_libraries(python, [tmp_path / "lib"])


def test_without_a_sandbox_a_run_says_so_and_reads_the_same(attempt):
    trace = attempt("pwd", sandbox=False)
    assert (trace.steps[0].output, trace.flags) == ("/checkout\n", ["no_sandbox"])
    assert [event for event, _ in attempt.notes] == ["agent_runs_without_a_sandbox"]


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_run_that_takes_too_long_is_ended_with_its_daemons(attempt, sandbox):
    trace = attempt("setsid sleep 86399 & sleep 86399", timeout_s=1, sandbox=sandbox)
    assert (trace.end, trace.error) == ("failed", "no answer within 1 s")
    assert ["sleep", "86399"] not in [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]


def test_the_apis_failure_is_told_from_the_agents(attempt):
    with pytest.raises(ApiFailure, match="429"):
        attempt("echo 'Error 429' >&2; exit 1")
    trace = attempt("echo 'no idea' >&2; exit 3")
    assert (trace.end, trace.error) == ("failed", "exit status 3: no idea")


def test_the_retriever_is_served_over_mcp(attempt):
    calls = [{"name": "search", "arguments": {"query": query}} for query in ("price", " ")]
    lines = " ".join(f"'{json.dumps({'id': 1, 'method': 'tools/call', 'params': call})}'" for call in calls)
    trace = attempt(
        f"printf '%s\\n' {lines} | /sandbox/mcp",
        ask=lambda _, request: [Hit(f"shop/{request.title}s.py", 1, [(1, 1)])],
    )
    found, refused = (json.loads(line)["result"] for line in trace.steps[0].output.splitlines())
    assert found["content"][0]["text"] == "shop/prices.py:1\n  1: def unit_price(item):"
    assert refused["isError"] and "nothing to search for" in refused["content"][0]["text"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"agent": []}, "has no `agent`"),
        ({"agent": ["./absent --json"]}, "absent' was not found"),
        ({"agent": ["sh {promt}"]}, "did you mean 'prompt'"),
        ({"log_format": "codx"}, "did you mean 'codex'"),
        ({"search": "bm25"}, "give both or neither"),
        ({"version": ["false"]}, "failed; check"),
        ({"readable": ["absent"]}, "does not exist"),
    ],
)
def test_wrong_settings_are_refused_in_the_plan(settings, words):
    with pytest.raises(InputError, match=words):
        identity(Settings(**{"agent": ["sh"]} | settings))
