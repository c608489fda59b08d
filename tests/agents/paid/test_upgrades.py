"""A stored run is paid for again only if its searches now come out differently."""

import json
import shutil
from dataclasses import replace

import pytest

from goldtrace.agents.programs.searches import called_searches, hooked_searches
from goldtrace.agents.traces.records import HOOK, Step, Trace
from goldtrace.arms.faults import NotReady
from goldtrace.arms.protocol import Ranking
from goldtrace.rankers import bm25
from goldtrace.workflow.plan import paid
from goldtrace.workflow.plan.forecast import forecast
from support.chat_server import calls, prompt_of, turn_of
from support.plans import spec_of


@pytest.fixture
def upgrade(monkeypatch):
    return lambda name: monkeypatch.setattr(paid, "fingerprint", lambda module: name)


@pytest.fixture
def arms(rig, server):
    def script(request):
        query = "unit price" if "coupon" in prompt_of(request) else "cart total"
        return calls("submit", paths=["shop/cart.py"]) if turn_of(request) else calls("search", query=query)

    server.script = script
    return {"model": rig.arm(search="bm25")}


def test_only_runs_whose_searches_differ_start_again(rig, server, arms, upgrade, monkeypatch):
    first = rig.run(arms)
    upgrade("moved")
    assert list(forecast(rig.plan(arms), rig.out))[:2] == [
        "model: 0 paid runs would start, and 6 are kept.",
        "model: 6 of those kept may have had another version of the retriever. Each starts again only if its "
        "searches or its seed now come out differently; about $1.20 if all do.",
    ]
    assert rig.run(arms) == first and len(server.prompts) == 6
    assert list(forecast(rig.plan(arms), rig.out))[1] == "Spent so far: $1.20."

    upgrade("changed")
    rank = bm25.Arm.rank

    def ranks_anew(arm, *given):
        found = rank(arm, *given)
        return Ranking(found.hits[1:]) if "unit price" in repr(given) else found

    monkeypatch.setattr(bm25.Arm, "rank", ranks_anew)
    assert [run["end"] for run in rig.run(arms)] == ["answered"] * 6
    assert ["coupon" in prompt for prompt in server.prompts[6:]] == [True]
    assert len(list(rig.out.glob("agent_logs/runs/*"))) == 7


def test_nothing_is_paid_while_a_replay_cannot_be_made(rig, server, arms, upgrade, monkeypatch):
    def prepare(arm, snapshot):
        raise NotReady("its index is behind")

    rig.run(arms, pilot=1)
    upgrade("moved")
    monkeypatch.setattr(bm25.Arm, "prepare", prepare, raising=False)
    assert {run["end"] for run in rig.run(arms, pilot=1)} == {"not_run"} and len(server.prompts) == 1


def test_a_python_retriever_is_replayed_where_nothing_remembers_its_files(rig, server, arms, tmp_path):
    (tmp_path / "mine.py").write_text(
        f"def rank(snapshot, request): return open('{tmp_path}/data').read().split()"
    )
    arms = {"model": rig.arm(search="mine"), "mine": {"python": "mine.py", "home": str(tmp_path)}}
    for data, paid_for in (("shop/cart.py", 1), ("shop/cart.py", 1), ("shop/prices.py", 2)):
        (tmp_path / "data").write_text(data)
        shutil.rmtree(rig.out / "work", ignore_errors=True)
        rig.run(arms, pilot=1)
        assert len(server.prompts) == paid_for
    assert len(list(rig.out.glob("agent_logs/*/*/log.jsonl"))) == 2


def test_a_retriever_with_other_settings_shares_no_run(rig, server, arms):
    rig.run(arms, pilot=1)
    rig.run(arms | {"bm25": {"k1": 1.21}}, pilot=1)
    assert len(server.prompts) == 2


@pytest.mark.parametrize(
    ("settings", "agent", "series"),
    [
        ({"search": "bm25"}, "cf65a18630b2412c", "872f448f50f8ef14"),
        ({"search": "learned", "seed": "ranker"}, "11610e975cab3fc7", "42e133eb8f5621b0"),
        ({"search": "hybrid"}, "052224de51d9279e", "7dce44c6112ad8ee"),
        (
            {"extra_body": {"max_tokens": 48, "parallel_tool_calls": False}},
            "f0732111b16e7307",
            "8b81eb2abb21ef7b",
        ),
    ],
)
def test_the_first_releases_ids_are_worked_out_again(rig, settings, agent, series):
    plan = rig.plan({"model": rig.arm(url="http://model.invalid/v1", **settings)})
    paid = spec_of(*plan.jobs_of("run_agent", arm="model")).paid
    assert agent in paid.agent.versions and series in paid.series.versions


@pytest.mark.parametrize(
    ("preset", "agent", "family"),
    [
        ("ranks", "052224de51d9279e", "4fbbb43814db9aba"),
        ("lean", "a3658f44a4827c99", "fad971f1ee406fc3"),
        ("full", "8632c5815b81d722", "809c1c135b9c10af"),
    ],
)
def test_a_preset_keeps_its_runs_when_the_defaults_move(rig, preset, agent, family):
    arms = {"model": rig.arm(url="http://model.invalid/v1", search="hybrid"), "hybrid": {"preset": preset}}
    ids = spec_of(*rig.plan(arms).jobs_of("run_agent", arm="model")).paid.agent
    assert agent in ids.versions and ids.family == family


def test_a_logs_calls_and_hooks_are_the_searches_to_replay():
    call = Step("mcp__goldtrace__search", output="a.py:1", is_retriever=True, arguments={"query": "tax"})
    trace = Trace(
        [
            call,
            replace(call, output="No file to suggest."),
            replace(call, warnings=["error"]),
            Step("Grep", arguments={"pattern": "cart"}),
            Step("Bash", arguments={"command": "rg zebra"}),
            Step(HOOK, output="Results of a ranked search of this repository for: cart\nb.py:1\n  1: cart"),
        ]
    )
    assert [results for _, results in called_searches(trace)] == ["a.py:1", "", None]
    assert json.dumps(list(hooked_searches(trace))) == json.dumps(
        [
            [{"query": "cart", "limit": 5, "budget": 500}, "b.py:1\n  1: cart"],
            [{"query": "zebra", "limit": 5, "budget": 500}, ""],
        ]
    )
