"""The report, its files and `inspect`, on questions."""

import copy
import csv
import json
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from goldtrace.cli.main import main
from goldtrace.report.terminal import closing_words
from support.answered import AGENTS, answered_run, fact

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return answered_run(tmp_path_factory.mktemp("alone"))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, traced):
    return answered_run(tmp_path_factory.mktemp("mixed"), code=traced[0])


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_alone_they_are_the_subject_and_code_is_not_mentioned(alone, monkeypatch):
    monkeypatch.setenv("COLUMNS", "110")  # a narrower terminal drops columns
    out, summary = alone
    assert summary["verdict"] == "deep beats the baseline, static_topk, on Overall."
    cautions = " ".join(summary["cautions"])
    assert "Synthetic and model-written" in cautions and "static_topk is deterministic" in cautions
    assert "paid was not run on 15 of 16 questions" in cautions
    markup = (out / "report.html").read_text().partition("<script")[0]
    for text in (closing_words(out), (out / "summary.md").read_text(), markup.partition("<body>")[2]):
        assert text.count(summary["verdict"]) == 1 and "Agreement" not in text and "Budget used" in text
        assert not re.search("repositor|MRR|commit|funnel", text, re.IGNORECASE)
    assert "In rooms, broken.md:3: " in (out / "summary.md").read_text()


def test_it_says_where_more_steps_pay_and_where_not(alone):
    section = alone[1]["questions"]
    gains = {row["tag"]: row for row in section["payoff"] if row["arm"] == "deep"}
    # On an easy question both are right, and deep spends 3 more of 10 units at a weight of 0.1.
    assert (gains["easy"]["gain"], gains["easy"]["extra_budget"]) == pytest.approx((-0.03, 3))
    assert re.search(r"^deep.*clearly pays on hard \(\+.*clearly loses on easy", section["payoff_sentence"])
    halves = {row[0]: row[1] for row in section["tables"]["halves"]["table"][1:]}
    assert (halves["deep, dev"], halves["deep, test"], halves["paid, dev"]) == ("8", "8", "1")


def test_trials_are_paired_with_their_own_agent_and_controls_with_the_baseline(alone):
    out, section = alone[0], alone[1]["questions"]
    overall = {row["arm"]: row["overall"] for row in section["leaderboard"]}
    (lost,) = section["without_tools"]
    assert lost["delta"] == pytest.approx(lost["overall"] - overall["deep"]) and lost["ci_high"] < 0
    assert "deep is clearly worse without open_doc." in (out / "ablation_report.md").read_text()
    for control in section["controls"]:
        assert control["delta"] == pytest.approx(control["overall"] - overall["static_topk"])
    oracle = next(row for row in section["tables"]["controls"]["table"] if "oracle" in row[0])
    assert "given the gold" in oracle[0] and "▲" not in oracle[2]
    swept = list(csv.DictReader((out / "budget_sweep.csv").read_text().splitlines()))
    assert [(row["budget_allowed"], row["answer"]) for row in swept] == [("2", "0.0"), ("16", "1.0")]


def test_the_files_have_every_answer_and_repeat_and_keep_text_as_text(alone):
    out, section = alone[0], alone[1]["questions"]
    rows = {(row["arm"], row["task_id"]): row for row in json_lines(out / "per_task_results.jsonl")}
    assert len(rows) == 16 * 4 and all(row["format_version"] for row in rows.values())
    assert (rows["idle", "q01"]["end"], rows["idle", "q01"]["scores"]) == ("not_run", {})
    assert rows["paid", "q00"]["scores"]["answer"] == 0.5
    assert rows["static_topk", "q00"]["failure"] == "retrieval_miss"
    traces = [
        row for row in json_lines(out / "traces.jsonl") if (row["arm"], row["task_id"]) == ("paid", "q00")
    ]
    assert [[step["cost"] for step in row["steps"]] for row in traces] == [[1], [3]]
    heading, *counts = section["tables"]["failures"]["table"]
    assert {row[0]: row[heading.index("static_topk")] for row in counts} == {
        "retrieval_miss": "8",
        "none": "8",
    }
    analysis = (out / "failure_analysis.md").read_text()
    assert analysis.count("- static_topk: ") == 8
    assert not re.search(r"<[a-z/]|\[a\]\(|\x1b", analysis)


