"""Stored logs, retries, the cap and the pilot."""

import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from goldtrace.agents.paid.spending import Charge, SpendingLog
from goldtrace.arms.faults import NotReady
from goldtrace.errors import InputError
from goldtrace.rankers import bm25
from goldtrace.workflow.plan.forecast import forecast
from support.chat_server import calls, in_order, refuses, says, turn_of
from support.plans import spec_of

READ, SUBMIT = calls("read_file", path="shop/cart.py"), calls("submit", paths=["shop/cart.py"])


def ran(runs, arm=None):
    return {run["task_id"] for run in runs if run["end"] != "not_run" and arm in (None, run["arm"])}


def spent(rig):
    return SpendingLog(rig.out / "agent_logs").spent


def slowly(request):
    time.sleep(0.25)
    return SUBMIT


def external(tmp_path, **settings):
    (tmp_path / "finder.py").write_text("print('shop/cart.py')")
    return {
        "command": [sys.executable, "-S", "{home}/finder.py", "{query}"],
        "home": str(tmp_path),
    } | settings


def test_names_prices_and_limits_only_rescore(rig, server):
    first = rig.run({"model": rig.arm(search="words"), "words": {"ranker": "bm25"}})
    renamed = {"other": rig.arm(search="bm25", output_price=2400, request_retries=1)}
    again = rig.run(renamed, max_usd=5, concurrency=3, config={"run": {"timeout_s": 9}})
    assert len(server.requests) == len(ran(first)) == 6 and ran(again) == ran(first)
    assert [run["usd"] for run in again] == pytest.approx([0.2] * 6)
    assert spent(rig) == pytest.approx(0.6)


def test_whatever_shapes_a_run_is_in_its_key(rig):
    def key(config=None, others=None, **settings):
        plan = rig.plan({"model": rig.arm(**settings)} | (others or {}), config=config)
        paid = spec_of(*plan.jobs_of("run_agent", arm="model")).paid
        return paid.agent.current, *paid.scopes.values()

    changes = [
        {},
        {"model": "n"},
        {"temperature": 1},
        {"max_turns": 3},
        {"max_tokens": 9},
        {"search": "bm25"},
    ]
    keys = [key(**change) for change in (*changes, {"search": "grep"}, {"extra_body": {"top_p": 0.5}})]
    keys += [key(search="bm25", others={"bm25": {"k1": 0.3}}), key({"paths": {"exclude": ["tests"]}})]
    assert len(set(keys)) == len(keys)


def test_more_repeats_and_a_twin_arm_pay_only_for_what_is_new(rig, server):
    rig.run()
    runs = rig.run({"model": rig.arm(repeats=2), "twin": rig.arm(repeats=2)})
    assert (len(server.requests), Counter(run["end"] for run in runs)) == (12, {"answered": 24})


def test_a_newer_log_is_refused_by_name(rig):
    rig.one()
    (stamp,) = rig.out.glob("agent_logs/runs/*/run.json")
    stamp.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match=f"{stamp} has format version 99"):
        rig.one()


def test_concurrency_is_shared_by_jobs(rig, server):
    server.script = slowly
    plan = rig.plan(repos=("east", "west"), concurrency=4)
    with ThreadPoolExecutor() as pool:
        runs = [
            run for rows in pool.map(lambda repo: rig.job(plan, "model", repo), plan.repos) for run in rows
        ]
    assert len(ran(runs)) == 12 and 1 < server.most_open <= 4


def test_an_api_failure_is_retried_charged_and_left_for_the_next_run(rig, server):
    server.script = lambda request: refuses(429, "slow down", "0.2") if turn_of(request) else READ
    arms = {"model": rig.arm(request_retries=0)}
    (failed,) = (run for run in rig.run(arms, pilot=1, retries=1) if "pilot" not in run["error"])
    assert failed["end"] == "not_run" and failed["error"].startswith("API failure: 429")
    assert len(server.prompts) == 2 and server.times[2] - server.times[1] >= 0.2
    assert spent(rig) == pytest.approx(0.2) and not list(rig.out.glob("agent_logs/*/*/log.jsonl"))
    server.script = in_order(refuses(500, "oops"), SUBMIT)
    assert ran(rig.run(arms, pilot=1)) == {failed["task_id"]}


@pytest.mark.parametrize(
    ("answer", "requests"), [(refuses(429, "insufficient_quota"), 1), (refuses(502, "no"), 3)]
)
def test_a_provider_that_stays_down_stops_the_arm(rig, server, answer, requests):
    server.script = lambda request: answer
    runs = rig.run({"model": rig.arm(request_retries=0)}, ("east", "west"), concurrency=1, retries=0)
    assert len(server.requests) == requests
    assert [run["error"][:13] for run in runs] == ["API failure: "] * 12
    server.script = lambda request: SUBMIT
    assert len(ran(rig.run())) == 6


def test_the_cap_allows_for_runs_in_flight_and_holds_when_repeated(rig, server):
    arms = {"model": rig.exact_arm()}
    for _ in range(2):
        runs = rig.run(arms, max_usd=0.45)
        assert len(server.requests) == len(ran(runs)) == 4
        assert all(run["error"].startswith("spending cap: ") for run in runs if run["end"] == "not_run")
    assert len(ran(rig.run(arms, max_usd=0.6))) == len(server.requests) == 6


