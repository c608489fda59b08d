"""An indexed corpus: what the tools of an agent search."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from goldtrace.answering.documents.records import CORPUS_TABLES, Corpus, Passage
from goldtrace.answering.documents.tables import corpus_of, corpus_tables
from goldtrace.answering.documents.wording import terms_in
from goldtrace.arms.fields import Field
from goldtrace.index.arrays import Counts
from goldtrace.io.parquet import read_table

_WITH_A_DIGIT = re.compile(r"(?<!\S)[^\s\d]*\d\S*")


class Library:
    def __init__(self, corpus: Corpus, tables: Mapping[str, pa.Table] | None = None) -> None:
        """`tables` are those that `corpus_tables` makes, if they are at hand."""
        self.documents = {document.path: document for document in corpus.documents}
        self.passages, self.entities = corpus.passages, corpus.entities
        self.ids = [passage.id for passage in self.passages]
        self.by_id = dict(zip(self.ids, self.passages, strict=True))
        self.by_path: dict[str, list[Passage]] = {path: [] for path in self.documents}
        for passage in self.passages:
            self.by_path[passage.path].append(passage)
        self._corpus, self._tables = corpus, tables

    @cached_property
    def counts(self) -> Counts:
        # Imported late: grading and the report need the passages, and not SciPy.
        from goldtrace.index.matrices import Matrices
        from goldtrace.index.reader import InMemoryIndex

        return Matrices(InMemoryIndex(self._tables or corpus_tables(self._corpus))).field("chunks_stems")

    @cached_property
    def stems(self) -> Field:
        """The passages' stem counts, for `goldtrace.matching.weighting`."""
        return Field(self.counts, np.arange(len(self.passages)))

    @cached_property
    def numbers(self) -> Counter[str]:
        """How many passages hold each number. The index leaves out single digits, and splits decimals."""
        texts = (f"{self.documents[one.path].title} {one.heading} {one.text}" for one in self.passages)
        held = ({term for word in _WITH_A_DIGIT.findall(text) for term in terms_in(word)} for text in texts)
        return Counter(term for terms in held for term in sorted(terms) if term[0].isdigit())

    @classmethod
    def stored(cls, folder: Path) -> "Library":
        tables = {name: read_table(folder / f"{name}.parquet") for name in CORPUS_TABLES}
        return cls(corpus_of(tables), tables)
