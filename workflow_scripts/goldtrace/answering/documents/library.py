"""An indexed corpus: what the tools of an agent search."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from goldtrace.answering.documents.records import CORPUS_TABLES, Corpus, Passage
from goldtrace.answering.documents.tables import corpus_of, corpus_tables
from goldtrace.answering.documents.wording import terms_in
from goldtrace.arms.fields import Field
from goldtrace.index.arrays import Counts, Floats, Ints
from goldtrace.io.parquet import read_table

_WITH_A_DIGIT = re.compile(r"(?<!\S)[^\s\d]*\d\S*")


class Pages(NamedTuple):
    """Statistics of a library's documents."""

    of: Ints
    """By passage, the number of its document."""
    lengths: Floats
    named: Mapping[str, list[int]]
    """By term, the documents that have it in their path."""
    linked: Mapping[str, int]
    """By path, how many other documents link to it."""


def path_terms(path: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The terms of a document's folders, and those of its name."""
    folder, _, name = path.rpartition("/")
    return terms_in(folder), terms_in(name.rpartition(".")[0])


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

    @cached_property
    def pages(self) -> Pages:
        of = np.repeat(np.arange(len(self.by_path)), list(map(len, self.by_path.values())))
        named: dict[str, list[int]] = {}
        for number, path in enumerate(self.by_path):
            for term in dict.fromkeys(chain(*path_terms(path))):
                named.setdefault(term, []).append(number)
        links = {(one.path, link.partition("#")[0]) for one in self.passages for link in one.links}
        lengths = np.bincount(of, self.stems.lengths, len(self.by_path)).astype(float)
        return Pages(of, lengths, named, Counter(target for source, target in links if source != target))

    @classmethod
    def stored(cls, folder: Path) -> "Library":
        tables = {name: read_table(folder / f"{name}.parquet") for name in CORPUS_TABLES}
        return cls(corpus_of(tables), tables)
