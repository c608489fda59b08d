"""Parse a folder's files, many of them in worker processes that run this module."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa

from goldtrace.errors import InputError
from goldtrace.index.blobs import BlobKey, BlobParser
from goldtrace.index.languages import language_of
from goldtrace.io import schemas
from goldtrace.io.git.trees import decode_path
from goldtrace.io.parquet import Row, from_rows
from goldtrace.serve.scanning import blob_of, read_file

_BATCH = 256  # files whose rows are held as Python objects at once
_MAX_WORKERS = 8
_WORKER_BYTES = 2_000_000  # of source: less is not worth starting a process for


def parse_files(root: Path, names: Sequence[bytes], size: int) -> pa.Table:
    """A row of PARSED_BLOBS for each name, under the hash of what was read. `size` is their bytes."""
    batches = [names[start : start + _BATCH] for start in range(0, len(names), _BATCH)]
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, size // _WORKER_BYTES, len(batches))
    if workers < 2:
        return pa.Table.from_batches(_parsed(root, batches), schemas.PARSED_BLOBS)
    # Not multiprocessing: forking a server's threads can deadlock, and spawning reruns the caller's script.
    with ThreadPoolExecutor(workers) as pool:
        shares = pool.map(lambda first: _in_worker(root, batches[first::workers]), range(workers))
        parts = [share.to_batches() for share in shares]
    return pa.Table.from_batches(parts[at % workers][at // workers] for at in range(len(batches)))


def to_bytes(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    _stream(sink, table.schema, table.to_batches())
    return sink.getvalue()


def from_bytes(content: object) -> pa.Table:
    options = pa.ipc.IpcReadOptions(use_threads=False)  # each thread would keep a heap of its own
    return pa.ipc.open_stream(pa.py_buffer(content), options=options).read_all()


def _stream(sink: object, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, schema, options=options) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _parsed(root: Path, batches: Sequence[Sequence[bytes]]) -> Iterator[pa.RecordBatch]:
    def row(parser: BlobParser, name: bytes) -> Row:
        content = read_file(root, name).content
        return parser.row(BlobKey(blob_of(content).decode(), language_of(decode_path(name))), content or b"")

    for batch in batches:
        yield from from_rows(map(partial(row, BlobParser()), batch), schemas.PARSED_BLOBS).to_batches()


def _in_worker(root: Path, batches: Sequence[Sequence[bytes]]) -> pa.Table:
    job = json.dumps([str(root), [list(map(os.fsdecode, batch)) for batch in batches]])
    # -P keeps the current folder, which may be the searched one, out of the import path.
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=job.encode(),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    if done.returncode:
        cause = (
            done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {done.returncode}"
        )
        raise InputError(
            f"{root}: a parsing process failed ({cause}); check that memory is free and try again"
        )
    return from_bytes(done.stdout)


if __name__ == "__main__":
    folder, listed = json.load(sys.stdin)
    parsed = _parsed(Path(folder), [list(map(os.fsencode, batch)) for batch in listed])
    _stream(sys.stdout.buffer, schemas.PARSED_BLOBS, parsed)
