"""The records of a corpus: documents, passages, entities and problems."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from goldtrace.io.text import printable

FENCE = "```"
"""The line before and after code in a passage's text."""
CORPUS_TABLES = ("documents", "passages", "entities", "files", "blobs", "chunks", "bags", "words", "terms")
"""What a corpus is stored as."""
OUT_OF_DATE = ("deprecated", "superseded", "archived", "retracted")
STATUSES = ("current", "draft", *OUT_OF_DATE)


class Document(NamedTuple):
    path: str
    blob: str
    """Its hash, as git would give it."""
    title: str
    version: str | None = None
    status: str = "current"
    """One of STATUSES. A current document that another supersedes is read as superseded."""
    date: str | None = None
    """As YYYY-MM-DD."""
    supersedes: Sequence[str] = ()
    superseded_by: Sequence[str] = ()
    is_table: bool = False

    @property
    def is_current(self) -> bool:
        return self.status == "current"


class Passage(NamedTuple):
    """A few paragraphs under one heading, or one row of a table: what is searched, shown and cited."""

    path: str
    start_line: int
    end_line: int
    heading: str
    """The headings above it, outermost first, joined by ` > `."""
    text: str
    """Without markup, one paragraph or list item a line. A row is `column: cell; column: cell`.
    Code keeps its fences."""
    links: Sequence[str] = ()
    """The documents that it links to, each perhaps with `#anchor`."""
    columns: Sequence[str] = ()
    cells: Sequence[str] = ()
    """For a row. Numbers have a decimal point, however they were written."""

    @property
    def id(self) -> str:
        return f"{self.path}:{self.start_line}"

    @property
    def row(self) -> Mapping[str, str]:
        return dict(zip(self.columns, self.cells, strict=True))


class Relation(NamedTuple):
    name: str
    target: str
    """An entity's name."""


class Entity(NamedTuple):
    name: str
    kind: str = ""
    aliases: Sequence[str] = ()
    documents: Sequence[str] = ()
    relations: Sequence[Relation] = ()


class Problem(NamedTuple):
    """A fault in a corpus's file that did not stop the reading."""

    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return printable(f"{self.path}:{self.line}: {self.message}")


class Corpus(NamedTuple):
    documents: Sequence[Document]
    """Sorted by path."""
    passages: Sequence[Passage]
    """Sorted by path and line."""
    entities: Sequence[Entity] = ()
    problems: Sequence[Problem] = ()
    withheld: int = 0
    """How many files were left out because they hold secrets. Each is among the problems."""
