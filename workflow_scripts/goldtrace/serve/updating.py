"""Update a search index: put new and changed files into a new segment, and merge the small ones into it.

A segment is made with the pipeline's own index code, and stored in the form that a search reads.
"""

import json
import uuid
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from goldtrace.index.arrays import Counts, Ints, Links
from goldtrace.index.blobs import BlobKey
from goldtrace.index.contents import file_tables, selected
from goldtrace.index.evidence import imports_of_tests
from goldtrace.index.languages import language_of
from goldtrace.index.links import RELATIONS, links_of
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index, InMemoryIndex
from goldtrace.io.arrow import take, to_numpy
from goldtrace.io.cache import store
from goldtrace.io.parquet import DamagedTable
from goldtrace.learning.statistics import FIELDS
from goldtrace.serve.arrays import Arrays, bytes_arrays, nested, string_arrays
from goldtrace.serve.cache import IndexCache
from goldtrace.serve.manifest import NOWHERE, IndexManifest
from goldtrace.serve.parsing import from_bytes, parse_files, to_bytes
from goldtrace.serve.scanning import NO_BLOB, UNSETTLED, Scan

_WORTH_SHARING = 100  # files
_GROWTH = 2  # a segment is this many times the size of the next, so there are few, and merges are rare


def updated(manifest: IndexManifest, now: Scan, root: Path, cache: IndexCache) -> IndexManifest:
    """Index the unindexed files, filling in `manifest`'s arrays. Merged segments are not parsed again."""
    kept = _segments_to_keep(manifest)
    manifest.segment[manifest.segment >= kept] = NOWHERE
    places = np.flatnonzero(manifest.unindexed).tolist()
    tables = [from_bytes(cache.read(f"{name}.parsed")["rows"]) for name, _ in manifest.segments[kept:]]
    stored = {key for table in tables for key in _keys(table)}
    fresh = [at for at in places if _key(manifest, at) not in stored]
    tables += _parsed(manifest, fresh, now, root)
    places = [at for at in places if manifest.blobs[at] != NO_BLOB]
    if not places:
        return manifest._replace(segments=manifest.segments[:kept])

    files = [(manifest.paths[at], _key(manifest, at)) for at in places]
    parsed, name = _each_once(tables, {key for _, key in files}), uuid.uuid4().hex
    del tables
    cache.write(f"{name}.parsed", {"rows": np.frombuffer(to_bytes(parsed), np.uint8)})
    index = tables_of(files, parsed)
    del parsed
    release_memory()
    for part, arrays in segment_arrays(index):
        cache.write(f"{name}.{part}", arrays)
        del arrays
    manifest.segment[places], manifest.row[places] = kept, np.arange(len(places))
    return manifest._replace(segments=[*manifest.segments[:kept], (name, len(places))])


def _parsed(manifest: IndexManifest, places: list[int], now: Scan, root: Path) -> list[pa.Table]:
    """Tables with these files. Many at once go through the cache of blobs that runs and other clones use."""

    def parse(fresh: list[int]) -> pa.Table:
        table = parse_files(root, [now.names[at] for at in fresh], int(now.stamps[fresh, 1].sum()))
        for at, key in zip(fresh, _keys(table), strict=True):
            if key != _key(manifest, at):  # it changed between being hashed and being parsed
                manifest.blobs[at], manifest.stamps[at, 0] = key.blob.encode(), UNSETTLED
        return table

    if len(places) < _WORTH_SHARING:
        return [parse(places)]
    from goldtrace.index.blob_cache import ParsedBlobs, store_name  # late, as an edit does without it

    with store("blobs", store_name(root.name)) as folder:
        shared, tables = ParsedBlobs(folder), list[pa.Table]()
        with suppress(DamagedTable):
            tables += shared.read(_key(manifest, at) for at in places)
        stored = {key for table in tables for key in _keys(table)}
        tables.append(parse([at for at in places if _key(manifest, at) not in stored]))
        for batch in filter(len, tables[-1].to_batches()):
            shared.add(pa.Table.from_batches([batch]))
    return tables


