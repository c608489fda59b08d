"""`goldtrace list`: the built-in arms, the metrics, and the shipped corpora and suites."""

import argparse
import textwrap
from collections import Counter

from goldtrace.agents.traces.records import CENSORED
from goldtrace.answering.documents.catalog import ORIGIN, shipped_corpora, shipped_suite_files
from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.suites import read_suite_file
from goldtrace.arms.catalog import Track, description, load_arm, ranker_names, track_of
from goldtrace.cli.validate import corpus_size
from goldtrace.report.wording import counted
from goldtrace.score.catalog import directions
from goldtrace.score.grading.metrics import DIRECTIONS
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.traces import trace_directions
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.external_keys import OUTSIDE_RANKERS

_COLUMN = 22
_WIDTH = 110


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Show the built-in arms and their settings, the metrics, the corpora and the suites."


def execute(arguments: argparse.Namespace) -> int:
    _arms("Arms: rankers", "ranker")
    _arms("Arms: agents on code", "agent")
    _arms("Arms: agents on documents", "answerer")
    print("Metrics")
    _row("rankings", " ".join(directions(ScoreSettings())))
    _row("traces", " ".join((*CENSORED, *trace_directions(ScoreSettings()))))
    _row("questions", " ".join(DIRECTIONS))
    print(f"\nCorpora (fictional, {ORIGIN})")
    for name, folder in shipped_corpora().items():
        _row(name, corpus_size(read_corpus(folder)))
    print("\nSuites")
    entries = [entry for path in shipped_suite_files() for entry in read_suite_file(path).entries]
    for suite, count in Counter(entry["suite"] for entry in entries).items():
        groups = {entry.get("group") for entry in entries if entry["suite"] == suite} - {None}
        _row(suite, counted(count, "question") + (f" in {len(groups)} groups" if groups else ""))
    return 0


def _arms(heading: str, track: Track) -> None:
    print(heading)
    for name in (name for name in ranker_names() if track_of(name) == track):
        module = load_arm(name)
        defaults = ", ".join(f"{key}: {value}" for key, value in as_plain(module.Settings()).items())
        if name in OUTSIDE_RANKERS:
            defaults = f"set `{name}` in an arm of your own; docs/own-arm.md has examples"
        if presets := module.presets:
            defaults += f"; presets: {', '.join(presets)}"
        _row(name, description(name))
        if defaults:
            _row("", defaults)
    print()


def _row(name: str, text: str) -> None:
    print(
        textwrap.fill(
            text, _WIDTH, initial_indent=f"  {name}".ljust(_COLUMN), subsequent_indent=" " * _COLUMN
        )
    )
