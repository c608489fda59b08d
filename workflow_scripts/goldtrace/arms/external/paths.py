"""Read a path as tools write one: absolute, with backslashes, as a URI, with a line number after it."""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import unquote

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


class Located(NamedTuple):
    path: str
    span: tuple[int, int] | None = None
    rest: str = ""
    """What follows the path and its lines, as in grep's output."""


class Locator:
    def __init__(self, has: Callable[[str], bool], roots: Iterable[str | None]) -> None:
        """`has` says whether the snapshot holds a path, and `roots` are names of its top folder."""
        self._has, self._file = has, lru_cache(_CACHED_NAMES)(self._find)
        self._roots = [root.replace("\\", "/").rstrip("/") + "/" for root in roots if root]

    def __call__(self, written: str) -> Located | None:
        """None if `written` does not begin with a file of the snapshot."""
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
