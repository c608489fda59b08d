"""Render the report for the terminal.

A run with nothing to do prints this from summary.json, so nothing that it imports may load pandas.
"""

import json
import math
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from goldtrace.arms.catalog import ranker_names
from goldtrace.io.parquet import Row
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
from goldtrace.report.sections.agents import SCRIPTS
from goldtrace.report.summary import lay_out

_MAX_WIDTH = 110
_MIN_COLUMNS = 5
_MIN_ROWS = 3


def closing_words(out: Path, moved: str = "") -> str:
    """The summary that a run prints when it ends. `moved` compares it with the run before.

    It is the longest form that fits the screen, or else the whole.
    """
    summary, height = json.loads((out / "summary.json").read_bytes()), shutil.get_terminal_size().lines
    whole, ending = "", f"Report: {out / 'report.html'}"
    for blocks in _shorter_and_shorter(summary):
        text = "\n" + "".join(map(_rendered, [*blocks, Sentences(moved)])) + ending
        if text.count("\n") + math.ceil(len(ending) / _width()) <= height:
            return text
        whole = whole or text
    return whole


def _shorter_and_shorter(summary: Row) -> Iterator[list[Block]]:
    """The terminal's blocks, with less and less of what is only goldtrace's own."""
    sections = {
        (one.name, one.is_questions): list(flattened(one.blocks, TERMINAL)) for one in lay_out(summary)
    }

    def blocks() -> list[Block]:
        return list(chain.from_iterable(sections.values()))

    yield blocks()
    agents, questions = summary.get("agents"), summary.get("questions")
    if are_scripts := agents and all(row["arm"] in SCRIPTS for row in agents["arms"]):
        sections["agents", False] = sections["agents", False][:1]
        yield blocks()
    if questions and not questions["is_alone"] and questions.get("is_demo"):
        sections = {key: own for key, own in sections.items() if not key[1]}
        sections["verdict", True] = [Sentences(f"On the synthetic documents: {questions['verdict']}")]
        yield blocks()
    if are_scripts:
        del sections["agents", False]
        yield blocks()
    match sections.get(("leaderboard", False)):
        case [TextTable(rows=rows), *rest]:
            spare = [
                row for row in rows[1 + _MIN_ROWS :] if row[0] in {*ranker_names()} - {summary["baseline"]}
            ]
            for count in range(2, len(spare) + 1):
                kept = [row for row in rows if row not in spare[-count:]]
                sections["leaderboard", False] = [
                    _Excerpt(kept, more=f"and {count} more, in summary.md"),
                    *rest,
                ]
                yield blocks()


@dataclass(frozen=True)
class _Excerpt(TextTable):
    more: str = ""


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
        case _Excerpt():
            parts = [f"{text_table(block.rows)}\n{block.more}"]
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
