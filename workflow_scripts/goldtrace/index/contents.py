"""The index's tables of words, chunks, functions and outlines, built from parsed files.

Words and terms are numbered in sorted order. Sums over a file's terms then run in one order whatever other
snapshots the index holds, which keeps scores the same to the last bit.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from goldtrace.index.blobs import BlobKey
from goldtrace.index.languages import split_name
from goldtrace.index.roles import role_of
from goldtrace.index.words import joins_of, terms_of, words
from goldtrace.io import schemas
from goldtrace.io.arrow import empty_table, from_columns, take, to_arrow, to_numpy

_BAG_COLUMNS = (("chunks", "bag"), ("functions", "bag"), ("functions", "heading"))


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


def selected(parsed: pa.Table, rows: Sequence[int]) -> pa.Table:
    """Some rows of a PARSED_BLOBS table, the first with all the bags that they need."""
    if len(rows) == len(parsed):
        return parsed
    bags, parsed = parsed["bags"].combine_chunks().flatten(), take(parsed.drop_columns("bags"), rows)
    needed = [parsed[table].combine_chunks().flatten().field(name) for table, name in _BAG_COLUMNS]
    bags = take(
        bags,
        np.flatnonzero(np.isin(to_numpy(bags.field("hash")), np.concatenate(list(map(to_numpy, needed))))),
    )
    offsets = to_arrow([0, *[len(bags)] * len(rows)], pa.int32())
    column = pa.ListArray.from_arrays(offsets, bags, schemas.PARSED_BLOBS.field("bags").type)
    return parsed.append_column("bags", column)


def file_tables(files: Sequence[tuple[str, BlobKey]], parsed: Iterable[pa.Table]) -> dict[str, pa.Table]:
    """The tables that need no commit. `files` are sorted, and `parsed` has each of their blobs once."""
    blob_number = {key: place for place, key in enumerate(sorted({key for _, key in files}))}
    vocabulary = Vocabulary()
    tables = _number_blobs(parsed, blob_number, vocabulary)
    table = _file_table([path for path, _ in files], [blob_number[key] for _, key in files], vocabulary)
    word_table, term_table = vocabulary.freeze()
    return tables | {
        "files": vocabulary.renumber(table, "path_words", "name_words"),
        "blobs": vocabulary.renumber(tables["blobs"], "defines", "references"),
        "bags": vocabulary.renumber(tables["bags"], "words"),
        "words": word_table,
        "terms": term_table,
    }


def _number_blobs(
    segments: Iterable[pa.Table], blob_number: dict[BlobKey, int], vocabulary: Vocabulary
) -> dict[str, pa.Table]:
    """BLOBS, CHUNKS, FUNCTIONS and BAGS, in an order that owes nothing to how the cache was filled."""
    blobs, bags, hashes = [], [], []
    records: dict[str, list[pa.Table]] = {"chunks": [], "functions": []}
    for segment in chain([empty_table(schemas.PARSED_BLOBS)], segments):
        column = {name: segment[name].combine_chunks() for name in segment.column_names}
        keys = map(BlobKey, column["blob"].to_pylist(), column["language"].to_pylist())
        numbers = np.array([blob_number[key] for key in keys], np.int32)
        names = with_values(column["definitions"], column["definitions"].flatten().field("name"))
        coded = {"defines": vocabulary.encode(names), "references": vocabulary.encode(column["references"])}
        blobs.append(pa.table(column | coded, schema=schemas.BLOBS))
        for name, found in records.items():
            owners = to_arrow(np.repeat(numbers, np.diff(to_numpy(column[name].offsets))), pa.int32())
            found.append(pa.Table.from_struct_array(column[name].flatten()).append_column("blob", owners))
        own, texts, counts = column["bags"].flatten().flatten()
        bags.append(pa.table([vocabulary.encode(texts), counts], schema=schemas.BAGS))
        hashes.append(to_numpy(own))
    by_line = [("blob", "ascending"), ("start_line", "ascending")]
    tables = {name: pa.concat_tables(found).sort_by(by_line) for name, found in records.items()}
    # Bags are numbered in the order of their first use, which keeps a file's together.
    distinct, stored = np.unique(np.concatenate(hashes), return_index=True)
    uses = [np.searchsorted(distinct, to_numpy(tables[t][name].combine_chunks())) for t, name in _BAG_COLUMNS]
    used, first_use = np.unique(np.concatenate(uses), return_index=True)
    order, number = used[np.argsort(first_use)], np.zeros(len(distinct), np.int32)
    number[order] = np.arange(len(order))
    for (table, name), own in zip(_BAG_COLUMNS, uses, strict=True):
        tables[table] = (
            tables[table].drop_columns(name).append_column(name, to_arrow(number[own], pa.int32()))
        )
    return {
        "blobs": pa.concat_tables(blobs).sort_by([("blob", "ascending"), ("language", "ascending")]),
        "chunks": tables["chunks"].select(schemas.CHUNKS.names),
        "functions": tables["functions"].select(schemas.FUNCTIONS.names),
        "bags": take(pa.concat_tables(bags), stored[order]),
    }


def _file_table(paths: list[str], blob_of: list[int], vocabulary: Vocabulary) -> pa.Table:
    def encoded(texts: Iterable[str]) -> pa.ListArray:
        return vocabulary.encode(to_arrow([words(text) for text in texts], pa.list_(pa.string())))

    stems = (split_name(path)[1] for path in paths)
    roles = [role_of(path) for path in paths]
    return from_columns([paths, blob_of, roles, encoded(paths), encoded(stems)], schemas.FILES)
