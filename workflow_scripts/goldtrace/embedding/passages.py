"""Passages: the texts that a model reads for chunks. A passage's `key` is the hash of its text."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from goldtrace.index.languages import language_of
from goldtrace.index.matrices import Matrices
from goldtrace.index.syntax.cells import matched_lines
from goldtrace.io.arrow import from_columns
from goldtrace.io.ids import stable_id

PASSAGES = pa.schema([("key", pa.string()), ("text", pa.large_string())])
"""Each distinct passage of a repository's snapshots."""
CHUNK_KEYS = pa.schema([("key", pa.string())])
"""A row for each document of the index's `chunks` field."""


class Passages(NamedTuple):
    passages: pa.Table
    chunk_keys: pa.Table


def passage(path: str, lines: Sequence[str], start: int, end: int, with_path: bool) -> str:
    """A chunk's passage. It has no line number, so a chunk that only moves in its file stays the same."""
    return "\n".join([*([path] if with_path else []), *lines[start - 1 : end]])


def list_passages(matrices: Matrices, with_path: bool) -> Passages:
    index = matrices.index
    starts, ends = (index.column("chunks", name).to_pylist() for name in ("start_line", "end_line"))
    texts: dict[str, str] = {}
    keys, lines, last = [], [], None
    for file, chunk in zip(*(column.tolist() for column in matrices.file_chunks), strict=True):
        if file != last:
            lines, last = matched_lines(index.text(file), language_of(index.paths[file])), file
        text = passage(index.paths[file], lines, starts[chunk], ends[chunk], with_path)
        keys.append(stable_id(text))
        texts.setdefault(keys[-1], text)
    return Passages(
        from_columns([list(texts), list(texts.values())], PASSAGES), from_columns([keys], CHUNK_KEYS)
    )
