"""Render the report for the terminal.

A run with nothing to do prints this from summary.json, so nothing that it imports may load pandas.
"""

import json
import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

from goldtrace.io.text import printable
from goldtrace.report.blocks import (
    TERMINAL,
    Block,
    Bullets,
    Headline,
    Sentences,
    Subheading,
    TextTable,
    flattened,
)
from goldtrace.report.summary import lay_out

_MAX_WIDTH = 110
_MIN_COLUMNS = 5


def closing_words(out: Path, moved: str = "") -> str:
    """The summary that a run prints when it ends. `moved` compares it with the run before."""
    sections = lay_out(json.loads((out / "summary.json").read_bytes()))
    blocks = flattened((block for section in sections for block in section.blocks), TERMINAL)
    return "\n" + "".join(map(_rendered, [*blocks, Sentences(moved)])) + f"Report: {out / 'report.html'}"


def _rendered(block: Block) -> str:
    match block:
        case Subheading():
            return wrapped(block.text) + "\n"
        case Headline():
            parts = [wrapped(f"{block.text} {block.scope}")]
        case Sentences():
            parts = [wrapped(block.text)]
        case Bullets():
            parts = list(map(wrapped, block.items))
        case TextTable():
            parts = [text_table(block.rows)]
        case _:
            parts = []
    return "".join(f"{part}\n\n" for part in parts if part)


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
