"""What an output says of its own lines: `path:line:`, headings, line numbers, diffs and tracebacks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from goldtrace.agents.traces.paths import RepositoryPaths
from goldtrace.agents.traces.rows import OutputLine
from goldtrace.agents.traces.views import View

LABELLED = View(("",), None, in_a_row=False)
"""The view of a row whose file the output itself names."""
QUOTED = replace(LABELLED, is_search=True)
"""Of a row that stands for a line quoted nearby, as in a traceback."""

_HEADING = re.compile(
    r"==> (.+) <==$|\[File: (.+?)(?: \(\d+ lines total\))?\]$|Found \d+ matches for .* in (.+):$"
    r"|.*result of running `cat -n` on (?:a snippet of )?(/.+):$|The file (.+?) has been (?:updated|edited)"
)
_NUMBERED = re.compile(r"\s*(?:Line )?(\d{1,7})(?:[\t:→|-]| \||$| )(.*)")
_HIT = re.compile(r"\s*(?:\d+\. |[-*#]+ )?([^\s:]+)(?::(\d{1,7})(?:[-:]\d{1,7})?)?(?:\s+\(.*\))?")
_FRAME = re.compile(
    r'\s*File "(.+)", line (\d{1,7})|([^\s:]+):(\d{1,7}): (?:in \S+|\w*(?:Error|Exception|Warning: .*))?$'
)
_SEPARATOR = re.compile(r"([:-])(?:(\d{1,7})\1)?")
_HUNK = re.compile(r"@@ -(\d{1,7})(?:,(\d{1,7}))? ")
_MAX_PATH = 300


def labelled(
    rows: Sequence[OutputLine], folders: Sequence[str], places: RepositoryPaths
) -> Iterator[OutputLine]:
    """`rows` with their labels taken off and believed. Paths are relative to one of `folders`."""

    def resolve(name: str, trust: bool = True) -> str | None:
        return next((path for cwd in folders if (path := places.resolve(name, cwd, trust))), None)

    heading: Sequence[str] | None = None
    number: int | None = None
    is_plain, old_line, old_left = False, 0, 0
    for at, row in enumerate(rows):
        text, view = row.text, row.view
        is_content = view is not None and len(view.operands) == 1 and bool(row.paths) and not view.is_search
        after = rows[at + 1].text if at + 1 < len(rows) else ""
        if not text and after.startswith("==> "):
            continue
        if row.is_cut:
            old_left = 0
            yield row
        elif old_left and heading and text[:1] in " -+\\":
            if text[:1] not in ("+", "\\"):
                yield OutputLine(text[1:], LABELLED, heading, old_line)
                old_line, old_left = old_line + 1, old_left - 1
        elif (found := _HEADING.match(text)) and not (is_content and at > 1):
            heading, is_plain = _one(resolve(found[found.lastindex or 0])), bool(found[1])
            number = view.first if view and is_plain else None
            yield OutputLine("", is_cut=True)
        elif is_content and view:
            yield _unnumbered(row, row.paths) if view.numbered else row
        elif text.startswith("--- ") and after.startswith("+++ "):
            heading = _one(places.resolve(text[4:].partition("\t")[0].removeprefix("a/"), places.root))
        elif heading and (found := _HUNK.match(text)):
            old_line, old_left = int(found[1]), int(found[2] or 1)
        elif heading is not None and is_plain and view:
            yield OutputLine(text, replace(view, operands=("",)), heading, number)
            number = number and number + 1
        elif (found := _FRAME.match(text)) and (path := resolve(found[1] or found[3])):
            if after.startswith("    ") or not found[1]:
                yield OutputLine("", QUOTED, [path], int(found[2] or found[4]))
        elif (found := _HIT.fullmatch(text)) and (path := resolve(found[1], bool(_NUMBERED.match(after)))):
            heading = [path]
            yield OutputLine("")
        elif hit := _prefixed(row, folders, places):
            yield hit
        elif heading is not None and _NUMBERED.match(text):
            yield _unnumbered(replace(row, view=LABELLED), heading)
        else:
            yield _unnumbered(row, row.paths) if view and view.numbered else row


def _one(path: str | None) -> list[str]:
    return [path] if path else []


def _unnumbered(row: OutputLine, paths: Sequence[str]) -> OutputLine:
    if not (found := _NUMBERED.match(row.text)):
        return replace(row, view=None) if row.text.strip() else OutputLine("", paths=paths)
    text = found[2]
    if row.view and row.view.is_search and (inner := re.match(r"\s*(\d+)\t(.*)", text)):
        return OutputLine(inner[2], row.view, paths, int(inner[1]))
    return OutputLine(text, row.view, paths, int(found[1]))


def _prefixed(row: OutputLine, folders: Sequence[str], places: RepositoryPaths) -> OutputLine | None:
    """`path:12:text`, or from a search also `path-12-text`, `path:text` and `path-text`."""
    view = row.view if row.view and row.view.is_search else None
    if view and len(view.operands) == 1 and row.paths and not row.text.startswith(view.operands[0][:1]):
        return None
    # A name may hold a dash, so a known path goes before one that is taken on trust.
    for trust in (False, True):
        for found in _SEPARATOR.finditer(row.text, 1, _MAX_PATH):
            name = row.text[: found.start()]
            if not (view or found[2]) or (trust and view and len(view.operands) == 1 and row.paths):
                continue
            if path := next((path for cwd in folders if (path := places.resolve(name, cwd, trust))), None):
                own = replace(LABELLED, in_a_row=bool(view and view.in_a_row))
                return OutputLine(row.text[found.end() :], own, [path], int(found[2]) if found[2] else None)
            if found[1] == ":":
                break
    return None
