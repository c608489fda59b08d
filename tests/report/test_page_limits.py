"""The page's limits, lowered until a small run meets them."""

import json
import re

from goldtrace.report import limits, results
from goldtrace.report.sections import breakdown


def page_of(out):
    page = (out / "report.html").read_text("utf-8")
    return page, {
        name: json.loads(text) for name, text in re.findall(r'id="(\w+)-data">(.*?)</script>', page)
    }


def test_a_full_page_keeps_the_newest_tasks_and_says_where_the_rest_are(make_run, monkeypatch):
    whole, data = page_of(make_run()[0])
    assert "To keep this page small, it has" not in whole
    limit = (
        len(whole.encode()) - limits.embedded_size(data["trace"]) - limits.embedded_size(data["task"]) // 2
    )
    monkeypatch.setattr(limits, "MAX_PAGE_BYTES", limit)
    page, data = page_of(make_run()[0])
    kept = [task["id"] for task in data["task"]["tasks"]]
    assert kept and kept == ["t9x", "t8x", "t7x", "t6x", "t5x"][: len(kept)]
    assert f"only {len(kept)} of the 10 tasks here, the newest. All are in tasks.parquet" in page
    assert len(page.encode()) <= limit + 500  # the headings of the data are not counted
    assert {data["task"]["paths"][task["gold"][0][0]] for task in data["task"]["tasks"]} == {"gold.py"}


def test_arms_strata_metrics_and_rows_are_limited_and_the_baseline_stays(make_run, monkeypatch):
    monkeypatch.setattr(results, "MAX_COLUMNS", 2)
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    monkeypatch.setattr(breakdown, "MAX_CELLS_AT_ONCE", 4)
    monkeypatch.setattr(breakdown, "MAX_CELLS", 12)
    out, summary = make_run()
    page, data = page_of(out)
    assert data["task"]["arms"] == [summary["leaderboard"][0]["arm"], "ranker"]
    assert [[len(row["cells"]) for row in m["rows"]] for m in data["breakdown"].values()] == [[2, 2]] * 3
    for said in (
        "2 of the 5 arms",
        "3 of the 5 rows. All are in leaderboard.csv",
        "2 of the 6 rows, the largest",
        r"3 of the \d+ metrics",
    ):
        assert re.search(f"it has only {said}", page)
