"""The cache of vectors.

It is a store in the user's cache, which Snakemake does not know about. Each batch becomes a segment as
soon as it is done, so a killed or widened run, or one in another folder, pays only for what no segment has.
"""

import fcntl
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from goldtrace.embedding.encoder import Encoder, Rows, unit_length
from goldtrace.io import schemas
from goldtrace.io.arrow import empty_table, from_columns, take, to_arrow, to_numpy
from goldtrace.io.cache import mark_used
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import DamagedTable, read_table, write_table
from goldtrace.io.ticker import Ticker

VECTORS = schemas.table(key=pa.string(), vector=pa.large_list(pa.float32()), truncated=pa.bool_())
"""A vector of unit length for each passage's key."""


class VectorStore:
    """The cached vectors of one model.

    `folder` must be named after all that a vector depends on but its text: what is in it is trusted.
    """

    def __init__(self, folder: Path, job: str = "embed") -> None:
        """`job` names the work in the progress display."""
        self.folder, self._job = folder, job
        self.embedded = 0
        """How many passages this store has had to embed."""

    def ensure(self, passages: pa.Table, open_encoder: Callable[[], Encoder]) -> pa.Table:
        """The vectors of `passages`, in key order. The model is loaded only if some are missing."""
        missing = dict(zip(passages["key"].to_pylist(), passages["text"].to_pylist(), strict=True))
        found = [empty_table(VECTORS), *self._stored(missing)]
        if missing:
            with self._in_turn(passages):
                found += self._stored(missing)
                if missing:
                    found.append(self._embed(missing, open_encoder()))
        return pa.concat_tables(found).sort_by("key")

    def _stored(self, missing: dict[str, str]) -> list[pa.Table]:
        return [_take(path, missing) for path in sorted(self.folder.glob("*.parquet")) if missing]

    @contextmanager
    def _in_turn(self, passages: pa.Table) -> Iterator[None]:
        """Wait for any job that is embedding these same passages, such as another arm's."""
        path = self.folder / f"{stable_id(*sorted(passages['key'].to_pylist()))}.lock"
        self.folder.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as lock:
            with Ticker(self._job, len(passages), "passages") as ticker:
                ticker.detail = lambda: "waiting for another job that embeds them"
                fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                yield
            finally:
                path.unlink(missing_ok=True)

    def _embed(self, texts: dict[str, str], encoder: Encoder) -> pa.Table:
        keys, written = list(texts), {}
        with Ticker(self._job, len(keys), "passages") as ticker:
            for batch in encoder.batches(list(texts.values()), "document"):
                own = [keys[at] for at in batch.places]
                columns = [own, list(unit_length(batch.values)), batch.truncated]
                table = from_columns(columns, VECTORS)
                written[self._write(table)] = table  # another run with the same batch may merge that file
                self.embedded += len(own)
                ticker.count(len(own))
        # Thousands of small files would slow every later run, above all on a cluster's file system.
        merged = pa.concat_tables(written.values())
        for path in written.keys() - {self._write(merged)}:
            path.unlink(missing_ok=True)
        return merged

    def _write(self, table: pa.Table) -> Path:
        path = self.folder / f"{stable_id(*table['key'].to_pylist())}.parquet"
        write_table(path, table, VECTORS)
        return path


def shard_of(passages: pa.Table, shard: int, shards: int) -> pa.Table:
    """The passages of one shard. Shards are counted from 1."""
    keys: Iterable[str] = passages["key"].to_pylist()
    return passages.filter(to_arrow([int(key, 16) % shards == shard - 1 for key in keys], pa.bool_()))


def as_matrix(vectors: pa.Table) -> Rows:
    values = to_numpy(vectors["vector"].combine_chunks().flatten())
    return values.reshape(vectors.num_rows, len(values) // max(vectors.num_rows, 1))


def _take(path: Path, missing: dict[str, str]) -> pa.Table:
    """The segment's rows for keys of `missing`, which are then struck from it."""
    try:
        keys = read_table(path, ["key"])["key"].to_pylist()
        rows = [row for row, key in enumerate(keys) if key in missing]
        table = take(read_table(path), rows).cast(VECTORS) if rows else empty_table(VECTORS)
    except (OSError, DamagedTable):  # the former if another shard has just merged it
        return empty_table(VECTORS)
    if rows:
        mark_used(path)
    for row in rows:
        del missing[keys[row]]
    return table
