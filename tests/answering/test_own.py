"""Users' own agents on documents."""

import json
import sys
from pathlib import Path

import pytest

from goldtrace.answering.environment import COSTS
from goldtrace.cli.main import main
from goldtrace.errors import InputError
from support.asking import Office
from support.running import ROOT

EXAMPLE = f"{ROOT}/examples/answerer.py:answer"
FICKLE = """
import pathlib, time

class Fickle:
    def __init__(self, fault):
        self.fault, self.reason = fault, pathlib.Path("reason.txt").read_text()

    def answer(self, tools):
        if "leave" in tools.question:
            exec(self.fault)
        tools.abstain(self.reason)
"""


@pytest.fixture
def office(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)
    (tmp_path / "fickle.py").write_text(FICKLE)
    (tmp_path / "reason.txt").write_text("unsure")
    return Office(tmp_path)


def settings_of(trials, experiment):
    return {row["setting"] for row in trials if row["experiment"] == experiment}


def test_the_example_answers_and_gets_the_sweep_and_the_ablation_of_what_it_called(office):
    tables = office.run({"answerer": EXAMPLE, "options": {"limit": 2}})
    annex, leave, zebra = tables["answers"]
    assert "18:00" in annex["answer"] and annex["citations"] == ["annex.md:3"]
    assert "28 days" in leave["answer"] and zebra["abstained"]
    assert annex["spent"] == COSTS["search_hybrid"] and '"limit": 2' in tables["steps"][0]["input"]
    assert settings_of(tables["trials"], "budget") == {"1", "6"}
    assert settings_of(tables["trials"], "without") == {"search_hybrid", "search_text"}
    assert all(row["end"] == "answered" and row["spent"] <= row["budget"] for row in tables["trials"])


def test_declared_tools_are_the_ones_taken_away(office):
    trials = office.run({"answerer": EXAMPLE, "tools": ["open_doc"]})["trials"]
    assert settings_of(trials, "without") == {"open_doc"}


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("time.sleep(60)", "timeout"),
        ("tools.open_doc('absent.md')", "ToolError"),
    ],
)
def test_a_fault_costs_one_question(office, fault, error):
    tables = office.run({"answerer": "fickle.py:Fickle", "options": {"fault": fault}}, run={"timeout_s": 0.5})
    assert [run["end"] for run in tables["runs"]] == ["answered", "failed", "answered"]
    assert tables["runs"][1]["error"].startswith(error) and "unsure" in tables["steps"][0]["input"]


@pytest.mark.parametrize("edited", ["mine.py", "part.py", "reason.txt"])
def test_an_edit_changes_the_spec_of_that_agent_alone(office, edited):
    (office.folder / "mine.py").write_text("from part import answer\n")
    (office.folder / "part.py").write_text("def answer(tools): tools.abstain()\n")
    arms = {"mine": {"answerer": "mine.py", "watch": ["reason.txt"]}, "other": {"answerer": EXAMPLE}}
    before = office.plan(arms)
    with (office.folder / edited).open("a") as file:
        file.write("EDITED = True\n")
    after = office.plan(arms)
    assert [job.wildcards["arm"] for job in after.jobs_of("answer") if job not in before.jobs] == ["mine"]
    assert after.jobs_of("read_corpus") == before.jobs_of("read_corpus")


@pytest.mark.parametrize(
    ("arm", "line"),
    [
        ({"answerer": "absent.py:answer"}, "cannot find .*write `answerer: file.py:name`"),
        ({"answerer": "fickle.py:Fickel"}, "defines no 'Fickel'.*Fickle"),
        ({"answerer": "fickle.py:Fickle"}, "cannot be started .*fault"),
        ({"answerer": EXAMPLE, "options": {"depth": 1}}, "cannot be started .*depth"),
        ({"answerer": EXAMPLE, "tools": ["grep"]}, "no tool 'grep'"),
        ({"ranker": "own_answerer"}, "nothing to run"),
    ],
)
def test_an_agent_that_cannot_start_is_one_line(office, arm, line):
    with pytest.raises(InputError, match=line):
        office.run(arm)


def test_ask_takes_one_and_keeps_its_prints_out_of_the_answer(office, capsys):
    (office.folder / "loud.py").write_text(f"print('hello')\n{Path(EXAMPLE.rpartition(':')[0]).read_text()}")
    corpus, agent = str(office.folder / "office"), f"{office.folder}/loud.py:answer"
    assert main(["ask", "When does the Annex close?", "--corpus", corpus, "--agent", agent, "--json"]) == 0
    printed = capsys.readouterr()
    assert [one["path"] for one in json.loads(printed.out)["citations"]] == ["annex.md"]
    assert "hello" in printed.err
