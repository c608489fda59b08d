"""Agents that are programs, under a cap and when their API fails."""

import json
import sys

import pytest

from goldtrace.agents.paid.spending import SpendingLog
from goldtrace.agents.programs.agent import stored_trace
from goldtrace.workflow.plan.forecast import forecast

PROGRAM = """
import json, pathlib, sys, time
here = pathlib.Path(__file__).parent
def note(word):
    with (here / "notes").open("a") as file:
        print(word, file=file)
note("start")
time.sleep(0.1)
log = (here / "log").read_text()
if sys.argv[1:]:
    limit, usd = float(sys.argv[1]), 0
    while usd < min(limit, float(log)):
        usd += 0.25
    info = {"exit_status": "Submitted" if usd >= float(log) else "LimitsExceeded"}
    log = json.dumps({"messages": [], "info": info | {"model_stats": {"instance_cost": usd}}})
note("end")
print(log)
sys.exit('"turn.failed"' in log)
"""
USAGE = {
    "input_tokens": 1000,
    "cached_input_tokens": 100,
    "cache_write_input_tokens": 800,
    "output_tokens": 0,
}


def codex(*events):
    return "\n".join(map(json.dumps, ({"type": "thread.started"}, {"type": "turn.started"}, *events)))


def failed(message):
    return codex({"type": "turn.failed", "error": {"message": message}})


ANSWERED = codex(
    {"type": "item.completed", "item": {"type": "agent_message", "text": "shop/cart.py"}},
    {"type": "turn.completed", "usage": USAGE},
)


@pytest.fixture
def program(tmp_path):
    """The arms of a config whose program prints `log`."""
    (tmp_path / "agent.py").write_text(PROGRAM)

    def arms(log, *words, **settings):
        (tmp_path / "log").write_text(log)
        command = [sys.executable, "-S", str(tmp_path / "agent.py"), *words]
        return {"model": {"ranker": "agent_command", "agent": command, "sandbox": False} | settings}

    arms.notes = lambda: (tmp_path / "notes").read_text().split()
    return arms


def ends(runs):
    return sorted(run["end"] for run in runs if not (run["error"] or "").startswith("pilot"))


def test_a_program_with_no_limit_runs_alone_and_is_billed_for_cache_writes(rig, program):
    runs = rig.run(program(ANSWERED, input_price=100, output_price=0, cached_price=0), max_usd=0.35)
    assert program.notes() == ["start", "end"] * 3
    assert [(run["cache_write_tokens"], run["usd"]) for run in runs[:3]] == [(800, pytest.approx(0.11))] * 3


def test_a_program_is_handed_its_share_and_a_run_that_it_ends_is_no_result(rig, program):
    runs = rig.run(program("3", "{max_usd}"), max_usd=1)
    assert all(run["error"].startswith("spending cap: ") for run in runs)
    assert SpendingLog(rig.out / "agent_logs").spent == 0.75 and not list(rig.out.glob("agent_logs/runs/*"))
    # The next share is $2, and the one after that is enough.
    assert ends(rig.run(program("3", "{max_usd}"), max_usd=9.5)) == ["answered"] * 2 + ["not_run"] * 4
    assert SpendingLog(rig.out / "agent_logs").spent == 0.75 + 2 + 3 + 3


@pytest.mark.parametrize("log", [failed("Quota exceeded."), "Error: your credit balance is too low"])
def test_an_apis_failure_on_standard_output_is_tried_again_by_the_next_run(rig, program, log):
    (run,) = (r for r in rig.run(program(log), pilot=1, retries=0) if "pilot" not in r["error"])
    assert run["end"] == "not_run" and run["error"].startswith("API failure: ")
    assert not list(rig.out.glob("agent_logs/runs/*"))
    assert ends(rig.run(program(ANSWERED), pilot=1)) == ["answered"]


def test_an_apis_failure_that_was_stored_is_set_aside_and_run_again(rig, program):
    rig.run(arms := program(ANSWERED), pilot=1)
    (log,) = rig.out.glob("agent_logs/runs/*/log.jsonl")
    log.write_text(stored := failed("Quota exceeded.".ljust(400)))
    assert "1 paid runs would start, and 0 are kept" in next(forecast(rig.plan(arms, pilot=1), rig.out))
    assert ends(rig.run(arms, pilot=1)) == ["answered"] and program.notes().count("start") == 2
    assert [path.read_text() for path in rig.out.glob("agent_logs/set_aside/*/log.jsonl")] == [stored]


def test_an_edited_script_is_run_anew(rig, program, tmp_path):
    for edit in ("", "", "# edited"):
        (tmp_path / "agent.py").write_text(PROGRAM + edit)
        rig.run(program(ANSWERED), pilot=1)
    assert program.notes().count("start") == 2


def mini(status, **info):
    return json.dumps({"messages": [], "info": {"exit_status": status} | info})


@pytest.mark.parametrize(
    ("log", "end"),
    [
        (codex({"type": "error", "message": "Reconnecting... 2/5"}), "not_run"),
        (failed("Invalid prompt: it may violate our usage policy"), "failed"),
        (failed("It ran out of room in the model's context window"), "failed"),
        (mini("InternalServerError"), "not_run"),
        (mini("Timeout"), "not_run"),
        (mini("BadRequestError", exception_str="Your credit balance is too low"), "not_run"),
        (mini("FileNotFoundError"), "failed"),
        (
            json.dumps({"history": [{"source": "user", "action": "message"}], "error": "RateLimitError"}),
            "not_run",
        ),
        ('{"type": "system", "subtype": "init"}\n{"type": "system", "subtype": "api_retry"}', "not_run"),
    ],
)
def test_whose_failure_a_log_shows(tmp_path, log, end):
    (tmp_path / "log").write_text(log + '\n{"type": "goldtrace", "ending": "exit status 1"}\n')
    assert stored_trace(tmp_path / "log", None).end == end
