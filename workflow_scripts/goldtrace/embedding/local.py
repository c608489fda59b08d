"""A pinned model that runs on this machine's processor, with its conversion and vectors in the cache."""

import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from goldtrace.embedding.encoder import Encoder, Recipe
from goldtrace.embedding.fetching import fetch_model
from goldtrace.embedding.loading import dtype_used, open_encoder, runtime_id
from goldtrace.embedding.store import VectorStore
from goldtrace.io.cache import cache_root, store
from goldtrace.io.ids import stable_id

_MAX_TOKENS = 256
_BATCH = 256


@dataclass(frozen=True)
class LocalModel:
    name: str
    revision: str
    pairs: bool = False
    """Whether it is a cross-encoder."""

    def fetch(self) -> Recipe:
        """Download it, unless that has been done."""
        folder = str(fetch_model(self.name, self.revision).folder)
        return Recipe(folder, self.pairs, dtype="auto", batch_size=_BATCH, max_length=_MAX_TOKENS)

    @cached_property
    def encoder(self) -> Encoder:
        return open_encoder(self.fetch(), self._converted, os.cpu_count() or 1)

    def vectors(self, passages: pa.Table) -> pa.Table:
        key = stable_id(self._converted.name, dtype_used(self.fetch(), self._converted), str(_MAX_TOKENS))
        with store("vectors", f"documents-{key}") as folder:
            return VectorStore(folder, f"embed with {self.name}").ensure(passages, lambda: self.encoder)

    @cached_property
    def _converted(self) -> Path:
        """The folder of its int8 form, which is empty if that is not faithful."""
        folder = cache_root() / "models" / stable_id(self.revision, runtime_id("int8"))
        if not folder.exists():
            recipe = self.fetch()
            from goldtrace.embedding.conversion import Unfaithful, convert

            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (draft := Path(scratch, "model")).mkdir()
                with suppress(Unfaithful):
                    convert(recipe, draft)
                if not folder.exists():  # another process may have been quicker
                    draft.rename(folder)
        return folder
