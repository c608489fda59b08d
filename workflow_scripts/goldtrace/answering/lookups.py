"""What the tools other than search look up: entities, versions, sorted rows and the support for a claim."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from goldtrace.agents.tools import ToolError
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.records import Entity
from goldtrace.answering.documents.wording import tokens
from goldtrace.answering.hits import PassageHit, hits_of, terms_in
from goldtrace.answering.searching import within
from goldtrace.errors import nearest
from goldtrace.index.stems import stems

_NUMBER = re.compile(r"\W{0,2}?(-?\d[\d,]*(?:\.\d+)?)(?:-(\d\d)-(\d\d))?")


class CitationCheck(NamedTuple):
    unsupported: frozenset[str]
    """The claim's terms that no cited passage holds."""
    absent: frozenset[str]
    """Those of them that are nowhere in the cited documents."""
    outdated: Sequence[str]
    """The citations that are not current."""


class Naming(NamedTuple):
    entity: Entity
    written: str
    """The name or alias that was used for it."""


@lru_cache(maxsize=4096)
def named_entities(library: Library, text: str) -> Sequence[Naming]:
    """A name that is only a part of a longer one in `text` does not count."""
    spoken = _spoken(text)
    found = [
        Naming(entity, name)
        for entity in library.entities
        for name in (entity.name, *entity.aliases)
        if tokens(name) and _spoken(name) in spoken
    ]
    names = {_spoken(naming.written) for naming in found}
    return [
        one
        for one in found
        if not any(_spoken(one.written) in name for name in names - {_spoken(one.written)})
    ]


def versions(library: Library, path: str) -> list[str]:
    """`path` and all that it supersedes or is superseded by, at any remove."""
    family = [path]
    for member in family:
        document = library.documents[member]
        kin = (*document.superseded_by, *document.supersedes)
        family += [other for other in kin if other not in family and other in library.documents]
    return family


def number_in(cell: str) -> float | None:
    """The number or ISO date that a cell begins with."""
    found = _NUMBER.match(cell)
    return float("".join(found.groups("")).replace(",", "")) if found else None


@lru_cache(maxsize=1024)
def sorted_rows(
    library: Library, path: str, query: str, column: str, descending: bool
) -> Sequence[PassageHit]:
    """Of the rows that have a number in `column`, those whose cells hold most of the query's terms."""
    rows = [hit for hit in within(library, (path,), "") if hit.passage.cells]
    columns = {tokens(name): name for hit in rows for name in hit.passage.columns}
    if (name := columns.get(tokens(column))) is None:
        raise ToolError(f"{path} has no column '{column}'; {nearest(column, list(columns.values()))}")
    values = {hit: n for hit in rows if (n := number_in(hit.passage.row.get(name, ""))) is not None}
    asked = set(terms_in(query)).difference(terms_in(name))
    held = {hit: len(asked.intersection(terms_in(" ".join(hit.passage.cells)))) for hit in values}
    most = max(held.values(), default=0)
    return sorted((hit for hit in values if held[hit] == most), key=values.__getitem__, reverse=descending)


def verdict_on(library: Library, claim: str, cited: Sequence[PassageHit]) -> CitationCheck:
    unsupported = frozenset(terms_in(claim)).difference(*(hit.terms for hit in cited))
    absent = unsupported.difference(*(_page_terms(library, hit.path) for hit in cited))
    return CitationCheck(unsupported, absent, [hit.id for hit in cited if not hit.document.is_current])


@lru_cache(maxsize=1024)
def _page_terms(library: Library, path: str) -> frozenset[str]:
    hits = hits_of(library)
    return frozenset().union(*(hits[passage.id].terms for passage in library.by_path[path]))


@lru_cache(maxsize=1 << 14)
def _spoken(text: str) -> str:
    return f" {' '.join(stems(tokens(text)))} "
