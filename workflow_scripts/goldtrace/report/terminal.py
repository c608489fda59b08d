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
_SHORT_WIDTH = 100
_MIN_COLUMNS = 5
_MIN_ROWS = 3


def closing_words(out: Path, moved: str = "") -> str:
    """The summary that a run prints when it ends. `moved` compares it with the run before.

    It is the longest form that fits the screen, or else the whole.
    """
    summary, height = json.loads((out / "summary.json").read_bytes()), shutil.get_terminal_size().lines
    ending, width = f"Report: {out / 'report.html'}", min(_width(), _SHORT_WIDTH)

    def words(blocks: list[Block], width: int | None) -> str:
        return "\n" + "".join(_rendered(block, width) for block in (*blocks, Sentences(moved))) + ending

    def fits(text: str) -> bool:
        return text.count("\n") + math.ceil(len(ending) / width) <= height

    first, *shorter = _shorter_and_shorter(summary)
    text = whole = words(first, None)
    if fits(whole):
        return whole
    for blocks in shorter:
        if fits(text := words(blocks, width)):
            return text
    unspaced = text.replace("\n\n", "\n")
    return unspaced if shorter and fits(unspaced) else whole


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


def _rendered(block: Block, width: int | None) -> str:
    match block:
        case Subheading():
            return wrapped(block.text, width) + "\n"
        case Headline():
            parts = [wrapped(f"{block.text} {block.scope}", width)]
        case Sentences():
            parts = [wrapped(block.text, width)]
        case Bullets():
            parts = [wrapped(item, width) for item in block.items]
        case _Excerpt():
            parts = [f"{text_table(block.rows, width=width)}\n{block.more}"]
        case TextTable():
            parts = [text_table(block.rows, width=width)]
        case _:
            parts = []
    return "".join(f"{part}\n\n" for part in parts if part)


def wrapped(text: str, width: int | None = None) -> str:
    """A paragraph, wrapped to `width` or else to the terminal's."""
    return textwrap.fill(printable(text), width or _width(), break_on_hyphens=False)


def text_table(rows: Sequence[Sequence[str]], whole: bool = False, width: int | None = None) -> str:
    """A table whose first row is its heading. No cell is cut or wrapped, or read as markup.

    A narrow terminal loses columns from the right, unless `whole`. Piped output is plain text, and has
    them all unless there is a `width`.
    """
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    if not rows:
        return ""
    heading, *body = cells = [[Text(printable(cell)) for cell in row] for row in rows]
    widths = [max(cell.cell_len for cell in column) + 2 for column in zip(*cells, strict=True)]
    limit = width or (_width() if sys.stdout.isatty() and not whole else math.inf)
    while len(widths) > _MIN_COLUMNS and sum(widths) - 2 > limit:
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
