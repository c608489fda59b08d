"""Parse one blob into its definitions, references and imports, and the words of its chunks and functions."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from goldtrace.index.functions import functions_of, heading_lines
from goldtrace.index.languages import TEXT, is_text, languages, script_language
from goldtrace.index.syntax.cells import matched_lines
from goldtrace.index.syntax.outline import outline
from goldtrace.index.words import words
from goldtrace.io.parquet import Row
from goldtrace.io.text import decode, is_lfs_pointer


class BlobKey(NamedTuple):
    """A blob and its language: the same bytes parse differently under another extension."""

    blob: str
    language: str


def parse_blob(key: BlobKey, content: bytes) -> Row:
    """One row of the PARSED_BLOBS table."""
    language = languages()[key.language]
    if not is_text(content, language):
        return {**key._asdict(), "skipped": "binary"}
    if is_lfs_pointer(content):
        return {**key._asdict(), "skipped": "lfs_pointer"}
    text = decode(content)
    language = (language is TEXT and script_language(text)) or language
    found = outline(text.encode(), language.name)
    lines = matched_lines(text, language.name)
    functions = []
    for one in functions_of(found.definitions):
        heading = heading_lines(lines, one, language)
        introduction = words("\n".join([one.qualified, *lines[heading.start : heading.stop]]))
        body = _counted(lines[heading.start : one.end_line])
        functions.append((one.qualified, one.start_line, one.end_line, *body, introduction))
    return {
        **key._asdict(),
        "fallback": found.fallback or None,
        "definitions": found.definitions,
        "references": found.references,
        "imports": found.imports,
        "chunks": [(*one, *_counted(lines[one.start_line - 1 : one.end_line])) for one in found.chunks],
        "functions": functions,
    }


def _counted(lines: Sequence[str]) -> tuple[list[str], list[int]]:
    counts = Counter(words("\n".join(lines)))
    return list(counts), list(counts.values())
