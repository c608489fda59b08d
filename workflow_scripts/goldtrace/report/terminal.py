"""What a run ends with in the terminal."""

import json
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from goldtrace.io.text import printable

_MAX_WIDTH = 110
_MIN_COLUMNS = 5
_SHORT = {"Abstention accuracy": "Abstention", "Forbidden source": "Forbidden", "Current source": "Current"}


def closing_words(out: Path) -> str:
    summary = json.loads((out / "summary.json").read_bytes())
    questions = summary.get("questions")
    tables = [] if questions and questions["is_alone"] else [*_verdict(summary), text_table(summary["table"])]
    if agents := summary.get("agents"):
        tables.append(agents_in_brief(agents))
    for found in summary.get("ablations", ()):
        # The last column spells out settings, which can be long, and which the arms' names stand for.
        table = text_table([row[:-1] for row in found["table"]])
        tables.append(f"Ablations and sweeps of {found['arm']}\n{table}")
    if questions:
        tables += _questions_in_brief(questions)
    if spending := summary.get("spending"):
        tables.append(wrapped(spending["sentence"]))
    return "\n" + "\n\n".join([*filter(None, tables), f"Report: {out / 'report.html'}"])


def _verdict(summary: Mapping[str, Any], opening: str = "") -> list[str]:
    prose = [f"{opening}{summary['verdict']} {summary['scope']}", *summary["cautions"]]
    return [wrapped(text) for text in prose]


def _questions_in_brief(section: Mapping[str, Any]) -> list[str]:
    parts, is_alone = [section["compared"], section["beside"]], section["is_alone"]
    if is_alone and "halves" in section["tables"]:
        parts.append(section["tables"]["halves"]["table"])
    return [
        *_verdict(section, "" if is_alone else "On documents: "),
        *(text_table([[_SHORT.get(cell, cell) for cell in part[0]], *part[1:]]) for part in parts),
        wrapped(section["payoff_sentence"] * is_alone),
    ]


def agents_in_brief(agents: Mapping[str, Any]) -> str:
    """`agents` is that part of summary.json."""
    prose = wrapped(" ".join([agents["headline"], *agents["notes"]]))
    return f"{prose}\n\n{text_table(agents['table'])}".rstrip()


def wrapped(text: str) -> str:
    """A paragraph, wrapped to the terminal's width."""
    return textwrap.fill(printable(text), _width(), break_on_hyphens=False)


def text_table(rows: Sequence[Sequence[str]], whole: bool = False) -> str:
    """A table whose first row is its heading. No cell is cut or wrapped, or read as markup.

    A narrow terminal loses columns from the right, unless `whole`. Piped output has them all, as plain text.
    """
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    if not rows:
        return ""
    heading, *body = cells = [[Text(printable(cell)) for cell in row] for row in rows]
    widths = [max(cell.cell_len for cell in column) + 2 for column in zip(*cells, strict=True)]
    while not whole and sys.stdout.isatty() and len(widths) > _MIN_COLUMNS and sum(widths) - 2 > _width():
        widths.pop()
    columns = (
        Column(cell, justify="right" if at else "left") for at, cell in enumerate(heading[: len(widths)])
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in body:
        table.add_row(*row[: len(widths)])
    console = Console(width=sum(widths), height=len(rows), force_terminal=sys.stdout.isatty())
    with console.capture() as captured:
        console.print(table)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _width() -> int:
    return min(shutil.get_terminal_size((_MAX_WIDTH, 24)).columns, _MAX_WIDTH)
