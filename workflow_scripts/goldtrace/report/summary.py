"""The report's sections in order, and the summary files that are made from them."""

import json
from collections.abc import Iterable
from typing import Any

from goldtrace.io.parquet import Row
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.report.blocks import ReportSection, ShownSection
from goldtrace.report.markdown import as_markdown
from goldtrace.report.question_files import question_files
from goldtrace.report.results import Results, RunResults
from goldtrace.report.sections import (
    ablations,
    agents,
    breakdown,
    browser,
    choice,
    confidence,
    curves,
    documents,
    funnel,
    incidents,
    leaderboard,
    method,
    solving,
    spending,
    tokens,
    verdict,
    why,
)
from goldtrace.report.wording import as_csv

SECTIONS: list[ReportSection[Any]] = [
    verdict.SECTION,
    choice.SECTION,
    leaderboard.SECTION,
    agents.SECTION,
    tokens.SECTION,
    solving.SECTION,
    spending.SECTION,
    ablations.SECTION,
    curves.SECTION,
    confidence.SECTION,
    documents.SECTION,
    breakdown.SECTION,
    why.SECTION,
    funnel.SECTION,
    incidents.SECTION,
    browser.SECTION,
    method.SECTION,
]


def summarise(run: RunResults, spent: Row | None = None) -> Row:
    """Compute summary.json. Its top level is the code track, or else the questions' main results."""
    summary = _facts(run.code, SECTIONS) if run.code else {}
    if run.questions:
        shared = _facts(run.questions, (section for section in SECTIONS if section.on_code))
        own = _facts(run.questions, (section for section in SECTIONS if not section.on_code))
        summary = (summary or shared) | {"questions": shared | own | {"is_alone": not run.code}}
    return summary | ({"spending": spent} if spent else {})


def _facts(results: Results, sections: Iterable[ReportSection[Any]]) -> Row:
    facts: Row = {"format_version": FORMAT_VERSION}
    for section in sections:
        if section.is_for(results.is_questions):
            facts |= section.facts(results)
    return facts


def lay_out(summary: Row, run: RunResults | None = None) -> list[ShownSection]:
    """Every section's blocks, track by track. With `run`, those that only report.html has are included."""
    questions = summary.get("questions")
    tracks = {False: summary, True: questions} if questions else {False: summary}
    if questions and questions["is_alone"]:
        tracks = {True: summary | questions}
    shown = []
    for is_questions, facts in tracks.items():
        for section in (section for section in SECTIONS if section.is_for(is_questions)):
            blocks = list(section.blocks(facts))
            if run:
                blocks += section.page_blocks(run.questions if is_questions else run.code, facts)
            title = section.title + " (documents)" * bool(section.title and is_questions and len(tracks) > 1)
            shown += [ShownSection(section.name, title, is_questions, blocks)] * bool(blocks)
    return shown


def summary_files(run: RunResults, summary: Row) -> dict[str, str]:
    """The text of each summary file, by the name of its output in rules/report.smk."""
    board, files = summary["leaderboard"] if run.code else [], {}
    if run.questions:
        boards = {"code": board, "questions": summary["questions"]["leaderboard"]}
        board = [{"track": track} | row for track, rows in boards.items() for row in rows]
        files = question_files(run.questions, summary["questions"])
    return files | {
        "leaderboard": as_csv(board),
        "markdown": as_markdown(lay_out(summary)),
        "json": json.dumps(summary, indent=1) + "\n",
    }
