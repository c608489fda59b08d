"""Parse a retriever's answer into a ranking: JSON of many shapes, or lines that name paths."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from goldtrace.arms.external.settings import ResultKeys
from goldtrace.arms.faults import Refusal
from goldtrace.arms.protocol import Hit, Ranking
from goldtrace.io.rows import PATH_KEYS
from goldtrace.tasks.formats.run_files import LIST_KEYS

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_URI = re.compile(r"file:(?://[^/]*)?(?:/(?=[A-Za-z]:))?", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*•]|#{1,6}|\d{1,4}[.)]|-?\d*\.\d+|(?:file|path):)\s+", re.IGNORECASE)
_END_OF_PATH = re.compile(r"""[:#\s\0(,`*"']|-(?=\d+-)""")
_LINES = re.compile(
    r"""[`*"']*(?:[:(\0]|#|,? lines? |(?P<context>-))L?(?P<first>\d{1,9})"""
    r"(?(context)|(?:[-–]L?(?P<last>\d{1,9}))?)"
)
_NUMBERED = re.compile(r":\d+:")
_LONGEST_PATH = 4096
_MAX_TRIES = 24
_CACHED_NAMES = 1 << 14

Order = Literal["output", "score", "matches"]

_DEFAULT_KEYS = {
    "items": (*LIST_KEYS, "matches", "items", "result"),
    "path": (*PATH_KEYS, "filePath", "filename", "uri", "data.path.text"),
    "score": ("score",),
    "start_line": ("start_line", "startLine", "line", "line_number", "data.line_number"),
    "end_line": ("end_line", "endLine"),
    "text": ("snippet", "text", "content", "data.lines.text"),
    "confidence": ("confidence",),
}
_FILE_LIKE = re.compile(r"\S*[/\\]\S|\S+\.\w")
_MAX_SPANS = 50


class Located(NamedTuple):
    """A file of the snapshot, found at the start of a line of output."""

    path: str
    span: tuple[int, int] | None = None
    rest: str = ""
    """What follows the path and its lines, as in grep's output."""


class Locator:
    """Resolves a path as tools print it: absolute, with backslashes, as a URI, or with a line number."""

    def __init__(self, has: Callable[[str], bool], roots: Iterable[str | None]) -> None:
        # `has` says whether the snapshot holds a path, and `roots` are names of its top folder.
        self._has, self._file = has, lru_cache(_CACHED_NAMES)(self._find)
        self._roots = [root.replace("\\", "/").rstrip("/") + "/" for root in roots if root]

    def __call__(self, written: str) -> Located | None:
        """The file that `written` begins with, or None if it is not in the snapshot."""
        if self._has(written):
            return Located(written)
        text = _COLOUR.sub("", written[:_LONGEST_PATH]).strip()
        bullet = _BULLET.match(text)
        return self._leading(text) or self._leading(text[bullet.end() if bullet else 0 :].lstrip("`*\"'"))

    def _leading(self, text: str) -> Located | None:
        if uri := _URI.match(text):
            text = unquote(text[uri.end() :])
        # A file's own name may hold a colon or a space, so only a line number settles where it ends.
        ends = [*(found.start() for found in islice(_END_OF_PATH.finditer(text), _MAX_TRIES)), len(text)]
        numbered = (end for end in ends if _NUMBERED.match(text, end))
        for end in chain(numbered, reversed(ends)):
            if path := self._file(text[:end]):
                if not (lines := _LINES.match(text, end)):
                    return Located(path, None, text[end + 1 :])
                first = int(lines["first"])
                return Located(path, (first, max(first, int(lines["last"] or 0))), text[lines.end() + 1 :])
        return None

    def _find(self, text: str) -> str | None:
        for spelling in dict.fromkeys((text, text.replace("\\", "/"))):
            inside = (spelling[len(root) :] for root in self._roots if spelling.startswith(root))
            for relative in (*inside, spelling):
                if self._has(path := posixpath.normpath(relative)):
                    return path
        return None


class RepliedFile(NamedTuple):
    path: str
    """As written, if it is not in the snapshot."""
    score: float | None = None
    spans: Sequence[tuple[int, int]] = ()
    text: str = ""


class RetrieverReply(NamedTuple):
    """A retriever's parsed answer."""

    found: list[RepliedFile]
    confidence: float | None = None
    abstain: bool = False

    def ranking(self, order: Order) -> Ranking:
        """The reply as a ranking, with one hit for each file.

        In `output` order, scores are kept only if they agree with the order given.
        """
        by_path: dict[str, list[RepliedFile]] = {}
        for found in self.found:
            by_path.setdefault(found.path, []).append(found)
        hits = []
        for path, group in by_path.items():
            scores = [found.score for found in group if found.score is not None]
            score = len(group) if order == "matches" else max(scores) if scores else None
            spans = dict.fromkeys(span for found in group for span in found.spans)
            hits.append(Hit(path, score, list(spans)[:_MAX_SPANS]))
        if order == "output" and any((a.score or 0) < (b.score or 0) for a, b in pairwise(hits)):
            hits = [hit._replace(score=None) for hit in hits]
        return Ranking(hits, self.confidence, self.abstain)


def dig(data: Any, dotted: str) -> Any:
    """The value at a dotted key of JSON data, or None if there is none."""
    for key in dotted.split("."):
        if isinstance(data, list) and key.isdigit() and int(key) < len(data):
            data = data[int(key)]
        else:
            data = data.get(key) if isinstance(data, Mapping) else None
    return data


def as_json(text: str) -> Any:
    """Parse `text` as a JSON object or list, or return it unchanged."""
    try:
        return json.loads(text) if text.lstrip()[:1] in ("{", "[") else text
    except (ValueError, RecursionError):
        return text


class Reader:
    """Parses a retriever's raw answers."""

    def __init__(self, keys: ResultKeys, locate: Locator) -> None:
        self._keys, self._locate = keys, locate

    def __call__(self, answer: Any) -> RetrieverReply:
        if isinstance(answer, str) and isinstance(answer := as_json(answer), str):
            return RetrieverReply(list(self._lines(answer)))
        if isinstance(answer, list):
            return RetrieverReply(list(self._items(answer)))
        if not isinstance(answer, Mapping):
            raise Refusal(f"the answer is {answer!r:.40}, not a list of files")
        confidence, items = _number(self._get(answer, "confidence")), self._get(answer, "items")
        if answer.get("abstain") is True:
            return RetrieverReply([], confidence, True)
        if items is not None:
            return self(items)._replace(confidence=confidence)
        if self._get(answer, "path") is not None:
            return RetrieverReply(list(self._items([answer])))
        if answer.get("type") == "summary":  # all that `rg --json` prints when nothing matches
            return RetrieverReply([])
        if error := answer.get("error"):
            raise Refusal(str(error))
        raise Refusal(f"no list of results among the keys {', '.join(answer):.100}; set results.items")

    def _lines(self, text: str) -> Iterator[RepliedFile]:
        for line in text.split("\n" if "\n" in text else "\0"):
            if self._keys.pattern:
                if match := re.search(self._keys.pattern, line):
                    yield self._found({name: match.groupdict().get(name) for name in _DEFAULT_KEYS})
            elif isinstance(record := as_json(line), Mapping):
                if self._get(record, "path") is not None and record.get("type") not in ("begin", "end"):
                    yield from self._items([record])
            elif (place := self._locate(line)) and not line.startswith("  "):
                score = place.rest if "\t" in line and re.fullmatch(r"-?[\d.]+\s*", place.rest) else None
                yield self._found({"path": line, "score": score, "text": None if score else place.rest})
            elif _FILE_LIKE.match(line):
                yield RepliedFile(re.split(r":\d|\t", line, maxsplit=1)[0][:200])

    def _items(self, items: Iterable[Any]) -> Iterator[RepliedFile]:
        for item in items:
            if isinstance(item, str):
                yield self._found({"path": item})
            elif isinstance(item, list) and item:
                yield self._found(dict(zip(("path", "score", "spans"), item, strict=False)))
            elif isinstance(item, Mapping):
                fields = {name: self._get(item, name) for name in _DEFAULT_KEYS}
                yield self._found(fields | {"spans": item.get("spans")})
            else:
                raise Refusal(f"a result is {item!r:.40}, not a file")

    def _found(self, fields: Mapping[str, Any]) -> RepliedFile:
        if not isinstance(written := fields["path"], str):
            raise Refusal("a result has no path; set results.path")
        score, place = _number(fields.get("score")), self._locate(written)
        if place is None:
            return RepliedFile(written[:200], score)
        spans = fields.get("spans") or [place.span] * bool(place.span)
        if (start := fields.get("start_line")) is not None:
            spans = [(start, fields.get("end_line") or start)]
        shift = 1 - self._keys.first_line
        try:
            lines = [(max(int(first) + shift, 1), max(int(last) + shift, 1)) for first, last in spans]
        except (TypeError, ValueError, OverflowError):
            raise Refusal(f"the lines of {place.path} are not numbers") from None
        text = fields.get("text")
        return RepliedFile(place.path, score, lines, text if isinstance(text, str) else "")

    def _get(self, record: Mapping[str, Any], name: str) -> Any:
        keys = [own] if (own := getattr(self._keys, name)) else _DEFAULT_KEYS[name]
        return next((value for key in keys if (value := dig(record, key)) is not None), None)


def _number(value: Any) -> float | None:
    try:
        return None if value is None else float(value)
    except (TypeError, ValueError, OverflowError):
        raise Refusal(f"{value!r:.40} is not a number") from None