def test_the_cap_gives_arms_of_different_cost_the_same_tasks_in_each_repository(rig):
    arms = {"cheap": rig.exact_arm(), "costly": rig.exact_arm(model="n", output_price=6000)}
    rig.run(arms, ("east", "west"), pilot=1)
    runs = rig.run(arms, ("east", "west"), max_usd=2.85)
    assert 2.85 - 0.8 < spent(rig) <= 2.85
    assert len(ran(runs, "cheap") ^ ran(runs, "costly")) <= 1
    assert all(
        len(ran(runs, "costly") & set(repo.requests["task_id"].to_pylist())) >= 3
        for repo in rig.mined.values()
    )


def test_a_cap_needs_costs(rig, server):
    with pytest.raises(InputError, match="arm 'model': a spending cap needs"):
        rig.plan({"model": rig.arm(input_price=None)}, max_usd=1)
    server.script = lambda request: says(None, ("submit", {"paths": ["a"]}), billed=False)
    for _ in range(2):
        assert "reports no cost" in rig.run(max_usd=1)[-1]["error"]
        assert len(server.requests) == 1


def test_a_killed_run_counts_at_what_was_set_aside_and_a_torn_line_loses_no_other(tmp_path):
    (tmp_path / "ledger.jsonl").write_text('{"format_version": 1, "ke')
    (tmp_path / "claims").mkdir()
    (tmp_path / "claims" / "stale").touch()
    spending, entry = SpendingLog(tmp_path), Charge("key", "series", "repo", "task", reserved=0.5)
    with spending.locked():
        spending.open(entry)
    with (other := SpendingLog(tmp_path)).locked():
        assert (other.in_flight(), other.spent) == ([entry], 0.5)
    with spending.locked():
        spending.settle(entry, "kept", 0.25)
        assert (spending.in_flight(), spending.spent) == ([], 0.25)


def test_a_pilot_spans_repositories_and_prices_the_rest(rig, server):
    arms = {"a": rig.arm(), "b": rig.arm(model="n", repeats=2)}
    runs = rig.run(arms, ("east", "west"), pilot=3)
    assert ran(runs, "a") == ran(runs, "b") and (len(ran(runs)), len(server.requests)) == (3, 9)
    assert list(forecast(rig.plan(arms, ("east", "west"), max_usd=2), rig.out)) == [
        "a: 9 paid runs would start, and 3 are kept; about $0.90, at the mean of 3 earlier runs.",
        "b: 18 paid runs would start, and 6 are kept; about $1.80, at the mean of 6 earlier runs.",
        "Spent so far: $0.90. Runs stop at the cap of $2.00.",
    ]


def test_an_external_retriever_needs_a_version_and_is_known_by_it(rig, tmp_path):
    def key(folder, **settings):
        folder.mkdir(exist_ok=True)
        arms = {"model": rig.arm(search="finder"), "finder": external(folder, **settings)}
        return spec_of(*rig.plan(arms).jobs_of("run_agent", arm="model")).paid.agent.current

    with pytest.raises(InputError, match="nothing tells when 'finder' has changed"):
        key(tmp_path)
    here, there = (key(tmp_path / name, watch="finder.py") for name in ("here", "there"))
    assert here == there != key(tmp_path, version=["echo", "2"])


def test_logs_in_a_watched_folder_do_not_change_the_retrievers_version(rig, server, tmp_path):
    arms = {"model": rig.arm(search="finder"), "finder": external(tmp_path, watch=".")}
    for _ in range(2):
        rig.run(arms, pilot=1, logs=str(tmp_path / "shared"))
    assert len(server.requests) == len(list(tmp_path.glob("shared/runs/*"))) == 1


def test_only_runs_of_one_snapshot_overlap_with_an_external_retriever(rig, server, tmp_path):
    server.script = slowly
    arms = {"model": rig.arm(search="finder", repeats=2), "finder": external(tmp_path, watch="finder.py")}
    assert len(ran(rig.run(arms, pilot=3))) == 3 and server.most_open <= 2


def test_nothing_is_paid_while_the_retriever_cannot_start(rig, server, tmp_path):
    finder = external(tmp_path, watch="finder.py", setup="exit 1")
    runs = rig.run({"model": rig.arm(search="finder"), "finder": finder})
    assert [run["error"][:26] for run in runs] == ["retriever: could not start"] * 6 and not server.requests


def test_a_run_during_which_the_retriever_went_down_is_charged_and_not_kept(rig, server, monkeypatch):
    def prepare(arm, snapshot):
        if server.requests:
            raise NotReady("its index is behind")

    monkeypatch.setattr(bm25.Arm, "prepare", prepare, raising=False)
    server.script = in_order(calls("search", query="cart"), SUBMIT)
    run = rig.one(search="bm25")
    assert (run["end"], run["error"]) == ("not_run", "retriever: not ready: its index is behind")
    assert spent(rig) == pytest.approx(0.2) and not list(rig.out.glob("agent_logs/*/*/log.jsonl"))


def test_logs_may_not_lie_under_work(rig):
    with pytest.raises(InputError, match="may be cleared"):
        rig.plan(logs=str(rig.out / "work" / "logs"))
