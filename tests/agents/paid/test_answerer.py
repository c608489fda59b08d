"""A model on documents. A scripted server stands in for the model."""

import json
import re
import threading

import pandas as pd
import pytest

from goldtrace.answering.environment import COSTS
from goldtrace.errors import InputError
from goldtrace.workflow.plan.forecast import forecast
from support.asking import Office
from support.chat_server import EXACT_PRICES, calls, in_order, prompt_of, refuses, says, turn_of
from support.running import goldtrace

RUN_USD = 0.2  # two replies


def searches_then_answers(request):
    if not turn_of(request):
        return calls("search_text", query="Annex closes weekdays", limit=1)
    return calls("final_answer", answer="The Annex closes at 18:00 on weekdays.", citations=["annex.md:3"])


@pytest.fixture
def office(tmp_path, server):
    server.script = searches_then_answers
    return Office(tmp_path)


@pytest.fixture
def model(server):
    prices = {"input_price": 100, "cached_price": 50, "output_price": 400}
    return {"ranker": "model_answerer", "url": server.url, "model": "m", "request_retries": 0} | prices


def ran(rows):
    return [row for row in rows if row["end"] != "not_run"]


def test_a_malformed_call_and_an_unseen_citation_each_cost_a_turn(office, server, model):
    server.script = in_order(
        says(None, ("search_text", '{"query": ')),
        calls("final_answer", answer="18:00", citations=["annex.md:3"]),
        calls("search_text", query="Annex closes weekdays", limit=1),
        calls("final_answer", answer="18:00", citations=["annex.md:3"]),
    )
    tables = office.run(model | {"budget": 5, "without": ["search_hybrid"]}, agents={"pilot": 1})
    (answer,), steps = ran(tables["answers"]), tables["steps"]
    assert (answer["end"], answer["answer"], answer["citations"]) == ("answered", "18:00", ["annex.md:3"])
    assert [bool(step["warnings"]) for step in steps] == [True, True, False, False]
    assert "annex.md:3" in steps[1]["warnings"][0]
    assert answer["budget"] == 5 and answer["spent"] == sum(step["cost"] for step in steps) > 0
    assert ran(tables["runs"])[0]["usd"] == pytest.approx(0.4) and not tables["trials"]

    prompt, offered = server.prompts[0], [tool["function"]["name"] for tool in server.requests[0]["tools"]]
    assert sorted(offered) == sorted(COSTS.keys() - {"search_hybrid", "search_ranked"})
    assert (
        re.search(r"Question: \w.*\?", prompt) and "budget is 5," in prompt and "search_hybrid" not in prompt
    )
    assert all(f"{name} {COSTS[name]}" in prompt for name in offered)


def test_a_model_that_never_answers_fails_and_is_not_paid_again(office, server, model):
    server.script = lambda request: calls("search_text", query="leave")
    for _ in range(2):
        (answer,) = ran(office.run(model | {"max_turns": 3, "budget": 2}, agents={"pilot": 1})["answers"])
        assert (answer["end"], answer["spent"], len(server.requests)) == ("failed", 2, 4)


def test_only_what_shapes_a_run_is_paid_for_again(office, server, model):
    def started(**changes):
        before, plan = len(server.prompts), office.plan({"it": model | changes})
        foretold = int(next(forecast(plan, office.out)).split()[1])
        tables = office.run(model | changes)
        assert foretold == len(server.prompts) - before
        return foretold, tables

    first = started()
    assert first[0] == 3 and started() == (0, first[1])
    assert started(input_price=1)[0] == 0
    assert started(budget=6)[0] == 2  # one question has that budget already
    assert started(repeats=2)[0] == started(model="other")[0] == started(without=["search_hybrid"])[0] == 3
    (office.folder / "office" / "new.md").write_text("# New\n\nA page.\n")
    assert started()[0] == 3


def test_questions_are_asked_at_once(office, server, model):
    together = threading.Barrier(3)

    def wait_for_the_others(request):
        together.wait(10)
        return calls("abstain")

    server.script = wait_for_the_others
    assert [row["abstained"] for row in office.run(model)["answers"]] == [True] * 3


def test_an_outage_leaves_a_question_not_run_until_the_next_command(office, server, model):
    server.script = lambda r: refuses(503, "down") if "zebras" in prompt_of(r) else searches_then_answers(r)
    before = office.plan({"it": model}).jobs_of("answer", arm="it")
    runs = office.run(model, agents={"retries": 1, "backoff_s": 0})["runs"]
    assert [run["end"] for run in runs] == ["answered", "answered", "not_run"]
    assert runs[2]["error"].startswith("API failure") and len(server.prompts) == 4
    assert office.plan({"it": model}).jobs_of("answer", arm="it") != before

    server.script = searches_then_answers
    assert len(ran(office.run(model)["runs"])) == 3 and len(server.prompts) == 5


def test_a_cap_stops_the_runs(office, server, model):
    runs = office.run(model | EXACT_PRICES, agents={"max_usd": 2.5 * RUN_USD})["runs"]
    assert len(ran(runs)) == len(server.prompts) == 2
    assert [run["error"][:13] for run in runs if run["error"]] == ["spending cap:"]


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({"url": ""}, "needs a `model` and a `url`"),
        ({"without": ["search_txt"]}, "search_text"),
        ({"input_price": None}, "a spending cap needs"),
    ],
)
def test_bad_settings_stop_the_plan(office, model, changes, line):
    with pytest.raises(InputError, match=f"arm 'it': .*{line}"):
        office.plan({"it": model | changes}, agents={"max_usd": 1})


@pytest.mark.slow
def test_a_pilot_by_the_command_is_graded_and_stores_no_key(office, server, model):
    config = office.folder / "c.yaml"
    config.write_text(json.dumps(office.config({"model": model | {"key_variable": "MODEL_KEY"}})))
    refused = goldtrace("run", "--config", config, status=2)
    assert refused.stderr == "goldtrace: error: arm 'model' has no key; set MODEL_KEY in the environment\n"

    goldtrace("run", "--config", config, "--pilot", 2, MODEL_KEY="not-a-real-key")
    assert server.keys == {"Bearer not-a-real-key"} and len(server.prompts) == 2
    assert not any(b"not-a-real-key" in path.read_bytes() for path in office.out.rglob("*") if path.is_file())
    scores = pd.read_parquet(office.out / "work" / "question_scores.parquet").query("metric == 'overall'")
    assert scores["arm"].value_counts().to_dict() == {"static_topk": 3, "model": 2}
    dry = goldtrace("run", "--config", config, "--dry-run").stdout
    assert "model: 1 paid runs would start, and 2 are kept; about $0.20" in dry
