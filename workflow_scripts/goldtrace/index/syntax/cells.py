"""The cells of a Jupyter notebook, by the lines of its file. Outputs and attachments are left out."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from goldtrace.index.languages import NOTEBOOK
from goldtrace.io.text import split_lines

_TOKEN = r'"(?:[^"\\\n]++|\\.)*+"?|[][{}:\n]'
_SOURCE_KEYS = ("source", "input")  # the second is that of format 3
_LANGUAGE_KEYS = (["metadata", "kernelspec", "language"], ["metadata", "language_info", "name"])


class CellLine(NamedTuple):
    number: int
    """Its line in the file. Several share one where a cell is a single string."""
    text: str
    is_code: bool


class Cells(NamedTuple):
    lines: list[CellLine]
    language: str


def read_cells(notebook: str) -> Cells:
    """Read as much as can be, so that a merge conflict or a cut does not lose the other cells."""
    lines: list[CellLine] = []
    pending: list[tuple[int, str]] = []  # a cell's type may follow its source
    language, cell_type = "python", ""
    for keys, number, token in _values(notebook):
        inside = (
            keys[2:] if keys[:2] == ["worksheets", "cells"] else keys[1:] if keys[:1] == ["cells"] else None
        )
        if token != "}" and keys in _LANGUAGE_KEYS:
            language = _string(token).lower()
        elif token == "}" and inside == []:
            lines += (CellLine(*line, cell_type == "code") for line in pending)
            pending, cell_type = [], ""
        elif inside == ["cell_type"]:
            cell_type = _string(token)
        elif inside and len(inside) == 1 and inside[0] in _SOURCE_KEYS:
            pending += ((number, text) for text in _string(token).removesuffix("\n").split("\n"))
    return Cells(lines, language)


def matched_lines(text: str, language: str) -> list[str]:
    """A file's lines as they are matched to a query: of a notebook, only what its cells' sources say."""
    lines = split_lines(text)
    return by_line(read_cells(text).lines, len(lines)) if language == NOTEBOOK else lines


def by_line(lines: list[CellLine], count: int) -> list[str]:
    """For each of a file's `count` lines, what it holds of `lines`."""
    held: list[list[str]] = [[] for _ in range(count)]
    for line in lines:
        held[line.number - 1].append(line.text)
    return [" ".join(texts) for texts in held]


def _values(notebook: str) -> Iterator[tuple[list[str], int, str]]:
    """Each string that is no key, and each `}`, with the keys that lead to it and its line."""
    keys: list[str] = []
    number, last = 1, ("", 1)
    for match in re.finditer(_TOKEN, notebook):
        token = match[0]
        if token == "\n":
            number += 1
            continue
        if token == ":" and keys:
            keys[-1] = last[0][1:-1]
        elif last[0]:
            yield keys, last[1], last[0]
        last = (token if token[0] == '"' else "", number)
        if token == "{":
            keys.append("")
        elif token == "}" and keys:
            keys.pop()
            yield keys, number, token


def _string(token: str) -> str:
    with suppress(ValueError):
        return str(json.loads(token, strict=False)).encode(errors="replace").decode()
    return ""