def test_a_baseline_that_was_never_run_gives_no_verdict(tmp_path):
    out, summary = answered_run(tmp_path, "idle")
    assert summary["verdict"] == "The baseline, idle, was not run (spending cap), so there is no verdict."
    assert not summary["questions"]["payoff"] and "Controls" not in (out / "summary.md").read_text()


def test_questions_change_nothing_that_is_said_of_code(mixed, alone, traced):
    out, summary = mixed
    assert {key: value for key, value in summary.items() if key != "questions"} == traced[1]
    assert summary["questions"]["table"] == alone[1]["table"]
    board = csv.DictReader((out / "leaderboard.csv").read_text().splitlines())
    assert {row["arm"] for row in board if row["track"] == "questions" and not row["mrr"]} == set(AGENTS)
    assert "On documents: deep beats" in closing_words(out)
    assert not re.search("question|documents", (traced[0] / "report.html").read_text(), re.IGNORECASE)


@pytest.mark.parametrize("columns", [80, 100])
def test_a_long_ending_is_cut_to_one_screen_but_keeps_the_users_own_arms(
    mixed, tmp_path, monkeypatch, columns
):
    summary = copy.deepcopy(mixed[1])
    heading, row, *_ = summary["table"]
    arms = ["learned", "hybrid", "rrf", "repomap", "lexical", "dense", "bm25_okapi", "bm25", "grep", "mine"]
    summary |= {"table": [heading, *([arm, *row[1:]] for arm in arms)], "baseline": "bm25", "cautions": []}
    summary["agents"]["arms"] = [{**summary["agents"]["arms"][0], "arm": "grep_agent"}]
    monkeypatch.setenv("COLUMNS", str(columns))

    def screen(lines, is_demo):
        monkeypatch.setenv("LINES", str(lines))
        summary["questions"]["is_demo"] = is_demo
        (tmp_path / "summary.json").write_text(json.dumps(summary))
        return closing_words(tmp_path)

    *lines, last = (short := screen(24, True)).split("\n")
    assert len(lines) < 24 and max(map(len, lines)) <= columns and last.endswith("report.html")
    assert all(part["verdict"] in " ".join(short.split()) for part in (summary, summary["questions"]))
    assert {"learned", "bm25", "mine"} <= {line.partition(" ")[0] for line in screen(20, True).split("\n")}
    assert "more, in summary.md" in screen(20, True)
    assert screen(24, False) == screen(200, True) and "Median to gold" in screen(200, True)


def test_inspect_shows_a_question_and_marks_only_the_gold_passage(mixed, capsys):
    def inspect(*arguments, status=0):
        assert main(["inspect", "--out", str(mixed[0]), *arguments]) == status
        return "".join(capsys.readouterr())

    text = inspect("q00")
    assert text.replace("\n", "").isprintable() and "idle: not run: spending cap" in text
    assert fact(0) in text and "Cites: room0.md:3 (gold)" in text and "retrieval_miss" in text
    assert "GOLD: read room0.md:3" in inspect("q00", "--arm", "deep")
    assert "GOLD" not in inspect("q00", "--arm", "static_topk")
    (second,) = json.loads(inspect("q00", "--arm", "paid", "--repeat", "1", "--json"))["arms"]
    assert (second["answer"], second["failure"], second["steps"][0]["total"]) == (fact(0), None, 3)
    assert "has no arm 'slow' for questions" in inspect("q00", "--arm", "slow", status=2)
    assert "deep" not in inspect("t9")


@pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")
def test_the_browsers_of_both_tracks_work_on_a_phone(alone, mixed):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        tab, trouble = browser.new_page(viewport={"width": 360, "height": 800}), []
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda what: trouble.append(what))
        for out, _ in (alone, mixed):
            tab.goto((out / "report.html").as_uri())
            tab.select_option("#q-filter-outcome", label="deep above static_topk")
            assert tab.inner_text("#q-count").startswith("8 of 16 questions")
            tab.click("#q-task-list summary")
            detail = tab.locator("#q-task-list .detail").text_content()
            assert all(part in detail for part in (fact(0), "retrieval_miss", "<img src=x", "spent 5 of 10"))
            tab.select_option("#q-metric", "budget_used")
            assert "0.500" in tab.inner_text("#q-strata tbody tr")
            assert tab.evaluate("document.documentElement.scrollWidth") <= 360
        assert tab.inner_text("#count").startswith("10 of 10 tasks") and not trouble
