"""Hunks checked against the base, and the line ranges and definitions that they touch."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from goldtrace.io.git.patches import Hunk
from goldtrace.io.parquet import Row


class Span(NamedTuple):
    start_line: int
    end_line: int
    definition: str | None


def applies(hunk: Hunk, base: Sequence[bytes]) -> bool:
    """Whether every context and removed line of `hunk` stands in `base` where the hunk says."""
    old = hunk.side(b" -")
    start = hunk.old_start - 1
    return 0 <= start <= len(base) and list(base[start : start + len(old)]) == old


def hunk_spans(hunk: Hunk, base: Sequence[bytes], definitions: Sequence[Row]) -> Iterator[Span]:
    """The old-side range of each run of changed lines. An insertion has none, so it marks the line above."""
    line = hunk.old_start
    for is_context, run in groupby(hunk.lines, key=lambda text: text.startswith(b" ")):
        lines = list(run)
        old_count = sum(not text.startswith(b"+") for text in lines)
        if not is_context and old_count:
            yield from range_spans(line, line + old_count - 1, definitions)
        elif not is_context and base:
            above = max(line - 1, 1)
            yield Span(above, above, _around_insertion(line - 1, lines, base, definitions))
        line += old_count


def range_spans(start: int, end: int, definitions: Sequence[Row]) -> list[Span]:
    """The range once for each definition that it touches, or once without if it touches none."""
    return named_spans(start, end, definitions_within(start, end, definitions))


def named_spans(start: int, end: int, names: Sequence[str]) -> list[Span]:
    return [Span(start, end, name) for name in names] or [Span(start, end, None)]


def definitions_within(start: int, end: int, definitions: Sequence[Row]) -> list[str]:
    """The innermost definition of each line from `start` to `end`, without repeats."""
    touched = [d for d in definitions if d["start_line"] <= end and start <= d["end_line"]]
    owners: dict[int, str] = {}
    for outer in sorted(touched, key=lambda d: d["start_line"] - d["end_line"]):
        lines = range(max(start, outer["start_line"]), min(end, outer["end_line"]) + 1)
        owners |= dict.fromkeys(lines, str(outer["qualified"]))
    return list(dict.fromkeys(owners[line] for line in sorted(owners)))


def _around_insertion(
    above: int, inserted: Sequence[bytes], base: Sequence[bytes], definitions: Sequence[Row]
) -> str | None:
    # Where blocks have no closing line, lines added after a definition's last belong to it if indented.
    indent = next((_indent(text[1:]) for text in inserted if text[1:].strip()), 0)
    around = (
        d
        for d in reversed(definitions)
        if d["start_line"] <= above < d["end_line"]
        or (
            above == d["end_line"] and (d["kind"] == "heading" or indent > _indent(base[d["start_line"] - 1]))
        )
    )
    innermost = min(around, key=lambda d: d["end_line"] - d["start_line"], default=None)
    return str(innermost["qualified"]) if innermost else None


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
