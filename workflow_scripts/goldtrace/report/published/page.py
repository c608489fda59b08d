"""index.html: the published tables and figures on one page, with no script."""

from collections.abc import Mapping
from typing import NamedTuple

from goldtrace.io.parquet import Row
from goldtrace.report import tokens_to_gold
from goldtrace.report.leaderboard import leaderboard, short_table
from goldtrace.report.markup import environment, inline_svg
from goldtrace.report.published.sheet import PublishedTable
from goldtrace.report.results import Results
from goldtrace.report.verdict import verdict


class Track(NamedTuple):
    results: Results
    facts: Row
    sheets: list[PublishedTable]
    figures: dict[str, str]


def numbers_page(tracks: Mapping[str, Track]) -> str:
    shown = {key: _shown(track) for key, track in tracks.items()}
    return environment().get_template("numbers.html").render(tracks=shown)


def _shown(track: Track) -> Row:
    """The template never sees the results. Cautions and the reason for an absence may quote errors."""
    results = track.results
    headline, findings, _ = verdict(results)
    board = [row for row in leaderboard(results) if not results.absence(row["arm"])]
    has_agents = results.agents and not results.is_questions
    return {
        "headline": headline if len(board) == len(results.arms) else "Some arms were not run.",
        "findings": findings,
        "agents": tokens_to_gold.headline(results, tokens_to_gold.findings(results)) if has_agents else "",
        "table": short_table(results, board),
        "noun": results.noun,
        "facts": track.facts,
        "sheets": track.sheets,
        "figures": {name: inline_svg(name, svg) for name, svg in track.figures.items()},
    }
