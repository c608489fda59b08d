"""The report's model: sections made of blocks, which each form renders in its own way.

page.py renders HTML, markdown.py Markdown, terminal.py the terminal's text and publish.py the published
form. Text in a block is plain text: each renderer escapes it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Generic, NamedTuple, TypeVar

from goldtrace.io.parquet import Row
from goldtrace.report.privacy import Publication, PublishedTable
from goldtrace.report.results import Results


class Form(Flag):
    HTML = auto()
    MARKDOWN = auto()
    TERMINAL = auto()


HTML, MARKDOWN, TERMINAL = Form
WRITTEN = HTML | MARKDOWN
EVERYWHERE = WRITTEN | TERMINAL

_Track = TypeVar("_Track", bound=Results)


@dataclass(frozen=True, kw_only=True)
class Block:
    shows: Form = WRITTEN


@dataclass(frozen=True)
class Headline(Block):
    """A track's verdict, with a sentence on what was run."""

    text: str
    scope: str


@dataclass(frozen=True)
class Sentences(Block):
    """A paragraph. An empty one is left out."""

    text: str


class Subheading(Sentences):
    """A heading inside a section."""


class KeyResult(Sentences):
    """A paragraph that states a section's main result."""


class Footnote(Sentences):
    """A paragraph in small print that explains a table or a term."""


@dataclass(frozen=True)
class Bullets(Block):
    items: Sequence[str]
    whole_in: str = "summary.md"
    """Where the rest is, if the page has to cut the list."""


class Cautions(Bullets):
    """Warnings to read before trusting a result."""


@dataclass(frozen=True)
class Findings(Block):
    """One claim for each arm. A row has its `outcome`, `claim` and `evidence`."""

    rows: Sequence[Row]


@dataclass(frozen=True)
class TextTable(Block):
    """A table of formatted cells, whose first row is its heading."""

    rows: Sequence[Sequence[str]]
    shaded: str | None = None
    """The first cell of the row that the others are compared with."""
    whole_in: str = "summary.md"
    tooltips: Mapping[str, str] = field(default_factory=dict)
    """By a row's first cell."""


@dataclass(frozen=True)
class Plot(Block):
    """A figure from figures.py, by name. Only HTML shows it, and only if it was drawn."""

    name: str
    title: str
    caption: str


@dataclass(frozen=True)
class Folded(Block):
    """Blocks that the page hides behind a summary line until it is clicked."""

    summary: str
    blocks: Sequence[Block]
    is_open: bool = False


@dataclass(frozen=True)
class Columns(Block):
    """Two lists of blocks that a wide page puts side by side."""

    left: Sequence[Block]
    right: Sequence[Block]


@dataclass(frozen=True)
class Widget(Block):
    """An interactive part of report.html: a file in templates/, which sees `values` as `widget`."""

    template: str
    values: Row


@dataclass(frozen=True)
class ReportSection(Generic[_Track]):
    """A section of the report. Each function is called once per track, and any may be left out.

    A section that yields no block is not shown.
    """

    name: str
    title: str
    facts: Callable[[_Track], Row] = lambda _: {}
    """Computes the section's keys in summary.json."""
    blocks: Callable[[Row], Iterable[Block]] = lambda _: ()
    """Lays out the track's part of summary.json for HTML, Markdown and the terminal."""
    page_blocks: Callable[[_Track, Row], Iterable[Block]] = lambda *_: ()
    """Adds to report.html what needs the run's tables."""
    published: Callable[[_Track, Publication], Iterable[Block | PublishedTable]] = lambda *_: ()
    """Gives all that `goldtrace publish` shows of the section. Nothing from the other three is published."""
    on_code: bool = True
    on_questions: bool = True

    def is_for(self, is_questions: bool) -> bool:
        return self.on_questions if is_questions else self.on_code


class ShownSection(NamedTuple):
    """A section laid out for one track."""

    name: str
    title: str
    is_questions: bool
    blocks: list[Block]


def flattened(blocks: Iterable[Block], form: Form) -> Iterator[Block]:
    """The blocks that show in a form which has no columns, cannot fold, and lists findings as bullets."""
    for block in (block for block in blocks if form in block.shows):
        if isinstance(block, Columns):
            yield from flattened([*block.left, *block.right], form)
        elif isinstance(block, Folded):
            yield from (Subheading(block.summary), *flattened(block.blocks, form))
        elif isinstance(block, Findings):
            yield Bullets([f"{row['claim']} {row['evidence']}" for row in block.rows])
        else:
            yield block
