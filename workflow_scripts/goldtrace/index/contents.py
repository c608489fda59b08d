"""The index's tables of words, chunks, functions and outlines, built from parsed files.

Words and terms are numbered in sorted order. Sums over a file's terms then run in one order whatever other
snapshots the index holds, which keeps scores the same to the last bit.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from goldtrace.index.blobs import BlobKey
from goldtrace.index.languages import split_name
from goldtrace.index.roles import role_of
from goldtrace.index.words import joins_of, terms_of, words
from goldtrace.io import schemas
from goldtrace.io.arrow import empty_table, from_columns, to_arrow, to_numpy


class Vocabulary:
    """Numbers the words of an index.

    `encode` every list of words, then `freeze`, then `renumber` what `encode` returned.
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._final: NDArray[np.int32] = np.empty(0, np.int32)

    def encode(self, lists: pa.ListArray) -> pa.ListArray:
        coded = lists.flatten().dictionary_encode()
        numbers = self._numbers
        own = [numbers.setdefault(word, len(numbers)) for word in coded.dictionary.to_pylist()]
        return with_values(lists, to_arrow(own, pa.int32()).take(coded.indices))

    def freeze(self) -> tuple[pa.Table, pa.Table]:
        """The WORDS and TERMS tables."""
        words = sorted(self._numbers)
        self._final = np.empty(len(words), np.int32)
        self._final[[self._numbers[word] for word in words]] = np.arange(len(words))
        columns = [list(map(terms_of, words)), list(map(joins_of, words))]
        terms = sorted({term for column in columns for found in column for term in found})
        number = {term: place for place, term in enumerate(terms)}
        numbered = ([[number[term] for term in found] for found in column] for column in columns)
        return from_columns([words, *numbered], schemas.WORDS), from_columns([terms], schemas.TERMS)

    def renumber(self, table: pa.Table, *columns: str) -> pa.Table:
        final = to_arrow(self._final, pa.int32())
        for name in columns:
            pieces = [with_values(part, final.take(part.flatten())) for part in table[name].chunks]
            table = table.set_column(
                table.schema.get_field_index(name), name, pa.chunked_array(pieces, table[name].type)
            )
        return table


def with_values(lists: pa.ListArray, values: pa.Array) -> pa.ListArray:
    """Lists as long as those of `lists`, filled with `values`."""
    offsets = to_numpy(lists.offsets)
    return pa.ListArray.from_arrays(to_arrow(offsets - offsets[0], pa.int32()), values)


def file_tables(files: Sequence[tuple[str, BlobKey]], parsed: Iterable[pa.Table]) -> dict[str, pa.Table]:
    """The tables that need no commit. `files` are sorted, and `parsed` has each of their blobs once."""
    blob_number = {key: place for place, key in enumerate(sorted({key for _, key in files}))}
    vocabulary = Vocabulary()
    blobs, chunks, functions = _number_blobs(parsed, blob_number, vocabulary)
    table = _file_table([path for path, _ in files], [blob_number[key] for _, key in files], vocabulary)
    word_table, term_table = vocabulary.freeze()
    return {
        "files": vocabulary.renumber(table, "path_words", "name_words"),
        "blobs": vocabulary.renumber(blobs, "defines", "references"),
        "chunks": vocabulary.renumber(chunks, "words"),
        "functions": vocabulary.renumber(functions, "words", "heading"),
        "words": word_table,
        "terms": term_table,
    }


def _number_blobs(
    segments: Iterable[pa.Table], blob_number: dict[BlobKey, int], vocabulary: Vocabulary
) -> tuple[pa.Table, pa.Table, pa.Table]:
    """The BLOBS, CHUNKS and FUNCTIONS tables, in an order that owes nothing to how the cache was filled."""
    blobs, chunks = [empty_table(schemas.BLOBS)], [empty_table(schemas.CHUNKS)]
    functions = [empty_table(schemas.FUNCTIONS)]
    for segment in segments:
        column = {name: segment[name].combine_chunks() for name in segment.column_names}
        keys = map(BlobKey, column["blob"].to_pylist(), column["language"].to_pylist())
        numbers = np.array([blob_number[key] for key in keys], np.int32)
        names = with_values(column["definitions"], column["definitions"].flatten().field("name"))
        coded = {"defines": vocabulary.encode(names), "references": vocabulary.encode(column["references"])}
        blobs.append(pa.table(column | coded, schema=schemas.BLOBS))
        chunks.append(_unnested(column["chunks"], numbers, vocabulary, schemas.CHUNKS))
        functions.append(_unnested(column["functions"], numbers, vocabulary, schemas.FUNCTIONS))
    by_line = [("blob", "ascending"), ("start_line", "ascending")]
    return (
        pa.concat_tables(blobs).sort_by([("blob", "ascending"), ("language", "ascending")]),
        pa.concat_tables(chunks).sort_by(by_line),
        pa.concat_tables(functions).sort_by(by_line),
    )


def _unnested(
    lists: pa.ListArray, blobs: NDArray[np.int32], vocabulary: Vocabulary, schema: pa.Schema
) -> pa.Table:
    """A row for each record in the blobs' `lists`, with numbers for its words."""
    flat = lists.flatten()
    fields = {field.name: flat.field(field.name) for field in flat.type}
    coded = {name: vocabulary.encode(fields[name]) for name in ("words", "heading") if name in fields}
    owners = to_arrow(np.repeat(blobs, np.diff(to_numpy(lists.offsets))), pa.int32())
    return pa.table(fields | coded | {"blob": owners}, schema=schema)


def _file_table(paths: list[str], blob_of: list[int], vocabulary: Vocabulary) -> pa.Table:
    def encoded(texts: Iterable[str]) -> pa.ListArray:
        return vocabulary.encode(to_arrow([words(text) for text in texts], pa.list_(pa.string())))

    stems = (split_name(path)[1] for path in paths)
    roles = [role_of(path) for path in paths]
    return from_columns([paths, blob_of, roles, encoded(paths), encoded(stems)], schemas.FILES)
