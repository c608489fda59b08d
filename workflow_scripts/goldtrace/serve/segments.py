"""Make a segment with the pipeline's own index code, and store it in the form that a search reads."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from goldtrace.index.arrays import Counts, Ints, Links
from goldtrace.index.blobs import BlobKey
from goldtrace.index.contents import file_tables
from goldtrace.index.links import RELATIONS, links_of
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import HeldIndex, Index
from goldtrace.io.arrow import to_numpy
from goldtrace.learning.statistics import FIELDS
from goldtrace.serve.arrays import Pack, nested, pack_bytes, pack_strings


def tables_of(files: Sequence[tuple[str, BlobKey]], parsed: pa.Table) -> dict[str, pa.Table]:
    batches = (pa.Table.from_batches([batch]) for batch in parsed.to_batches() if len(batch))
    return {name: table.combine_chunks() for name, table in file_tables(files, batches).items()}


def segment_packs(tables: Mapping[str, pa.Table]) -> Iterator[tuple[str, Pack]]:
    """`terms` is read by every search, and `links` only when the graph must be made again."""
    matrices = Matrices(HeldIndex(tables))
    yield "links", _links(matrices)
    yield "terms", _terms(matrices)


def pack_counts(counts: Counts) -> Pack:
    """Only the columns in use, in their terms' order."""
    sizes = np.diff(counts.matrix.indptr).tolist()
    terms = sorted(term for term, column in counts.columns.items() if sizes[column])
    matrix = counts.matrix[:, np.array([counts.columns[term] for term in terms], np.intp)]
    return nested("columns", pack_strings(terms)) | {
        "indptr": matrix.indptr,
        "indices": _narrowed(matrix.indices),
        "data": _narrowed(matrix.data),
        "lengths": counts.lengths,
        "norms": counts.norms,
    }


def _terms(matrices: Matrices) -> Pack:
    index, pack = matrices.index, Pack()
    for name in FIELDS:
        pack |= nested(name, pack_counts(matrices.count(name)))
    owners, rows = matrices.file_chunks
    lines = [to_numpy(index.column("chunks", name))[rows] for name in ("start_line", "end_line")]
    outlines = [zlib.compress(json.dumps(found).encode(), 1) for found in _outlines(index)]
    return pack | {
        "chunk_starts": np.searchsorted(owners, np.arange(len(index.paths) + 1)),
        "chunk_lines": np.column_stack(lines),
        "definition_starts": matrices.defines.indptr,
        **nested("outlines", pack_bytes([outlines[blob] for blob in index.blob_of.tolist()])),
    }


def _outlines(index: Index) -> Iterator[list[tuple[object, ...]]]:
    for found in index.column("blobs", "definitions"):
        yield list(zip(*(column.to_pylist() for column in found.values.flatten()), strict=True))


def _links(matrices: Matrices) -> Pack:
    index, seen = matrices.index, dict[str, int]()
    imports = index.column("blobs", "imports").to_pylist()
    rows = (
        (file, relation, statement, seen.setdefault(key, len(seen)))
        for file, (path, blob) in enumerate(zip(index.paths, index.blob_of.tolist(), strict=True))
        for relation, statement, key in links_of(path, imports[blob])
    )
    file, relation, statement, key = np.fromiter(rows, np.dtype((np.int32, 4))).reshape(-1, 4).T
    keys = sorted(seen)
    final = np.empty(len(keys), np.int32)
    final[[seen[text] for text in keys]] = np.arange(len(keys))
    pack: Pack = {}
    for number, label in enumerate(RELATIONS):
        own = relation == number
        pack |= nested(label, Links(file[own], statement[own], final[key[own]])._asdict())
    for name, matrix in (("defines", matrices.defines), ("references", matrices.references)):
        pack |= nested(name, {"indptr": matrix.indptr, "indices": matrix.indices})
    words = index.column("words", "word").to_pylist()
    return pack | nested("keys", pack_strings(keys)) | nested("words", pack_strings(words))


def _narrowed(whole_numbers: np.ndarray) -> Ints:
    return whole_numbers.astype(np.min_scalar_type(int(whole_numbers.max(initial=0))))
