"""TREC's qrels and run files. Their fields end at white space, so ids and paths have it percent-encoded."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from goldtrace.errors import InputError
from goldtrace.io.parquet import Row, group_rows

_RUN_LINE = re.compile(r"(\S+)\s+(?:[Qq]0|\d+|iter)\s++(.*?\S)\s++(\S++)\s++(\S++)\s++(\S++)")
_QREL_LINE = re.compile(r"([^\s,;]+)\s+(?:[Qq]0|\d+)\s++(.*?\S)\s++(-?\d+(?:\.\d+)?)")
_ESCAPES = re.compile(r"(?:%[0-9A-Fa-f]{2})+")
_ESCAPED = re.compile(r"[\s%]")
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


def run_rows(path: Path, text: str) -> Iterator[tuple[int, Row]]:
    """Read a TREC run: the line number and row of each hit. A path may hold plain spaces too."""
    for number, line in _lines(text):
        fields = _RUN_LINE.fullmatch(line)
        if not fields:
            raise InputError(f"{path}:{number}: not a line of a TREC run; write it as {_LAYOUT}")
        task_id, file, rank, score, tag = fields.groups()
        yield (
            number,
            {"id": unescape(task_id), "path": unescape(file), "rank": rank, "score": score, "arm": tag},
        )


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


def _lines(text: str) -> Iterator[tuple[int, str]]:
    stripped = enumerate(map(str.strip, text.split("\n")), start=1)
    return ((number, line) for number, line in stripped if line and (line[0] != "#" or " Q0 " in line))
