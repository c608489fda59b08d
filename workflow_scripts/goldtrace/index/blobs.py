"""Parse one blob into its definitions, references and imports, and the words of its chunks and functions."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from goldtrace.index.functions import comment_start, functions_of, heading_end
from goldtrace.index.languages import TEXT, Language, is_text, languages, script_language
from goldtrace.index.syntax.cells import matched_lines
from goldtrace.index.syntax.outline import Outliner
from goldtrace.index.syntax.records import Definition
from goldtrace.index.words import words
from goldtrace.io.parquet import Row
from goldtrace.io.text import decode, is_lfs_pointer


class BlobKey(NamedTuple):
    """A blob and its language: the same bytes parse differently under another extension."""

    blob: str
    language: str


class BlobParser:
    """Parses blobs into rows of one PARSED_BLOBS table. Give it a file's versions one after another.

    The words of a chunk, a function or a function's heading are a *bag*, which is named by a hash of its
    text. Most recur in the next version, so a row has only the bags that no earlier row has.
    """

    def __init__(self) -> None:
        self._outliner = Outliner()
        self._bags: dict[str, int] = {}
        self._functions: dict[tuple[str, str, str], tuple[int, int]] = {}
        self._new: list[tuple[int, list[str], list[int]]] = []

    def row(self, key: BlobKey, content: bytes) -> Row:
        language = languages()[key.language]
        if not is_text(content, language):
            return {**key._asdict(), "skipped": "binary"}
        if is_lfs_pointer(content):
            return {**key._asdict(), "skipped": "lfs_pointer"}
        text, self._new = decode(content), []
        language = (language is TEXT and script_language(text)) or language
        found = self._outliner.outline(text.encode(), language.name)
        lines = matched_lines(text, language.name)
        return {
            **key._asdict(),
            "fallback": found.fallback or None,
            "definitions": found.definitions,
            "references": found.references,
            "imports": found.imports,
            "chunks": [(*one, self._bag("\n".join(lines[one[0] - 1 : one[1]]))) for one in found.chunks],
            "functions": [self._function(one, lines, language) for one in functions_of(found.definitions)],
            "bags": self._new,
        }

    def _function(self, one: Definition, lines: Sequence[str], language: Language) -> tuple[object, ...]:
        _, name, _, start, end = one
        top = comment_start(lines, one, language)
        body = "\n".join(lines[top:end])
        if (bags := self._functions.get(key := (name, body, language.name))) is None:
            heading = lines[top : heading_end(lines, one, language)]
            bags = self._functions[key] = self._bag(body), self._bag("\n".join([name, *heading]))
        return name, start, end, *bags

    def _bag(self, text: str) -> int:
        if (name := self._bags.get(text)) is None:
            self._new.append(bag := bag_of(text))
            name = self._bags[text] = bag[0]
        return name


def bag_of(text: str) -> tuple[int, list[str], list[int]]:
    """A text's hash, its distinct words, and their counts."""
    counts, digest = Counter(words(text)), hashlib.blake2b(text.encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True), list(counts), list(counts.values())
