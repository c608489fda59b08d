"""report.html in a real browser."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from support.histories import shop
from support.running import goldtrace

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
MARKUP = "Escape </script><img src=x onerror=alert(1)> in the cart"
ODD_PATH = "shop/<b>" + "long" * 30 + ".py"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    history = shop(folder / "shop <i>", 7)
    history.commit("Start an odd file", {ODD_PATH: "cart = 1\n"})
    history.append(MARKUP, ODD_PATH)
    (folder / "config.yaml").write_text("tags: {'<u>money': {query: refunds}}")
    options = ("--arms", "bm25,repomap", "--config", folder / "config.yaml", "--out", folder / "out")
    goldtrace("run", history.folder, *options)
    return folder / "out"


@pytest.fixture(params=[1280, 360], ids=["desktop", "phone"])
def page(request, out, tmp_path):
    alone = shutil.copy(out / "report.html", tmp_path / "report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(viewport={"width": request.param, "height": 800})
        trouble, requests = [], []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda sent: requests.append(sent.url))
        page.goto(alone.as_uri())
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= request.param
        assert (trouble, requests) == ([], [alone.as_uri()])


def test_it_opens_with_the_verdict_and_shows_the_tables_numbers(page, out):
    means = pd.read_parquet(out / "means.parquet").set_index(["arm", "stratum", "metric"])["mean"]
    assert "the baseline, bm25" in page.inner_text("h1")
    table = page.locator("#choice table").bounding_box()
    assert table["y"] + table["height"] < 800 and table["x"] + table["width"] <= page.viewport_size["width"]
    assert f"{means['bm25', 'all', 'mrr']:.3f}" in page.inner_text("#leaderboard tr.baseline")
    assert page.locator("figure svg").count() == 4
    page.select_option("#metric", "precision@3")
    row = page.locator("#strata tr", has_text="<u>money").inner_text()
    assert f"{means['repomap', 'tag=<u>money', 'precision@3']:.3f}" in row


def test_the_task_browser_filters_and_keeps_text_as_text(page):
    assert page.locator(".task").count() == 15
    page.click("#more")
    assert page.locator(".task").count() == 22
    page.select_option("#filter-kind", label="commit2code")
    assert page.locator(".task").count() == 8
    page.fill("#search", "ESCAPE cart")
    assert page.inner_text("#count").startswith("1 of 22")
    page.click(".task summary")
    assert page.inner_text(".detail pre") == MARKUP
    assert page.locator(".detail .gold").all_inner_texts() == [ODD_PATH] * 3
    assert page.locator("img, u, i").count() == 0


class TestWithAgents:
    @pytest.fixture
    def out(self, traced):
        return traced[0]

    def test_a_run_is_shown_step_by_step_and_trace_metrics_have_their_own_baseline(self, page):
        assert page.locator("#agents figure svg").count() == 1
        page.select_option("#metric", "tokens_received")
        assert page.inner_text("#metric-base") == "slow"
        assert page.locator("#strata thead th", has_text="baseline").inner_text().split()[0] == "slow"
        assert page.locator("#strata tr[data-row] td").first.inner_text() == "10"
        page.fill("#search", "t1x")
        page.click(".task summary")
        run = page.locator(".run", has_text="quick")
        run.locator("summary").first.click()
        assert "<img src=x" in run.locator("li.shows").inner_text()
        assert "+150 = 200 tokens" in run.locator("li.reads").inner_text()
        assert page.locator("img").count() == 0
