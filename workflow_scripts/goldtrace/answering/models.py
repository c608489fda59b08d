"""The two pretrained models that the ranked search may add: a bi-encoder and a cross-encoder."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from goldtrace.answering.documents.library import Library
from goldtrace.answering.hits import PassageHit, hits_of
from goldtrace.embedding.encoder import Rows, unit_length
from goldtrace.embedding.local import LocalModel
from goldtrace.embedding.passages import PASSAGES
from goldtrace.embedding.store import as_matrix
from goldtrace.index.arrays import Floats
from goldtrace.io.arrow import from_columns
from goldtrace.io.ids import stable_id

# The weights in fitted/ hold for these revisions alone.
BI_ENCODER = LocalModel("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
CROSS_ENCODER = LocalModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", pairs=True
)


class PassageModels:
    def __init__(self) -> None:
        self._vectors: dict[Library, Rows] = {}
        self._scores: dict[tuple[str, str], float] = {}

    def vectors(self, library: Library) -> Rows:
        """A row for each passage. Only those that the cache lacks are embedded."""
        if library not in self._vectors:
            keys = [stable_id(text) for text in map(_text, hits_of(library).values())]
            texts = dict(zip(keys, map(_text, hits_of(library).values()), strict=True))
            table = BI_ENCODER.vectors(from_columns([list(texts), list(texts.values())], PASSAGES))
            rows = {key: row for row, key in enumerate(table["key"].to_pylist())}
            self._vectors[library] = as_matrix(table)[[rows[key] for key in keys]]
        return self._vectors[library]

    def cosines(self, library: Library, question: str) -> Floats:
        if not library.passages:
            return np.zeros(0)
        query = unit_length(BI_ENCODER.encoder.encode([question], "query")[0])[0]
        return np.asarray(np.einsum("pd,d->p", self.vectors(library), query), float)

    def read(self, question: str, hits: Sequence[PassageHit]) -> list[float]:
        """The cross-encoder's score for each passage."""
        pairs = [(question, _text(hit)) for hit in hits]
        if new := [pair for pair in pairs if pair not in self._scores]:
            scores = CROSS_ENCODER.encoder.encode(new, "pair")[0][:, 0].tolist()
            self._scores.update(zip(new, scores, strict=True))
        return [self._scores[pair] for pair in pairs]


@cache
def passage_models() -> PassageModels:
    return PassageModels()


def _text(hit: PassageHit) -> str:
    return f"{hit.place}\n{hit.text}"
