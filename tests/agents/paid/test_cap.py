"""The cap holds against what the server bills, whatever becomes of a request."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from goldtrace.agents.chat.replies import reply_in
from goldtrace.agents.paid.allocation import LoggedBudget
from goldtrace.agents.paid.spending import Charge, SpendingLog
from goldtrace.agents.protocol import CannotPay
from goldtrace.agents.settings import Prices
from goldtrace.agents.traces.records import Usage
from goldtrace.report.sections.spending import spending
from support.chat_server import Answer, calls, in_order, refuses, says, turn_of

READ, SUBMIT = calls("read_file", path="shop/cart.py"), calls("submit", paths=["shop/cart.py"])


def billed(answer, prompt, output, **choice):
    usage = {"prompt_tokens": prompt, "completion_tokens": output}
    return Answer({"choices": [answer.body["choices"][0] | choice], "usage": usage})


def charges_of(rig):
    return SpendingLog(rig.out / "agent_logs")


def capped(rig, usd, arm):
    """A single task's run."""
    runs = rig.run({"model": arm}, pilot=1, retries=0, max_usd=usd)
    (run,) = (run for run in runs if not (run["error"] or "").startswith("pilot"))
    return run


def test_long_runs_of_two_jobs_stop_at_the_cap_after_a_cheap_first_one(rig, server):
    bills = []

    def script(request):
        prompt, output = len(json.dumps(request)) // 4, min(request["max_tokens"], 100)
        bills.append((prompt * 100 + output * 400) / 10**6)
        return billed(SUBMIT if len(bills) == 1 else READ, prompt, output)

    server.script = script
    plan = rig.plan(repos=("east", "west"), max_usd=3)
    with ThreadPoolExecutor() as pool:
        runs = [r for rows in pool.map(lambda repo: rig.job(plan, "model", repo), plan.repos) for r in rows]
    assert 2.5 < sum(bills) <= 3 and charges_of(rig).spent == pytest.approx(sum(bills))
    assert sorted(run["end"] for run in runs) == ["answered"] + ["not_run"] * 11
    assert all(run["error"].startswith("spending cap: $3 ") for run in runs if run["end"] == "not_run")
    assert len(list(rig.out.glob("agent_logs/runs/*"))) == 1


def test_a_model_that_writes_all_it_may_is_never_kept_cut_short(rig, server):
    server.script = lambda request: billed(says("and"), 0, request["max_tokens"], finish_reason="length")
    run = capped(rig, 5, rig.arm(input_price=0, cached_price=0, output_price=100))
    assert [request["max_tokens"] for request in server.requests] == [8192, 32768]
    assert run["error"].startswith("spending cap") and charges_of(rig).spent == pytest.approx(4.096)


def test_the_limit_on_output_gives_way_to_a_server_that_refuses_it(rig, server):
    def script(request):
        if "max_tokens" in request:
            return refuses(400, "'max_tokens' is not supported here. Use 'max_completion_tokens' instead.")
        return (
            refuses(400, "maximum context length is 4000")
            if request["max_completion_tokens"] > 3000
            else SUBMIT
        )

    server.script = script
    assert capped(rig, 50, rig.arm())["end"] == "answered"
    assert [request.get("max_completion_tokens") for request in server.requests] == [None, 8192, 4096, 2048]
    assert charges_of(rig).spent == pytest.approx(0.1)


def test_no_limit_is_added_without_a_cap(rig, server):
    assert rig.one()["end"] == "answered" and server.requests[0].keys() == {"model", "messages", "tools"}


@pytest.mark.parametrize("fault", ["timeout", "gateway", "no completion"])
def test_a_request_whose_reply_is_lost_counts_at_its_most(rig, server, fault):
    def script(request):
        time.sleep(0.3 * (fault == "timeout"))
        return refuses(504 if fault == "gateway" else 200, "gone")

    server.script = script
    run = capped(rig, 0.25, rig.exact_arm(request_timeout_s=0.1 if fault == "timeout" else 60))
    assert len(server.requests) == 2 and run["error"].startswith("spending cap")
    assert spending(rig.out / "agent_logs", 0.25)["sentence"] == (
        "Spent $0.20 of the cap of $0.25. $0.20 of it went on attempts that did not finish. "
        "$0.20 of it is what was set aside where no cost was reported."
    )


def test_a_refused_request_costs_nothing_and_a_reply_without_usage_its_most(rig, server):
    silent = says(None, ("read_file", {"path": "shop/cart.py"}), billed=False)
    server.script = in_order(refuses(429, "wait"), READ, refuses(503, "busy"), silent, silent)
    assert capped(rig, 0.35, rig.exact_arm())["error"].startswith("spending cap")
    (entry,) = charges_of(rig).entries
    assert (entry.usd, entry.doubtful, len(server.requests)) == (pytest.approx(0.1), pytest.approx(0.2), 5)


def test_every_choice_is_set_aside(rig, server):
    run = capped(rig, 0.25, rig.exact_arm(extra_body={"max_tokens": 50, "n": 3}))
    assert run["error"].startswith("spending cap") and not server.requests


def test_a_killed_run_counts_at_its_bills_and_its_request_in_flight(tmp_path):
    def budget(name):
        charges, entry = SpendingLog(tmp_path), Charge(name, "series", "repo", "task")
        with charges.locked():
            charges.open(entry)
        return LoggedBudget(charges, entry, 1, None, lambda function: function())

    killed = budget("killed")
    killed.reserve(0.5, 0.5)
    killed.pay(0.2)
    killed.reserve(0.5, 0.5)
    (tmp_path / "claims" / killed.entry.id).unlink()
    with pytest.raises(CannotPay):
        budget("costly").reserve(0.4, 0.4)
    assert budget("cheap").reserve(0.1, 0.9) == pytest.approx(0.3)


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 1000, "prompt_tokens_details": {"cached_tokens": 100, "cache_write_tokens": 800}},
        {"prompt_tokens": 1000, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 800},
        {"prompt_tokens": 200, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 800},
    ],
)
def test_cache_writes_are_billed_once(usage):
    reply = reply_in(json.dumps(SUBMIT.body | {"usage": usage | {"completion_tokens": 10}}))
    assert reply.usage == Usage(100, 10, 100, 800)
    assert Prices(4, 20, 1).cost(reply.usage) == pytest.approx(4700 / 10**6)
    assert Prices(4, 20, 1, 8).cost(reply.usage) == pytest.approx(7100 / 10**6)


@pytest.mark.parametrize(
    "choice", [{"finish_reason": "insufficient_system_resource"}, {"error": {"code": 502}}, {}]
)
def test_a_servers_fault_inside_a_reply_is_billed_and_costs_no_turn(rig, server, choice):
    fault = billed(says(None), 1000, 0, **choice)._replace(retry_after="0")
    server.script = in_order(fault, SUBMIT)
    assert rig.one()["turns"] == 1 and not turn_of(server.requests[1])
    assert charges_of(rig).spent == pytest.approx(0.2)
