"""`goldtrace list`: the built-in arms, the metrics, and the shipped corpora and suites."""

import argparse
import shutil
import sys
from collections import Counter
from collections.abc import Iterator

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from goldtrace.agents.traces.records import CENSORED
from goldtrace.answering.documents.catalog import ORIGIN, shipped_corpora, shipped_suite_files
from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.suites import read_suite_file
from goldtrace.arms.catalog import Track, description, load_arm, ranker_names, track_of
from goldtrace.arms.external.recipes import RECIPES
from goldtrace.cli.validate import corpus_size
from goldtrace.report.wording import counted
from goldtrace.score.catalog import directions
from goldtrace.score.grading.metrics import DIRECTIONS
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.traces import trace_directions
from goldtrace.workflow.plan.arms import EXTERNAL_RANKERS
from goldtrace.workflow.plan.checking import as_plain

Rows = Iterator[tuple[str, str]]

_NAME_WIDTH = 22
_WIDTH = 110


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Show the built-in arms and their settings, the metrics, the corpora and the suites."


def execute(arguments: argparse.Namespace) -> int:
    corpora = ((name, corpus_size(read_corpus(folder))) for name, folder in shipped_corpora().items())
    sections = {
        "Arms: rankers": _arms("ranker"),
        "Arms: outside tools (recipes)": (
            (name, f"{recipe.about}\ninstall it with {recipe.install}") for name, recipe in RECIPES.items()
        ),
        "Arms: agents on code": _arms("agent"),
        "Arms: agents on documents": _arms("answerer"),
        "Metrics": _metrics(),
        f"Corpora (fictional, {ORIGIN})": corpora,
        "Suites": _suites(),
    }
    print("\n\n".join(f"{heading}\n{_table(rows)}" for heading, rows in sections.items()))
    return 0


def _arms(track: Track) -> Rows:
    for name in (name for name in ranker_names() if track_of(name) == track):
        module = load_arm(name)
        defaults = ", ".join(f"{key}: {value}" for key, value in as_plain(module.Settings()).items())
        if name in EXTERNAL_RANKERS:
            defaults = f"set `{name}` in an arm of your own; docs/own-arm.md has examples"
        if presets := module.presets:
            defaults += f"; presets: {', '.join(presets)}"
        yield name, f"{description(name)}\n{defaults}".strip()


def _metrics() -> Rows:
    yield "rankings", " ".join(directions(ScoreSettings()))
    yield "traces", " ".join((*CENSORED, *trace_directions(ScoreSettings())))
    yield "questions", " ".join(DIRECTIONS)


def _suites() -> Rows:
    entries = [entry for path in shipped_suite_files() for entry in read_suite_file(path).entries]
    for suite, count in Counter(entry["suite"] for entry in entries).items():
        groups = {entry.get("group") for entry in entries if entry["suite"] == suite} - {None}
        yield suite, counted(count, "question") + (f" in {len(groups)} groups" if groups else "")


def _table(rows: Rows) -> str:
    """Names beside their descriptions, as plain text that wraps to fit a terminal."""
    table = Table.grid(Column(min_width=_NAME_WIDTH, no_wrap=True), Column(overflow="fold"))
    for name, text in rows:
        table.add_row(Text(f"  {name} "), Text(text))
    width = min(shutil.get_terminal_size().columns, _WIDTH) if sys.stdout.isatty() else _WIDTH
    console = Console(width=width, force_terminal=False)
    with console.capture() as captured:
        console.print(table)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())
