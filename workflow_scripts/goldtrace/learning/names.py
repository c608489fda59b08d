"""A query that is only a name: tell it from others, and find where that name is defined."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from goldtrace.arms.top_k import leaders
from goldtrace.index.arrays import Floats
from goldtrace.index.languages import split_name
from goldtrace.index.syntax.chunks import MAX_LINES
from goldtrace.index.syntax.records import Definition
from goldtrace.learning.query import stems_of
from goldtrace.learning.statistics import SnapshotStatistics

_SORTS = "class|def|function|func|fn|method|struct|type|interface|enum|trait|module|const|constant|macro"
_SEPARATOR = r"\.|::|#|->|\\"
_NAME_QUERY = re.compile(
    rf"(?:(?i:where is|find|definition of|the|{_SORTS}) +)*`?[@$]?"
    rf"(?P<name>(?!\d)[\w$-]+(?:(?:{_SEPARATOR})[\w$]+)*[?!]?)(?:\(\)|<\w*>)?`?"
    rf"(?: +(?i:defined|definition|{_SORTS}))*\??"
)
_FILES_READ = 24
_MOST = 5
_BY_KIND = {"class": 1.5, "type": 1.5, "module": 1.0, "function": 1.0, "macro": 1.0, "constant": 0.5}
_FILE_IS_NAMESAKE = 1.5
_BY_MODEL, _BY_SIZE = 0.5, 0.3


class Named(NamedTuple):
    file: int
    span: tuple[int, int]
    """From the line that has the name."""


def name_in(text: str) -> list[str]:
    """The parts of the name that is all that `text` asks for, as in `Cart.total` or `class Cart`."""
    found = _NAME_QUERY.fullmatch(text.strip()) if len(text) < 200 else None
    return re.split(_SEPARATOR, found["name"]) if found else []


def definitions_of(
    stats: SnapshotStatistics, name: list[str], rough: Floats, scores: Mapping[int, float], role: str
) -> list[Named]:
    """The likeliest definitions of a name, one in each file. `rough` and `scores` are the ranker's.

    Only those that fit best are given: as qualified, in a file of the wanted `role`, and in that case.
    """
    lowest, found = min(scores.values(), default=0.0), []
    for file in _definers(stats, name[-1], rough):
        path = stats.snapshot.paths[file]
        is_namesake = _plain(split_name(path)[1]) == _plain(name[-1])
        for one in _matching(stats.snapshot.definitions(path), name[-1]):
            around = _plain(f"{path}/{one.qualified}")
            if all(_plain(outer) in around for outer in name[-2:-1]):
                is_member = len(name) > 1 and _plain(one.qualified).endswith(_plain("".join(name[-2:])))
                fit = (stats.role(path) == role, is_member, one.qualified.endswith(name[-1]))
                worth = _BY_KIND.get(one.kind, 0) + _FILE_IS_NAMESAKE * is_namesake
                worth += _BY_SIZE * math.log1p(one.end_line - one.start_line)
                found.append((fit, round(worth + _BY_MODEL * scores.get(file, lowest), 9), file, one))
    best = max((fit for fit, *_ in found), default=None)
    by_file: dict[int, Definition] = {}
    for fit, _, file, one in sorted(found, key=lambda entry: (-entry[1], entry[2])):
        if fit == best:
            by_file.setdefault(file, one)
    return [Named(file, _span(stats, file, one)) for file, one in list(by_file.items())[:_MOST]]


def _definers(stats: SnapshotStatistics, name: str, rough: Floats) -> list[int]:
    """The most promising files that define the name as it is spelt, and then in any spelling."""
    weights = np.zeros(stats.size)
    weights[stats.symbols.field.postings(stems_of(name)[:1]).document] = 1
    weights[stats.snapshot.field("defines").postings([name]).document] = 2
    promise = rough / (2 * rough.max(initial=0) or 1)
    return list(leaders((weights > 0) * (weights + promise), _FILES_READ).tolist())


def _matching(definitions: list[Definition], name: str) -> Iterator[Definition]:
    wanted = _plain(name.rstrip("?!"))
    for one in definitions:
        if one.kind != "heading" and _plain(one.name.rpartition(".")[2]) == wanted:
            yield one


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _span(stats: SnapshotStatistics, file: int, definition: Definition) -> tuple[int, int]:
    """A definition's lines from that of its name, which decorators and attributes may precede."""
    start, end = definition.start_line, definition.end_line
    lines = stats.snapshot.text(stats.snapshot.paths[file]).split("\n", end)[start - 1 : end]
    name = re.compile(rf"(?<![\w@\"']){re.escape(definition.name)}(?!\w)")
    own = (
        at
        for at, line in enumerate(lines)
        if name.search(line) and not re.match(r"\s*(?:@\S+$|@\S+\(|#\[)", line)
    )
    start += next(own, 0)
    return start, min(end, start + MAX_LINES - 1)
