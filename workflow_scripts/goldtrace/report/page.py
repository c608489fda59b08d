"""report.html: one file, with its styles, script, figures and data inside."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from goldtrace.io.parquet import Row
from goldtrace.report import breakdown, limits
from goldtrace.report.agents import agents_section
from goldtrace.report.browser import browser_data, trace_data
from goldtrace.report.funnel import funnel, incidents
from goldtrace.report.leaderboard import leaderboard, short_table
from goldtrace.report.markup import environment, inline_svg
from goldtrace.report.questions.view import question_browser
from goldtrace.report.results import QuestionResults, Results, RunResults
from goldtrace.report.sections.ablations import ablation_tables
from goldtrace.report.summary import scope_sentence
from goldtrace.report.verdict import verdict
from goldtrace.tasks.kinds import DESCRIPTIONS

_STEPS_GET_ONE_IN = 10  # bytes, however many tasks there are


class Documents(NamedTuple):
    results: QuestionResults
    section: Row
    """From summary.json, so that its statistics are worked out once."""


def render(run: RunResults, summary: Row, figures: Mapping[str, str]) -> str:
    """`figures` holds SVG documents by name."""
    results, spending = run.code, summary.get("spending")
    documents = Documents(run.questions, summary["questions"]) if run.questions else None
    on_code = _of_code(results) if results else {}
    on_questions = _of_track(documents.results) | {"section": documents.section} if documents else {}
    template = environment().get_template("report.html")
    inlined = {name: inline_svg(name, svg) for name, svg in figures.items()}

    def page() -> str:
        return template.render(
            code=on_code,
            documents=on_questions,
            figures=inlined,
            spending=spending,
            **(on_code or on_questions),
        )

    # The browsers get what all else leaves: tasks before steps, and questions a share that code cannot take.
    left = limits.MAX_PAGE_BYTES - len(page().encode())
    if documents:
        share = left // 4 if results else left
        left -= _fill(on_questions, partial(question_browser, documents.results), share)
    if results:
        _fill(on_code, partial(browser_data, results), left)
    return page()


def _fill(track: Row, browser: Callable[[int], Row], size: int) -> int:
    """Give the track its tasks and steps, in about `size` bytes at most. Returns how many they took."""
    results = track["results"]
    track["browser"] = browser(size - (size // _STEPS_GET_ONE_IN if results.agents else 0))
    used = limits.embedded_size(track["browser"])
    if results.agents:
        track["traces"] = trace_data(results, [task["id"] for task in track["browser"]["tasks"]], size - used)
    return used + limits.embedded_size(track["traces"])


def _of_track(results: Results) -> Row:
    board = leaderboard(results)
    return {
        "results": results,
        "verdict": verdict(results, with_errors=True),
        "scope": scope_sentence(results),
        "board": board,
        "table": short_table(results, board),
        "layout": breakdown.layout(results),
        "breakdown": breakdown.figures_by_metric(results),
        "incidents": incidents(results),
        "browser": {"tasks": []},
        "traces": results.agents and {"tasks": []},
    }


def _of_code(results: Results) -> Row:
    present = {task["kind"] for task in results.tasks}
    return _of_track(results) | {
        "ablations": ablation_tables(results),
        "funnel": funnel(results.rows("funnel")),
        "kinds": {kind: meaning for kind, meaning in DESCRIPTIONS.items() if kind in present},
        "agents": agents_section(results),
    }
