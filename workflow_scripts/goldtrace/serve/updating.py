"""Put new and changed files into a new segment, with those of the segments that are not worth keeping."""

import uuid
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from goldtrace.index.blobs import BlobKey
from goldtrace.index.languages import language_of
from goldtrace.io.arrow import take
from goldtrace.serve.cache import IndexCache
from goldtrace.serve.manifest import NOWHERE, IndexManifest
from goldtrace.serve.parsing import from_bytes, parse_files, to_bytes
from goldtrace.serve.scanning import NO_BLOB, UNSETTLED, Scan
from goldtrace.serve.segments import segment_packs, tables_of

_GROWTH = 2  # a segment is this many times the size of the next, so there are few, and merges are rare


def updated(ledger: IndexManifest, now: Scan, root: Path, shelf: IndexCache) -> IndexManifest:
    """Fills in `ledger`'s arrays. The files of merged segments are not parsed again."""
    kept = _segments_to_keep(ledger)
    ledger.segment[ledger.segment >= kept] = NOWHERE
    places = np.flatnonzero(ledger.unindexed).tolist()
    tables = [from_bytes(shelf.read(f"{name}.parsed")["rows"]) for name, _ in ledger.segments[kept:]]
    stored = {key for table in tables for key in _keys(table)}
    fresh = [at for at in places if _key(ledger, at) not in stored]
    tables.append(parse_files(root, [now.names[at] for at in fresh], int(now.stamps[fresh, 1].sum())))
    for at, key in zip(fresh, _keys(tables[-1]), strict=True):
        if key != _key(ledger, at):  # it changed between being hashed and being parsed
            ledger.blobs[at], ledger.stamps[at, 0] = key.blob.encode(), UNSETTLED
    places = [at for at in places if ledger.blobs[at] != NO_BLOB]
    if not places:
        return ledger._replace(segments=ledger.segments[:kept])

    files = [(ledger.paths[at], _key(ledger, at)) for at in places]
    parsed, name = _each_once(tables, {key for _, key in files}), uuid.uuid4().hex
    del tables
    shelf.write(f"{name}.parsed", {"rows": np.frombuffer(to_bytes(parsed), np.uint8)})
    index = tables_of(files, parsed)
    del parsed
    release_memory()
    for part, pack in segment_packs(index):
        shelf.write(f"{name}.{part}", pack)
        del pack
    ledger.segment[places], ledger.row[places] = kept, np.arange(len(places))
    return ledger._replace(segments=[*ledger.segments[:kept], (name, len(places))])


def release_memory() -> None:
    """Arrow and glibc both keep what a large build has freed, which a server would then hold for good."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def _segments_to_keep(ledger: IndexManifest) -> int:
    live = np.bincount(ledger.segment[ledger.segment != NOWHERE], minlength=len(ledger.segments)).tolist()
    mostly_dead = (at for at, (_, rows) in enumerate(ledger.segments) if 2 * live[at] < rows)
    kept = next(mostly_dead, len(live))
    while kept and live[kept - 1] <= _GROWTH * (ledger.unindexed.sum() + sum(live[kept:])):
        kept -= 1
    return kept


def _key(ledger: IndexManifest, at: int) -> BlobKey:
    return BlobKey(ledger.blobs[at].decode(), language_of(ledger.paths[at]))


def _keys(parsed: pa.Table) -> list[BlobKey]:
    return list(map(BlobKey, parsed["blob"].to_pylist(), parsed["language"].to_pylist()))


def _each_once(tables: Sequence[pa.Table], wanted: set[BlobKey]) -> pa.Table:
    batches = []
    for batch in (batch for table in tables for batch in table.to_batches()):
        rows = {key: row for row, key in enumerate(_keys(batch)) if key in wanted}
        wanted = wanted - rows.keys()
        if rows:
            batches.append(batch if len(rows) == len(batch) else take(batch, list(rows.values())))
    return pa.Table.from_batches(batches)
