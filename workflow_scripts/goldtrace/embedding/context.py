"""The context of a ranker that runs a model: its encoder, and the vectors of chunks."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from goldtrace.arms.protocol import Context
from goldtrace.arms.snapshot import Snapshot
from goldtrace.embedding.encoder import Encoder, Input, Role, Rows
from goldtrace.embedding.store import as_matrix
from goldtrace.index.matrices import Matrices

_PLURALS = {"query": "queries", "document": "passages", "pair": "pairs"}


class ChunkVectors:
    """The vectors of all snapshots, handed out one snapshot at a time."""

    def __init__(self, matrices: Matrices, chunk_keys: pa.Table, vectors: pa.Table) -> None:
        places = {key: place for place, key in enumerate(vectors["key"].to_pylist())}
        self._matrices, self._matrix = matrices, as_matrix(vectors)
        self._places = np.array([places[key] for key in chunk_keys["key"].to_pylist()], np.int64)
        self._last: tuple[str, Rows] | None = None
        self.truncated: int = sum(vectors["truncated"].to_pylist())

    def of(self, snapshot: Snapshot) -> Rows:
        if self._last is None or self._last[0] != snapshot.commit:
            present = np.isin(self._matrices.file_chunks[0], self._matrices.index.files(snapshot.commit))
            self._last = snapshot.commit, self._matrix[self._places[present]]
        return self._last[1]


class ModelContext:
    def __init__(self, harness: Context, encoder: Encoder, chunks: ChunkVectors | None = None) -> None:
        self.harness, self._encoder, self._chunks = harness, encoder, chunks
        if chunks:
            self._note_truncated("chunks", chunks.truncated)

    def encode(self, inputs: Sequence[Input], role: Role) -> Rows:
        """A row for each of one or more inputs: its vector, or for a pair its score."""
        values, truncated = self._encoder.encode(inputs, role)
        self._note_truncated(_PLURALS[role], truncated)
        return values

    def vectors(self, snapshot: Snapshot) -> Rows:
        """A row of unit length for each entry of `snapshot.chunk_files`."""
        if self._chunks is None:
            raise LookupError("no chunk was embedded; derive the ranker's Settings from VectorSettings")
        return self._chunks.of(snapshot)

    def _note_truncated(self, what: str, count: int) -> None:
        self.harness.note(f"{what}_truncated", f"over {self._encoder.limit} tokens", count)
