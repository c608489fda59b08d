"""Parse a retriever's answer into a ranking: JSON of many shapes, or lines that name paths."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise
from statistics import correlation
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from goldtrace.arms.external.settings import ResultKeys
from goldtrace.arms.faults import Refusal
from goldtrace.arms.protocol import WHOLE_FILE, Hit, Place, Ranking
from goldtrace.io.rows import PATH_KEYS
from goldtrace.tasks.formats.run_files import LIST_KEYS

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_URI = re.compile(r"file:(?://[^/]*)?(?:/(?=[A-Za-z]:))?", re.IGNORECASE)
_BULLET = re.compile(r"(?:(?:[-*•]|#{1,6}|\d{1,4}[.)]|-?\d*\.\d+|(?:file|path):)\s+){1,3}", re.IGNORECASE)
_END_OF_PATH = re.compile(r"""[:#\s\0(,`*"']|-(?=\d+-)""")
_LINES = re.compile(
    r"""[`*"']*(?:[:(\0]|#|,? \(?lines? |(?P<context>-))L?(?P<first>\d{1,9})"""
    r"(?(context)|(?:[-–]L?(?P<last>\d{1,9}))?)"
)
_NUMBERED = re.compile(r":\d+:")
_LONGEST_PATH = 4096
_MAX_TRIES = 24
_CACHED_NAMES = 1 << 14

Order = Literal["output", "printed", "score", "matches"]

_DEFAULT_KEYS = {
    "items": (*LIST_KEYS, "matches", "items", "result"),
    "path": (*PATH_KEYS, "filePath", "filename", "uri", "data.path.text"),
    "score": ("score",),
    "start_line": ("start_line", "startLine", "line_start", "line", "line_number", "data.line_number"),
    "end_line": ("end_line", "endLine", "line_end"),
    "text": ("snippet", "text", "content", "code", "data.lines.text"),
    "confidence": ("confidence",),
}
_FILE_LIKE = re.compile(r"\S*[/\\]\S|\S+\.\w")
_MAX_PLACES = 200
_MAX_SPANS = 50
_OTHER_SCORE_KEYS = ("similarity", "relevance", "relevance_score", "_score", "distance", "_distance")
_AGREEMENT = 0.5  # of the order of hits with that of their scores, above which it is no accident
_NOTHING_FOUND = re.compile(
    r"\b(no|0|zero|any)\s+(\w+\s+){0,2}(results?|match\w*|hits?|files?|chunks?|snippets?|symbols?)\b"
    r"|\bno (\w+ )?code\b|\bnothing\b",
    re.IGNORECASE,
)
_ERROR = re.compile(r"error\b|exception\b|\b(traceback|fatal|fail\w*|cannot|unable|denied)\b", re.IGNORECASE)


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
    is_ranked: bool = False
    """Whether it came with a `rank`, so that its place is meant."""


class RetrieverReply(NamedTuple):
    """A retriever's parsed answer."""

    found: list[RepliedFile]
    confidence: float | None = None
    abstain: bool = False

    def ranking(self, order: Order) -> Ranking:
        """The reply as a ranking, with one hit for each file.

        Where the printed order stands, scores are kept only if they agree with it.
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
        is_printed = order == "printed" or (order == "output" and not self.is_unsorted())
        if is_printed and any((a.score or 0) < (b.score or 0) for a, b in pairwise(hits)):
            hits = [hit._replace(score=None) for hit in hits]
        is_by_score = order != "matches" and not is_printed and all(f.score is not None for f in self.found)
        ranked = sorted(self.found, key=lambda found: -(found.score or 0)) if is_by_score else self.found
        # A file's several hits keep their own places among those of other files, for ranking functions.
        each = (Place(found.path, *span) for found in ranked for span in found.spans or [WHOLE_FILE])
        places = list(islice(each, _MAX_PLACES)) if order != "matches" and len(hits) < len(ranked) else []
        return Ranking(hits, self.confidence, self.abstain, places)

    def is_unsorted(self) -> bool:
        """Whether the hits have scores, and their printed order is no ranking.

        It is one if the hits are numbered, or follow their scores in either direction, since those may be
        distances. It may follow them loosely, as after a reranking, unless it is the order of the paths.
        """
        scores = [found.score for found in self.found if found.score is not None]
        if len(scores) < len(self.found) or any(found.is_ranked for found in self.found):
            return False
        if sorted(scores) in (scores, scores[::-1]):
            return False
        paths = [found.path for found in self.found]
        if paths in (sorted(paths), sorted(paths, key=lambda path: path.split("/"))):
            return True
        places = {score: place for place, score in enumerate(sorted(scores))}
        return abs(correlation(range(len(scores)), [places.get(score, 0) for score in scores])) < _AGREEMENT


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

    def __init__(self, keys: ResultKeys, locate: Locator, has_prose: bool = False) -> None:
        # With `has_prose`, words in place of results are taken for an error, whatever they say.
        self._keys, self._locate, self._has_prose = keys, locate, has_prose

    def __call__(self, answer: Any) -> RetrieverReply:
        if isinstance(answer, str) and isinstance(answer := as_json(answer), str):
            found = list(self._lines(answer))
            if not any(self._locate(one.path) for one in found):
                self._refuse_error_text(answer, bool(found))
            return RetrieverReply(found)
        if isinstance(answer, list):
            return RetrieverReply(list(self._items(answer)))
        if not isinstance(answer, Mapping):
            raise Refusal(f"the answer is {answer!r:.40}, not a list of files")
        confidence, items = self._get(answer, "confidence"), self._get(answer, "items")
        is_a_word = isinstance(confidence, str) and confidence in ("low", "medium", "high")
        confidence = _number(("low", "medium", "high").index(confidence) / 2 if is_a_word else confidence)
        if not items and answer.get("abstain") is not True and (error := answer.get("error")):
            if _says_nothing_found(str(error)):
                return RetrieverReply([])
            raise Refusal(str(error))
        if answer.get("abstain") is True:
            return RetrieverReply([], confidence, True)
        if items is not None:
            return self(items)._replace(confidence=confidence)
        if self._get(answer, "path") is not None:
            return RetrieverReply(list(self._items([answer])))
        if answer.get("type") == "summary":  # all that `rg --json` prints when nothing matches
            return RetrieverReply([])
        raise Refusal(f"no list of results among the keys {', '.join(answer):.100}; set results.items")

    def _refuse_error_text(self, text: str, has_paths: bool) -> None:
        """Raise the text of an answer that names no file, unless it only says that nothing was found."""
        lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] != "{"]
        prose = [line for line in lines if not line.endswith(":") and re.search(r"\w\s+\w|: \w", line)]
        errors = [line for line in prose if _ERROR.search(line) and not re.search(r":\d+:", line)]
        if any(map(_says_nothing_found, prose)):
            return
        if errors or (prose and self._has_prose and not has_paths):
            raise Refusal(errors[-1] if errors else " ".join(prose))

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
                if fields["score"] is None:
                    fields["score"] = _other_score(item)
                elif "distance" in (self._keys.score or "").lower():
                    fields["score"] = -(_number(fields["score"]) or 0)
                lines = item.get("lines")
                is_range = (
                    isinstance(lines, list) and list(map(type, lines)) == [int, int] and lines[0] <= lines[1]
                )
                found = self._found(fields | {"spans": item.get("spans") or [lines] * is_range})
                yield found._replace(is_ranked="rank" in item)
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


def _says_nothing_found(text: str) -> bool:
    """An error may quote such words, and such a message may quote a query about an error."""
    found = _NOTHING_FOUND.search(text)
    return bool(found and not _ERROR.search(text[: found.start()]))


def _other_score(item: Mapping[str, Any]) -> float | None:
    """A result's score under a less usual name, such that higher is better."""
    key = next((key for key in _OTHER_SCORE_KEYS if type(item.get(key)) in (int, float)), None)
    return None if key is None else item[key] * (-1 if "distance" in key else 1)


def _number(value: Any) -> float | None:
    try:
        return None if value is None else float(value)
    except (TypeError, ValueError, OverflowError):
        raise Refusal(f"{value!r:.40} is not a number") from None