def release_memory() -> None:
    """Give freed memory back to the system. Arrow and glibc would keep it as long as a server runs."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def _segments_to_keep(manifest: IndexManifest) -> int:
    live = np.bincount(
        manifest.segment[manifest.segment != NOWHERE], minlength=len(manifest.segments)
    ).tolist()
    mostly_outdated = (at for at, (_, rows) in enumerate(manifest.segments) if 2 * live[at] < rows)
    kept = next(mostly_outdated, len(live))
    while kept and live[kept - 1] <= _GROWTH * (manifest.unindexed.sum() + sum(live[kept:])):
        kept -= 1
    return kept


def _key(manifest: IndexManifest, at: int) -> BlobKey:
    return BlobKey(manifest.blobs[at].decode(), language_of(manifest.paths[at]))


def _keys(parsed: pa.Table) -> list[BlobKey]:
    return list(map(BlobKey, parsed["blob"].to_pylist(), parsed["language"].to_pylist()))


def _each_once(tables: Sequence[pa.Table], wanted: set[BlobKey]) -> pa.Table:
    batches = []
    for batch in (batch for table in tables for batch in table.to_batches()):
        rows = {key: row for row, key in enumerate(_keys(batch)) if key in wanted}
        wanted = wanted - rows.keys()
        if rows:
            batches += selected(pa.Table.from_batches([batch]), list(rows.values())).to_batches()
    return pa.Table.from_batches(batches)


def tables_of(files: Sequence[tuple[str, BlobKey]], parsed: pa.Table) -> dict[str, pa.Table]:
    batches = (pa.Table.from_batches([batch]) for batch in parsed.to_batches() if len(batch))
    return {name: table.combine_chunks() for name, table in file_tables(files, batches).items()}


def segment_arrays(tables: Mapping[str, pa.Table]) -> Iterator[tuple[str, Arrays]]:
    """A segment's two files: `terms` for every search, and `links` for when the graph is made again."""
    matrices = Matrices(InMemoryIndex(tables))
    yield "links", _links(matrices)
    yield "terms", _terms(matrices)


def count_arrays(counts: Counts) -> Arrays:
    """Term counts as arrays to store: only the columns in use, in their terms' order."""
    sizes = np.diff(counts.matrix.indptr).tolist()
    terms = sorted(term for term, column in counts.columns.items() if sizes[column])
    matrix = counts.matrix[:, np.array([counts.columns[term] for term in terms], np.intp)]
    return nested("columns", string_arrays(terms)) | {
        "indptr": matrix.indptr,
        "indices": _narrowed(matrix.indices),
        "data": _narrowed(matrix.data),
        "lengths": counts.lengths,
        "norms": counts.norms,
    }


def _terms(matrices: Matrices) -> Arrays:
    index, arrays = matrices.index, Arrays()
    for name in FIELDS:
        arrays |= nested(name, count_arrays(matrices.count(name)))
    for unit, (owners, rows) in (("chunk", matrices.file_chunks), ("function", matrices.file_functions)):
        lines = [to_numpy(index.column(f"{unit}s", name))[rows] for name in ("start_line", "end_line")]
        arrays[f"{unit}_starts"] = np.searchsorted(owners, np.arange(len(index.paths) + 1))
        arrays[f"{unit}_lines"] = np.column_stack(lines)
    names = take(index.column("functions", "name"), matrices.file_functions[1]).to_pylist()
    outlines = [zlib.compress(json.dumps(found).encode(), 1) for found in _outlines(index)]
    return arrays | {
        **nested("function_names", string_arrays(names)),
        "definition_starts": matrices.defines.indptr,
        **nested("outlines", bytes_arrays([outlines[blob] for blob in index.blob_of.tolist()])),
    }


def _outlines(index: Index) -> Iterator[list[tuple[object, ...]]]:
    for found in index.column("blobs", "definitions"):
        yield list(zip(*(column.to_pylist() for column in found.values.flatten()), strict=True))


def _links(matrices: Matrices) -> Arrays:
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
    arrays: Arrays = {}
    for number, label in enumerate(RELATIONS):
        own = relation == number
        arrays |= nested(label, Links(file[own], statement[own], final[key[own]])._asdict())
    for name, matrix in (("defines", matrices.defines), ("references", matrices.references)):
        arrays |= nested(name, {"indptr": matrix.indptr, "indices": matrix.indices})
    of_tests = (
        imports_of_tests(path, imports[blob])
        for path, blob in zip(index.paths, index.blob_of.tolist(), strict=True)
    )
    arrays["imports_of_tests"] = [(row, own) for row, own in enumerate(of_tests) if own]
    words = index.column("words", "word").to_pylist()
    return arrays | nested("keys", string_arrays(keys)) | nested("words", string_arrays(words))


def _narrowed(whole_numbers: np.ndarray) -> Ints:
    return whole_numbers.astype(np.min_scalar_type(int(whole_numbers.max(initial=0))))
