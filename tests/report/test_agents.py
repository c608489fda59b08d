"""The Agents section, on scripted traces whose figures can be worked out by hand: see conftest.py."""

import json
import re

from goldtrace.report import limits
from goldtrace.report.sections import browser
from goldtrace.report.terminal import closing_words


def table(summary, name):
    heading, *rows = next(found["table"] for found in summary["agents"]["tables"] if found["name"] == name)
    return {row[0]: dict(zip(heading, row, strict=True)) for row in rows}


def forms(out):
    texts = [(out / name).read_text("utf-8") for name in ("summary.md", "report.html")]
    return [" ".join(text.split()) for text in (*texts, closing_words(out))]


def embedded(out):
    return json.loads(
        re.search(r'id="trace-data">(.*?)</script>', (out / "report.html").read_text("utf-8"))[1]
    )


def test_every_form_says_who_is_sooner_and_which_agents_are_scripts(traced):
    for text in forms(traced[0]):
        assert "quick (median tokens to gold 200 against 800) reads the right code sooner than slow." in text
        assert "slow and cheat (oracle) are deterministic scripts, with no model" in text
    assert (traced[0] / "found.pdf").read_bytes().startswith(b"%PDF")


def test_the_ratio_is_on_the_tasks_that_both_ran_and_never_has_none(traced):
    found = {finding["arm"]: finding for finding in traced[1]["agents"]["findings"]}
    assert (found["quick"]["ratio"], found["quick"]["tasks"]) == (0.25, 9)
    assert "takes 0.17 times the tokens" in found["quick"]["evidence"]  # (0.25**8 * 200 / 32000) ** (1 / 9)
    assert (found["lost"]["median"], found["lost"]["ratio"], found["lost"]["outcome"]) == (
        None,
        None,
        "worse",
    )
    medians = table(traced[1], "medians")
    assert [medians[arm]["Read"] for arm in ("slow", "quick", "lost")] == ["800", "200", "never"]
    assert (medians["quick"]["Named"], medians["slow"]["Found@4k"]) == ("50", "80%")


def test_cost_savings_and_conduct(traced):
    cost, saved, conduct = (table(traced[1], name) for name in ("cost", "savings", "conduct"))
    assert [cost["slow"][key] for key in ("Billed tokens", "Money", "Wall time")] == [
        "1,100",
        "$0.0500",
        "2.00 s",
    ]
    assert (cost["lost"]["Money"], saved["lost"]["Money"]) == ("–", "–")
    assert saved["quick"]["Money"] == "$0.0300 ($0.0300 to $0.0300) ▲"
    assert saved["quick"]["Tokens received"] == "600 (600 to 600) ▲"
    assert (conduct["quick"]["Used the retriever"], conduct["slow"]["Unattributed steps"]) == ("33%", "33.3%")


def test_pes_counts_zero_where_either_missed(traced):
    row = table(traced[1], "join")["slow"]
    assert [row[key] for key in ("Both", "Retriever only", "Agent only", "Neither")] == ["4", "1", "4", "1"]
    assert row["PES@5"] == "0.80"  # two calls spared on four tasks of ten


def test_flagged_runs_and_a_spending_cap_are_cautions(traced):
    for text in forms(traced[0]):
        assert "slow reached for the network in 1 of 10 runs" in text and "see t3x." in text
        assert "lost has a cut-off log in 1 of 20 runs" in text
        assert "quick was not run on 1 of 10 tasks" in text


def test_an_oracle_is_labelled_and_never_wins(traced):
    out, summary = traced
    assert max(summary["leaderboard"], key=lambda row: row["mrr"])["arm"] == "cheat"
    assert summary["table"][-1][0] == "cheat (oracle)"
    assert "cheat" not in summary["verdict"] + summary["agents"]["headline"]
    markdown, _, terminal = forms(out)
    for text in (markdown, terminal, (out / "found.svg").read_text()):
        assert "cheat (oracle)" in text and not re.search(r"cheat(?! \(oracle\))", text)
    assert "▲" not in "".join(table(summary, "savings")["cheat (oracle)"].values())
    seeded = table(summary, "seeds")["cheat (oracle)"]
    assert [seeded[key] for key in ("Seed tokens", "Other tokens", "To gold, after seed")] == ["40", "5", "0"]


def test_a_lone_agent_is_described(make_run):
    headline = make_run(["ranker", "lost"])[1]["agents"]["headline"]
    assert headline == "lost never reads the right code on half of the tasks or more."


def test_a_run_with_no_agents_has_no_section(make_run):
    out, summary = make_run(["ranker"])
    assert "agents" not in summary
    assert not any(re.search("agent|trace-data", text, re.IGNORECASE) for text in forms(out))


def test_traces_are_cut_to_fit_and_the_page_says_so(traced, make_run, monkeypatch):
    assert len(embedded(traced[0])["tasks"]) == 10 and "only the newest" not in forms(traced[0])[1]
    monkeypatch.setattr(browser, "MAX_TRACE_BYTES", limits.embedded_size(embedded(traced[0])) // 2)
    out, _ = make_run()
    kept = [task for task, _ in embedded(out)["tasks"]]
    assert kept and kept == ["t9x", "t8x", "t7x", "t6x", "t5x"][: len(kept)]
    assert f"only the newest {len(kept)} of 10 tasks" in forms(out)[1]
