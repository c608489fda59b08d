"""TREC's qrels and run files. Their fields end at white space, so ids and paths have it percent-encoded."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from goldtrace.errors import InputError
from goldtrace.io.arrow import Positions, take, to_arrow, to_numpy
from goldtrace.io.parquet import Row, group_rows

_RUN_LINE = re.compile(r"(\S+)\s+(?:[Qq]0|\d+|iter)\s++(.*?\S)\s++(\S++)\s++(\S++)\s++(\S++)")
_QREL_LINE = re.compile(r"([^\s,;]+)\s+(?:[Qq]0|\d+)\s++(.*?\S)\s++(-?\d+(?:\.\d+)?)")
_ESCAPES = re.compile(r"(?:%[0-9A-Fa-f]{2})+")
_ESCAPED = re.compile(r"[\s%]")
_FIELDS = 6
_LAYOUT = "TASK Q0 PATH RANK SCORE NAME"


def escape(name: str) -> str:
    return _ESCAPED.sub(lambda found: quote(found[0]), name)


def unescape(field: str) -> str:
    """Undo `escape` and nothing else, so that another tool's `a%2Fb.txt` stays as it is."""
    return _ESCAPES.sub(lambda found: _unescaped(found[0]), field) if "%" in field else field


def _unescaped(escapes: str) -> str:
    text = unquote(escapes)
    return escapes if _ESCAPED.sub("", text) else text


def qrels_lines(gold: Iterable[Row]) -> Iterator[str]:
    for task_id, path in dict.fromkeys((row["task_id"], row["path"]) for row in gold):
        yield f"{escape(task_id)} 0 {escape(path)} 1\n"


def run_lines(rankings: Iterable[Row]) -> Iterator[str]:
    """The lines of a TREC run.

    Scores count down from the ranking's length: evaluators sort by score, and an arm's own may tie.
    """
    for task_id, hits in group_rows(rankings, "task_id").items():
        for hit in hits:
            score = len(hits) + 1 - hit["rank"]
            yield f"{escape(task_id)} Q0 {escape(hit['path'])} {hit['rank']} {score} {hit['arm']}\n"


def run_columns(path: Path, blocks: Iterable[str]) -> Iterator[tuple[Positions, list[pa.Array]]]:
    """Read a TREC run by blocks of lines: their numbers, and the columns id, path, rank, score and tag.

    The fields are still escaped. A path may hold plain spaces too.
    """
    import pyarrow.compute as pc  # slow to load, and most jobs read no run

    first = 1
    for block in blocks:
        lines = pc.utf8_trim_whitespace(pc.split_pattern(to_arrow([block], pa.string()), "\n").values)
        split = pc.utf8_split_whitespace(lines)
        fields, starts, kept = split.values, to_numpy(split.offsets)[:-1].copy(), _are_usual(lines, split)
        others, more, broken = np.flatnonzero(~kept), list[str](), None
        for place, line in zip(others, take(lines, others).to_pylist(), strict=True):
            if not _is_data(line):
                continue
            if not (found := _RUN_LINE.fullmatch(line)):
                kept[place:], broken = False, first + place
                break
            kept[place], starts[place] = True, len(fields) + len(more)
            more += [found[1], "Q0", *found.groups()[1:]]
        fields = pa.concat_arrays([fields, to_arrow(more, pa.string())]) if more else fields
        yield first + np.flatnonzero(kept), [take(fields, starts[kept] + place) for place in (0, 2, 3, 4, 5)]
        if broken:  # only now, so that a fault on an earlier line is the one that is reported
            raise InputError(f"{path}:{broken}: not a line of a TREC run; write it as {_LAYOUT}")
        first += len(lines)


def _are_usual(lines: pa.Array, split: pa.ListArray) -> NDArray[np.bool_]:
    """Which lines are `_LAYOUT` word for word, so that splitting them at white space is all it takes."""
    import pyarrow.compute as pc

    ends = to_numpy(split.offsets)
    usual = np.diff(ends) == _FIELDS
    second = take(split.values, ends[:-1][usual] + 1)
    usual[usual] = to_numpy(
        pc.is_in(second, to_arrow(["Q0", "q0", "0", "1", "iter"], pa.string())).cast("int8")
    )
    return np.asarray(usual & (to_numpy(pc.starts_with(lines, "#").cast("int8")) == 0))


def qrel_rows(path: Path, text: str) -> Iterator[tuple[int, Row]]:
    """Read TREC qrels: the line number and row of each judgment."""
    for number, line in _lines(text):
        if not (fields := _QREL_LINE.fullmatch(line)):
            raise InputError(f"{path}:{number}: not a line of TREC qrels; write it as TASK 0 PATH RELEVANCE")
        yield number, {"id": unescape(fields[1]), "path": [unescape(fields[2])], "relevance": fields[3]}


def is_qrels(text: str) -> bool:
    first = next((line for _, line in _lines(text[:100_000])), "")
    return bool(_QREL_LINE.fullmatch(first)) and not _RUN_LINE.fullmatch(first) and first[0] not in "{["


def is_run(text: str) -> bool:
    """Whether text is a TREC run, going by its first line, where a CSV file has its header."""
    first = next((line for _, line in _lines(text[:100_000])), "")
    return bool(_RUN_LINE.fullmatch(first) or re.match(r"\S+\s+Q?0\s", first))


def is_only_run(text: str) -> bool:
    """Whether text has lines of a TREC run and nothing else."""
    lines = [line for _, line in _lines(text)]
    return bool(lines) and all(_RUN_LINE.fullmatch(line) and line[0] not in "{[" for line in lines)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    stripped = enumerate(map(str.strip, text.split("\n")), start=1)
    return ((number, line) for number, line in stripped if _is_data(line))


def _is_data(line: str) -> bool:
    return bool(line) and (line[0] != "#" or " Q0 " in line)
