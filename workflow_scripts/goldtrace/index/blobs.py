"""Parse one blob into its definitions, references, imports and chunks of words."""

from collections import Counter
from typing import NamedTuple

from goldtrace.index.syntax.cells import matched_lines
from goldtrace.index.syntax.outline import outline
from goldtrace.index.words import words
from goldtrace.io.parquet import Row
from goldtrace.io.text import decode, is_binary, is_lfs_pointer


class BlobKey(NamedTuple):
    """A blob and its language: the same bytes parse differently under another extension."""

    blob: str
    language: str


def parse_blob(key: BlobKey, content: bytes) -> Row:
    """One row of the PARSED_BLOBS table."""
    if is_binary(content):
        return {**key._asdict(), "skipped": "binary"}
    if is_lfs_pointer(content):
        return {**key._asdict(), "skipped": "lfs_pointer"}
    text = decode(content)
    found = outline(text.encode(), key.language)
    lines = matched_lines(text, key.language)
    chunks = []
    for chunk in found.chunks:
        counts = Counter(words("\n".join(lines[chunk.start_line - 1 : chunk.end_line])))
        chunks.append((*chunk, list(counts), list(counts.values())))
    return {
        **key._asdict(),
        "fallback": found.fallback or None,
        "definitions": found.definitions,
        "references": found.references,
        "imports": found.imports,
        "chunks": chunks,
    }
