"""One section, rendered as HTML, Markdown, terminal text and the published form."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from goldtrace.io.parquet import from_rows, read_table, write_table
from goldtrace.report import summary as summaries
from goldtrace.report.blocks import EVERYWHERE, HTML, ReportSection, Sentences, TextTable
from goldtrace.report.page import render
from goldtrace.report.privacy import PublishedTable
from goldtrace.report.publish import PublishOptions, contents
from goldtrace.report.results import results_in
from goldtrace.report.terminal import closing_words, text_table

TEXT = "<b>[a](b)|*c* _d_ e_f\n# g [bold]h[/bold] :smile:\x1b[2J"


def blocks(facts):
    yield Sentences(facts["toy"], shows=EVERYWHERE)
    yield TextTable([["Toy", "p"], [facts["toy"], "<0.001"]], shows=EVERYWHERE)
    yield Sentences("only on the page", shows=HTML)


def opened(out):
    return results_in(out, json.loads((out / "provenance.json").read_bytes()))


@pytest.fixture
def run_with(traced, monkeypatch):
    """The run's results, with a toy section beside the verdict."""

    def run(**more):
        toy = ReportSection("toy", "Toy", lambda _: {"toy": TEXT}, blocks, **more)
        sections = [summaries.SECTIONS[0], toy]
        for module in ("summary", "publish"):
            monkeypatch.setattr(f"goldtrace.report.{module}.SECTIONS", sections)
        return opened(traced[0])

    return run


def test_a_section_shows_where_it_says_and_its_text_stays_text(run_with, tmp_path):
    run = run_with()
    summary = summaries.summarise(run)
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    markdown = summaries.summary_files(run._replace(code=None), summary)["markdown"]
    page, terminal = render(run, summary, {}), closing_words(tmp_path)
    assert markdown.count(r"&lt;b>\[a\](b)\|\*c\* \_d\_ e_f # g") == 2 and "| <0.001 |" in markdown
    assert page.count("&lt;b&gt;[a](b)") == 2 and "<b>" not in page and '<a href="#toy">Toy</a>' in page
    assert terminal.count("[bold]h[/bold] :smile:") == 2 and "\x1b" not in terminal
    assert ["only on the page" in text for text in (page, markdown, terminal)] == [True, False, False]


def test_a_section_publishes_only_the_text_columns_that_it_declares(run_with, tmp_path):
    def published(*text_columns):
        table = PublishedTable("toy", "A toy", [{"arm": "slow", "share": 0.5}], text_columns)
        return contents(run_with(published=lambda *_: [table]), tmp_path, PublishOptions())[0]

    files, _ = contents(run_with(), tmp_path, PublishOptions())
    assert list(files) == ["index.html"] and not re.search("Toy|smile", files["index.html"])
    assert published("arm")["toy.csv"] == "arm,share\nslow,0.5\n"
    with pytest.raises(TypeError, match=r"the column arm of toy\.csv may hold only numbers"):
        published()


def test_tasks_that_state_no_split_are_published(traced, tmp_path):
    out = shutil.copytree(traced[0], tmp_path / "out")
    for name, column, change in (
        ("tasks", "split", lambda _: None),
        ("means", "stratum", lambda stratum: stratum.replace("=test", "=unstated")),
    ):
        table = read_table(out / f"{name}.parquet")
        rows = (row | {column: change(row[column])} for row in table.to_pylist())
        write_table(out / f"{name}.parquet", from_rows(rows, table.schema), table.schema)
    files, _ = contents(opened(out), out, PublishOptions(page=False))
    assert "ranker,split=unstated,mrr,10," in files["leaderboard.csv"]


def test_a_piped_table_is_whole_and_plain_and_a_narrow_terminal_drops_columns(monkeypatch, capsys):
    rows = [["Arm", *"abcdef"], ["long name " * 20 + "end", *"123456"], ["宽", *"123456"]]
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    heading, long, wide = text_table(rows).splitlines()
    assert heading.split() == rows[0] and long == "  ".join(rows[1]) and len(wide) == len(long) - 1
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    heading, long, _ = text_table(rows).splitlines()
    assert "\x1b[1m" in heading and long == "  ".join(rows[1][:5])


def test_the_terminals_summary_does_not_load_pandas(traced):
    program = (
        "import sys, pathlib; from goldtrace.report.terminal import closing_words; "
        "print(closing_words(pathlib.Path(sys.argv[1])), {'pandas', 'scipy.stats'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, traced[0]], text=True)
    assert "Median to gold" in printed and printed.endswith("report.html set()\n")
