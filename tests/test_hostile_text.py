"""Markup, formulas, shell characters and dashes, from every source through the whole pipeline."""

import csv
import json
import re
import shutil
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from goldtrace.cli.main import main
from support.histories import shop
from support.logs import codex, log_text
from support.running import goldtrace, tables

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
# A shell that read this would make a file called RAN.
NAME = "=1+1 $(touch RAN) `touch RAN` '\"; {input} {0 <img src=x onerror=alert(1)> $x^$ *a* |[l](u) %s &lt;"
ESCAPES = "\x1b[2J\x9b\x07\u202e"
TEXT = f"{NAME} </script><!-- ![i](x.png) {ESCAPES} {'w' * 150}"
TITLES = [f"--output=RAN cart {TEXT}", f"=HYPERLINK(1) refund order {TEXT}", f"@SUM(1) unit price {TEXT}"]
PATHS = ["--output=RAN.py", f"{NAME}.py", f":(glob)*/new\nline\t{ESCAPES}.py"]
WIDEST_FIRST_CELL = (
    "Math.max(...[...document.querySelectorAll('th:first-child:not([colspan])')].map(c => c.offsetWidth))"
)
ECHO = """
import json, sys
with open(sys.argv[1], "a") as seen:
    print(json.dumps(sys.argv[2:]), file=seen)
sys.exit(sys.argv[2]) if "refund" in sys.argv[2] else print("shop/cart.py")
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    top = tmp_path_factory.mktemp("hostile")
    history = shop(top / f"-{NAME}{ESCAPES}")
    history.commit("Start odd files", dict.fromkeys(PATHS, "cart = 1\n"))
    for title, path in zip(TITLES, PATHS, strict=True):
        history.append(title, path, "tests/test_cart.py")
    task = {"id": f"-{NAME}", "query": TEXT, "files": PATHS[1:2], "tags": [TEXT]}
    calls = [(f"cat ./{PATHS[0]} # {TEXT}", TEXT), (TEXT, f"{PATHS[1]}:1:cart = 1")]
    events = [
        {"instance_id": task["id"]},
        *codex(calls, TEXT),
        {"type": "turn.failed", "error": {"message": TEXT[-170:]}},
    ]
    question = {"id": f"={NAME}", "question": f"When does the gate open? {TEXT}", "answer": "at nine"}
    question |= {
        "evidence": [{"path": f"{NAME}.md", "quote": "opens at nine"}],
        "tags": [TEXT],
        "group": NAME,
    }
    arms = {"static_topk": None}
    arms["logged"] = {"ranker": "agent_logs", "logs": f"logs {NAME}"}
    arms["echo"] = {"command": [sys.executable, "echo.py", str(top / "seen"), "{title}", "{given}"]}
    files = {
        f"{NAME}.jsonl": json.dumps(task),
        f"logs {NAME}/1.jsonl": log_text(events[:-1]),
        f"logs {NAME}/2.jsonl": log_text(events),
        f"docs {NAME}/{NAME}.md": f"# {TEXT}\n\nThe gate opens at nine {ESCAPES} `{TEXT[40:]}`. [x](gone.md)",
        f"docs {NAME}/{ESCAPES}.md": "[x](gone.md)",
        "suite.yaml": yaml.dump({"corpus": f"docs {NAME}", "suite": NAME, "questions": [question]}),
        "echo.py": ECHO,
        "config.yaml": yaml.dump({"arms": arms, "questions": {"suites": ["suite.yaml"]}}),
    }
    for name, text in files.items():
        (top / name).parent.mkdir(exist_ok=True)
        (top / name).write_text(text, "utf-8")
    out = top / f"out {NAME}"
    options = ("--config", "config.yaml", "--tasks", f"{NAME}.jsonl", "--out", out, "--cores", 1)
    done = goldtrace("run", *options, history.folder, cwd=top)
    return SimpleNamespace(top=top, out=out, printed=done.stdout + done.stderr, tables=tables(out))


def test_nothing_is_run_and_the_tables_hold_the_text_as_it_was(run):
    assert not list(run.top.rglob("RAN"))
    queries = set(run.tables["tasks.parquet"]["query"].to_pylist())
    assert {TEXT, *TITLES} <= queries
    assert set(PATHS) <= set(run.tables["gold.parquet"]["path"].to_pylist())
    assert TEXT in run.tables["steps/logged.parquet"]["output"].to_pylist()


def test_a_command_gets_each_text_as_one_argument_that_is_no_option(run):
    seen = [json.loads(line) for line in (run.top / "seen").read_text().splitlines()]
    assert [f" {TITLES[0]}", f" {PATHS[0]}"] in seen and [TITLES[2], PATHS[2]] in seen


def test_no_command_prints_a_control_character(run, capsys, monkeypatch):
    monkeypatch.chdir(run.top)
    out, tasks = ("--out", str(run.out)), ("--tasks", f"{NAME}.jsonl")
    printed = [run.printed]
    for status, *arguments in [
        (0, "inspect", *out, "--arm", "logged", "--", f"-{NAME}"),
        (0, "inspect", *out, "--arm", "static_topk", f"={NAME}"),
        (0, "why", *out, "logged"),
        (2, "why", *out, "static_topk"),
        (0, "score", *tasks, "--logs", f"a=logs {NAME}/2.jsonl"),
        (0, "ask", "When does the gate open?", "--corpus", f"docs {NAME}"),
        (0, "search", "cart", f"--repo=-{NAME}{ESCAPES}"),
        (2, "validate", "suite.yaml"),
        (2, "validate", TEXT[-200:]),
    ]:
        assert main(arguments) == status, capsys.readouterr()
        printed.append("".join(capsys.readouterr()))
    assert all(printed) and [text for text in printed if not text.replace("\n", "").isprintable()] == []


def test_no_cell_of_a_csv_file_is_a_formula(run, tmp_path):
    assert main(["audit", str(run.out), "--to", str(tmp_path / "audit.csv")]) == 0
    assert main(["publish", str(run.out), "--to", str(tmp_path / "published"), "--no-page"]) == 0
    for path in [*tmp_path.rglob("*.csv"), *run.out.rglob("*.csv")]:
        with path.open(newline="", encoding="utf-8") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert cells and not [
            c for c in cells if re.match(r"\s*[=+@-]", c) and not re.fullmatch(r"[-+.\de]+", c)
        ]


def test_markdown_and_figures_gain_no_markup(run):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for path in run.out.glob("*.md"):
        text = path.read_text("utf-8")
        kinds = {part.type for token in parser.parse(text) for part in (token, *(token.children or ()))}
        assert kinds.isdisjoint({"html_block", "html_inline", "image", "link_open", "em_open"}), path.name
        assert text.replace("\n", "").isprintable(), path.name
    assert r"onerror=alert(1)> \$x^\$" in (run.out / "summary.md").read_text("utf-8")
    figures = [ElementTree.parse(path) for path in run.out.rglob("*.svg")]
    assert figures and not [node for tree in figures for node in tree.iter() if node.tag.endswith("img")]


@pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")
def test_every_view_of_the_report_shows_it_as_text(run):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )
        page, trouble, requests = browser.new_page(), [], []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda sent: requests.append(sent.url))
        page.set_default_timeout(180_000)  # ms; a busy machine is no failure
        page.goto((run.out / "report.html").as_uri())
        page.wait_for_selector("#q-task-list .task")
        while page.locator("details:not([open])").count():
            page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
            page.wait_for_function(
                "document.querySelectorAll('.task').length == document.querySelectorAll('.detail').length"
            )
        for view in ("#tasks .detail pre", "#tasks .steps pre", "#q-tasks .detail"):
            assert any(f"{NAME} </script>" in text for text in page.locator(view).all_text_contents()), view
        assert page.locator("img").count() == 0
        assert "\u202e" not in page.inner_text("body")  # it would reverse the page's own words after it
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            # A table's first column stays in view as the rest scrolls, so it must leave room for the rest.
            assert page.evaluate(WIDEST_FIRST_CELL) < 0.75 * width
        assert (trouble, len(requests)) == ([], 1)
