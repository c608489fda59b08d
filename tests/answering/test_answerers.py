import sys
from types import SimpleNamespace

import pytest

from goldtrace.answering.runner import attempt
from goldtrace.answering.settings import DEFAULT_ANSWERERS
from goldtrace.arms.catalog import load_arm

QUESTIONS = ("How many delivery days do posters take?", "Who feeds zebras?", "the", "???", "Что такое (\\1")


@pytest.fixture
def ask(office_library):
    def ask(question, agent="verify_then_answer", budget=12, without=()):
        module = load_arm(agent)
        return attempt(module.Arm(module.Settings()), office_library, question, budget, without)

    return ask


@pytest.mark.parametrize("agent", DEFAULT_ANSWERERS)
def test_an_agent_ends_well_under_any_budget_and_without_any_tool(ask, agent):
    trials = [(budget, ()) for budget in range(1, 9)] + [(12, [tool]) for tool in load_arm(agent).tools]
    for question in QUESTIONS:
        for budget, without in trials:
            result = ask(question, agent, budget, without)
            assert (result.trace.end, result.spent <= budget) == ("answered", True), result.trace.error
            assert all(step.reason and not step.warnings for step in result.trace.steps)


@pytest.mark.parametrize("agent", DEFAULT_ANSWERERS)
def test_the_current_version_answers_unless_the_old_one_is_asked_for(ask, agent):
    assert (
        ask("How many days of leave do staff get?", agent).answer.text == "Staff get 28 days of leave a year."
    )
    assert "25 days" in ask("How many days of leave did staff previously get?", agent).answer.text


def test_a_page_leads_to_a_row_and_both_are_cited(ask):
    answer = ask("How many delivery days do posters take?").answer
    assert answer.text == "Inkwell; Delivery days: 4"
    assert answer.citations == ["printers.csv:3", "printing.md:3"]


def test_a_superlative_sorts_the_table(ask):
    assert ask("Which supplier has the most delivery days?").answer.citations == ["printers.csv:4"]
    assert ask("Which supplier has the fewest delivery days?").answer.citations == ["printers.csv:2"]


def test_an_alias_is_resolved_only_with_the_tool_for_it(ask):
    question = "Until when does the bursary answer the telephone?"
    assert ask(question, "graph_navigator").answer.citations == ["payroll.md:3"]
    assert ask(question, "graph_navigator", without=["expand_entity"]).answer.citations[0] == "helpdesk.md:3"


def test_a_link_leads_to_the_answer(ask):
    answer = ask("When is empty toner picked up?", "graph_navigator").answer
    assert answer.text.endswith("rules.\n\nCartridges are collected on Fridays.")


def test_a_command_comes_with_its_code(ask):
    assert ask("How do I install the driver?").answer.text.endswith("command:\n```\nsetup --driver\n```")


def test_verifying_turns_a_near_miss_into_an_abstention(ask):
    question = "What is the postcode of the Annex?"
    assert ask(question).answer.abstained
    assert not ask(question, without=["verify_citations"]).answer.abstained


def test_an_answerer_that_exits_fails_its_question(office_library):
    trace = attempt(SimpleNamespace(answer=lambda _: sys.exit(3)), office_library, "Who?", 3).trace
    assert (trace.end, trace.error) == ("failed", "SystemExit: 3")
