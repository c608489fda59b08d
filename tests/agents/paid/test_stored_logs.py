"""What was paid for is read again by every release, and is never thrown away."""

import json
import shutil
from dataclasses import replace

import pytest

from goldtrace.agents.builtin import model_agent
from goldtrace.agents.paid.spending import SpendingLog
from goldtrace.errors import InputError
from support.harm import cut
from support.running import ROOT, stamps


@pytest.fixture(autouse=True)
def lasting_url(monkeypatch):
    """A run's key holds the URL, and the scripted server's port changes. Requests still go to that server."""
    real = model_agent.chat_identity
    monkeypatch.setattr(
        model_agent, "chat_identity", lambda s: real(replace(s, url="http://model.invalid/v1"))
    )


@pytest.fixture
def logs(rig):
    return shutil.copytree(ROOT / "tests" / "stored" / "version1" / "agent_logs", rig.out / "agent_logs")


def test_a_log_of_the_first_release_is_scored_and_not_paid_for_again(rig, server, logs):
    run = rig.one()
    assert server.requests == []
    assert (run["end"], run["turns"], run["usd"]) == ("answered", 2, pytest.approx(0.2))
    assert [step["action"] for step in rig.steps()] == ["read_file", "submit"]
    assert SpendingLog(logs).spent == pytest.approx(0.2)


@pytest.mark.parametrize("share", [0, 0.9])
@pytest.mark.parametrize("name", ["log.jsonl", "run.json"])
def test_a_cut_log_is_refused_by_name_and_neither_deleted_nor_paid_for_again(rig, server, logs, name, share):
    cut(file := next(logs.glob(f"runs/*/{name}")), share)
    before = stamps(logs)
    with pytest.raises(InputError, match=f"{file}: .*; restore it, or remove its folder to pay anew"):
        rig.one()
    assert (server.requests, stamps(logs)) == ([], before)
    shutil.rmtree(file.parent)
    assert rig.one()["end"] == "answered" and len(server.requests) == 1


def test_a_newer_spending_is_refused_by_name(rig, logs):
    (logs / "ledger.jsonl").write_text(json.dumps({"format_version": 99}) + "\n")
    with pytest.raises(InputError, match=r"ledger\.jsonl has format version 99"):
        rig.one()
