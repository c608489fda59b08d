"""What a run ends with in the terminal."""

import json
import shutil
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goldtrace.io.text import printable

_MAX_WIDTH = 110
_SHORT = {"Abstention accuracy": "Abstention", "Forbidden source": "Forbidden", "Current source": "Current"}


def closing_words(out: Path) -> str:
    summary = json.loads((out / "summary.json").read_bytes())
    width = min(shutil.get_terminal_size((_MAX_WIDTH, 24)).columns, _MAX_WIDTH)
    questions = summary.get("questions")
    tables = (
        []
        if questions and questions["is_alone"]
        else [*_verdict(summary, width), aligned(summary["table"], width)]
    )
    if agents := summary.get("agents"):
        tables.append(agents_in_brief(agents, width))
    for found in summary.get("ablations", ()):
        # The last column spells out settings, which can be long, and which the arms' names stand for.
        table = aligned([row[:-1] for row in found["table"]], width)
        tables.append(f"Ablations and sweeps of {found['arm']}\n{table}")
    if questions:
        tables += _questions_in_brief(questions, width)
    if spending := summary.get("spending"):
        tables.append(_filled(spending["sentence"], width))
    return "\n" + "\n\n".join([*filter(None, tables), f"Report: {out / 'report.html'}"])


def _verdict(summary: Mapping[str, Any], width: int, opening: str = "") -> list[str]:
    prose = [f"{opening}{summary['verdict']} {summary['scope']}", *summary["cautions"]]
    return [_filled(text, width) for text in prose]


def _questions_in_brief(section: Mapping[str, Any], width: int) -> list[str]:
    parts, is_alone = [section["compared"], section["beside"]], section["is_alone"]
    if is_alone and "halves" in section["tables"]:
        parts.append(section["tables"]["halves"]["table"])
    return [
        *_verdict(section, width, "" if is_alone else "On documents: "),
        *(aligned([[_SHORT.get(cell, cell) for cell in part[0]], *part[1:]], width) for part in parts),
        _filled(section["payoff_sentence"] * is_alone, width),
    ]


def _filled(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, break_on_hyphens=False)


def agents_in_brief(agents: Mapping[str, Any], width: int) -> str:
    """`agents` is that part of summary.json."""
    prose = _filled(" ".join([agents["headline"], *agents["notes"]]), width)
    return f"{prose}\n\n{aligned(agents['table'], width)}".rstrip()


def aligned(table: list[list[str]], width: int) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    while len(widths) > 5 and sum(widths) + 2 * (len(widths) - 1) > width:
        widths.pop()
    lines = (
        "  ".join(
            [
                row[0].ljust(widths[0]),
                *(cell.rjust(size) for cell, size in zip(row[1:], widths[1:], strict=False)),
            ]
        )
        for row in table
    )
    return "\n".join(line.rstrip() for line in lines)
