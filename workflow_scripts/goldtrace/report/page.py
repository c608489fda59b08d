"""report.html: one file, with its styles, script, figures and data inside."""

from collections.abc import Mapping
from typing import NamedTuple

from goldtrace.report import breakdown
from goldtrace.report.ablations import ablation_tables
from goldtrace.report.agents import agents_section
from goldtrace.report.browser import browser_data
from goldtrace.report.browser_traces import embedded_size, trace_data
from goldtrace.report.funnel import funnel, incidents
from goldtrace.report.leaderboard import leaderboard, short_table
from goldtrace.report.markup import environment, inline_svg
from goldtrace.report.questions.track import QuestionResults
from goldtrace.report.questions.view import question_browser
from goldtrace.report.results import Results
from goldtrace.report.summary import scope_sentence
from goldtrace.report.verdict import verdict
from goldtrace.tables.parquet import Row

_EMBEDDED = ("breakdown", "browser", "traces")
_KINDS = {
    "commit2code": "from a change's title, find the source files that it changed",
    "code2test": "from a title and the changed source files, find the tests that changed with them",
    "edit2ripple": "from a title and one file's diff, find the other files that changed",
    "issue2code": "from an issue, find the source files that its fix changed",
    "comment2context": "from a review comment, find the other files that changed in answer",
    "trace2code": "from a failing test's output, find the source files that the fix changed",
    "no_gold": "nothing in the repository answers the query, so the arm should abstain",
}


class Documents(NamedTuple):
    results: QuestionResults
    section: Row
    """From summary.json, so that its statistics are worked out once."""


def render(results: Results | None, figures: Mapping[str, str], documents: Documents | None = None) -> str:
    """`results` are those on code. `figures` holds SVG documents by name."""
    on_questions = _of_questions(documents) if documents else {}
    reserved = embedded_size([on_questions[key] for key in _EMBEDDED]) if documents else 0
    on_code = _of_code(results, reserved) if results else {}
    return (
        environment()
        .get_template("report.html")
        .render(
            code=on_code,
            documents=on_questions,
            figures={name: inline_svg(name, svg) for name, svg in figures.items()},
            **(on_code or on_questions),
        )
    )


def _of_track(results: Results, browser: Row, reserved_bytes: int) -> Row:
    board, by_metric = leaderboard(results), breakdown.figures_by_metric(results)
    in_order = [task["id"] for task in browser["tasks"]]
    used = reserved_bytes + embedded_size([browser, by_metric])
    return {
        "results": results,
        "verdict": verdict(results),
        "scope": scope_sentence(results),
        "board": board,
        "table": short_table(results, board),
        "layout": breakdown.layout(results),
        "breakdown": by_metric,
        "incidents": incidents(results),
        "browser": browser,
        "traces": results.agents and trace_data(results, in_order, used),
    }


def _of_code(results: Results, reserved_bytes: int) -> Row:
    present = {task["kind"] for task in results.tasks}
    return _of_track(results, browser_data(results), reserved_bytes) | {
        "ablations": ablation_tables(results),
        "funnel": funnel(results.rows("funnel")),
        "kinds": {kind: meaning for kind, meaning in _KINDS.items() if kind in present},
        "agents": agents_section(results),
    }


def _of_questions(documents: Documents) -> Row:
    own = _of_track(documents.results, question_browser(documents.results), 0)
    return own | {"section": documents.section}
