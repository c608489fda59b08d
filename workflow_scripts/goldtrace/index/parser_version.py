"""A hash of the code that parses blobs. It reads files, as following imports takes longer than a search."""

import hashlib
import os
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
PARSER_SOURCES = (
    *("index/blobs.py", "index/functions.py", "index/imports.py", "index/languages.py", "index/words.py"),
    *("index/syntax", "io/arrow.py", "io/schemas.py", "io/text.py"),
)
_LIBRARIES = ("tree_sitter", "pystemmer", "regex", "webencodings")


def digest(*parts: bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(part)
        total.update(b"\0")
    return total.hexdigest()[:24]


@cache
def parser_version() -> str:
    return code_version(*PARSER_SOURCES)


def code_version(*places: str) -> str:
    """A hash of these files and folders of goldtrace, and of the versions of the parsers' libraries."""
    # The names of their .dist-info folders: importlib.metadata is too slow to import.
    parser = find_spec("tree_sitter")
    site = Path(parser.origin).parent.parent if parser and parser.origin else _PACKAGE
    libraries = sorted(name for name in os.listdir(site) if name.lower().startswith(_LIBRARIES))  # noqa: PTH208
    sources = (source for place in places for source in _sources(os.fspath(_PACKAGE / place)))
    return digest(*sources, *map(os.fsencode, libraries))


def _sources(place: str) -> Iterator[bytes]:
    """The Python files at or below a place. Every search reads them, and pathlib would take twice as long."""
    if place.endswith(".py"):
        with open(place, "rb", buffering=0) as file:  # noqa: PTH123
            yield file.read()
        return
    for entry in sorted(os.scandir(place), key=os.fspath):
        if entry.name.endswith(".py") or (entry.is_dir() and entry.name != "__pycache__"):
            yield from _sources(entry.path)
