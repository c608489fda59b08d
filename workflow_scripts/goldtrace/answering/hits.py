"""A passage as a tool shows it, and the terms by which it is compared with a question."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from goldtrace.agents.traces.records import Ref
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.records import Document, Passage
from goldtrace.answering.documents.wording import terms_in


class PassageHit:
    """A passage as a search result.

    There is one for each passage of a library, so it is cheap to compare and to use as a key.
    """

    def __init__(self, passage: Passage, document: Document, number: int, is_undated: bool) -> None:
        self.passage, self.document = passage, document
        self.number = number
        """Its place among the library's passages."""
        self.is_undated = is_undated
        """Whether its page has neither date nor version, in a corpus where most pages do."""
        self.id, self.path, self.text = passage.id, passage.path, passage.text

    @property
    def ref(self) -> Ref:
        return Ref(self.path, "read", self.passage.start_line, self.passage.end_line)

    def __repr__(self) -> str:
        return f"Hit({self.id!r})"

    @cached_property
    def place(self) -> str:
        """Its document's title and the headings above it."""
        headings = (self.document.title, *self.passage.heading.split(" > "))
        return " > ".join(filter(None, dict.fromkeys(headings)))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset((*terms_in(self.text), *terms_in(self.place)))

    @cached_property
    def linked(self) -> tuple[str, ...]:
        """The other documents that it links to."""
        paths = dict.fromkeys(link.partition("#")[0] for link in self.passage.links)
        return tuple(path for path in paths if path != self.path)

    @cached_property
    def shown(self) -> str:
        document = self.document
        facts = (
            document.status,
            document.version and f"version {document.version}",
            "undated" if self.is_undated else document.date,
            *(f"supersedes {path}" for path in document.supersedes),
            *(f"superseded by {path}" for path in document.superseded_by),
        )
        links = f"\nLinks to: {', '.join(self.linked)}" if self.linked else ""
        return f"[{self.id}] {self.place} ({', '.join(filter(None, facts))})\n{self.text}{links}"


@lru_cache(maxsize=16)
def hits_of(library: Library) -> Mapping[str, PassageHit]:
    """A hit for each of the library's passages, by id and in their order."""
    pages = [document for document in library.documents.values() if not document.is_table]
    bare = {page.path for page in pages if not (page.date or page.version)}
    undated = bare if len(bare) < len(pages) / 2 else set()
    return {
        name: PassageHit(one, library.documents[one.path], at, one.path in undated)
        for at, (name, one) in enumerate(zip(library.ids, library.passages, strict=True))
    }


@lru_cache(maxsize=4096)
def frequencies(library: Library, query: str) -> Mapping[str, int]:
    """The number of passages that hold each term of `query`."""
    terms = terms_in(query)
    counts = dict(zip(terms, map(int, library.stems.postings(terms).frequency), strict=True))
    return {term: library.numbers[term] if term[0].isdigit() else n for term, n in counts.items()}
