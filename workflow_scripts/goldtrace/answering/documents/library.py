"""An indexed corpus: what the tools of an agent search."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from goldtrace.answering.documents.records import CORPUS_TABLES, Passage
from goldtrace.answering.documents.tables import corpus_of
from goldtrace.arms.fields import Field
from goldtrace.io.parquet import read_table


class Library:
    def __init__(self, tables: Mapping[str, pa.Table]) -> None:
        """Load the tables that `corpus_tables` makes."""
        corpus = corpus_of(tables)
        self.documents = {document.path: document for document in corpus.documents}
        self.passages, self.entities = corpus.passages, corpus.entities
        self.by_id = {passage.id: passage for passage in self.passages}
        self.by_path: dict[str, list[Passage]] = {path: [] for path in self.documents}
        for passage in self.passages:
            self.by_path[passage.path].append(passage)
        self._tables = tables

    @cached_property
    def stems(self) -> Field:
        """The passages' stem counts, for `goldtrace.matching.weighting`."""
        # Imported late: grading and the report need the passages, and not SciPy.
        from goldtrace.index.matrices import Matrices
        from goldtrace.index.reader import InMemoryIndex

        return Field(
            Matrices(InMemoryIndex(self._tables)).field("chunks_stems"), np.arange(len(self.passages))
        )

    @classmethod
    def stored(cls, folder: Path) -> Self:
        return cls({name: read_table(folder / f"{name}.parquet") for name in CORPUS_TABLES})
