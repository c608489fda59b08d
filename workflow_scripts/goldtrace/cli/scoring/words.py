"""What `goldtrace score` prints."""

import textwrap
from collections.abc import Sequence

from goldtrace.io.parquet import Row
from goldtrace.io.text import printable
from goldtrace.report.wording import listed

_WIDTH = 100


def closing_words(facts: Row, metrics: Sequence[str], left_out: Sequence[str]) -> str:
    """Runs stand side by side, best first, since there are more metrics than a line could hold."""
    board = facts["leaderboard"]
    table = [["", *(row["arm"] for row in board)]]
    table += [
        [metric, *("-" if row[metric] is None else _figure(row[metric]) for row in board)]
        for metric in metrics
    ]
    table.append(["failed", *(f"{row['failed']:,}" for row in board)])
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in table]
    names = listed(list(dict.fromkeys(metric.partition("@")[0] for metric in left_out)))
    before = [facts["scope"]]
    if len(board) > 1:
        before += [
            facts["verdict"],
            *(f"{found['claim']} {found['evidence']}" for found in facts["findings"]),
        ]
    if agents := facts.get("agents"):
        before.append(agents["headline"])
    after = [
        *(agents["notes"] if agents else ()),
        *facts["cautions"],
        *(f"{found['what']} ({found['why']}): {found['count']:,}" for found in facts["incidents"]),
        f"Left out, as they need the files' text: {names}.",
    ]
    top, bottom = (
        "\n".join(textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False) for text in texts)
        for texts in (before, after)
    )
    return "\n\n".join([top, "\n".join(lines), bottom])


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.4f}"
