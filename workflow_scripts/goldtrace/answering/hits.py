"""A passage as a tool shows it, and the terms by which it is compared with a question."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache

from goldtrace.agents.traces.records import Ref
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.records import Document, Passage
from goldtrace.answering.documents.wording import terms_in

_IDENTIFIER = re.compile(r"(?=.*[_.(-]|.*[a-z][A-Z]|[a-z])[-@$]*[A-Za-z_][\w.:-]*(?:\(.*\))?")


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

    @property
    def heading(self) -> str:
        """The nearest one."""
        return self.place.rpartition(" > ")[2]

    @cached_property
    def entry(self) -> str:
        """Its heading, if that is the name of a setting or a function, which its text may not repeat."""
        return self.heading if _IDENTIFIER.fullmatch(self.heading) else ""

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


class _Hits(Mapping[str, PassageHit]):
    """Makes each hit when it is first asked for, as a question needs few of a large corpus's."""

    def __init__(self, library: Library) -> None:
        self._library, self._made = library, dict[str, PassageHit]()
        self._numbers = dict(zip(library.ids, range(len(library.ids)), strict=True))
        pages = [document for document in library.documents.values() if not document.is_table]
        bare = {page.path for page in pages if not (page.date or page.version)}
        self._undated = bare if len(bare) < len(pages) / 2 else set()

    def __getitem__(self, name: str) -> PassageHit:
        if name not in self._made:
            passage = self._library.passages[number := self._numbers[name]]
            document = self._library.documents[passage.path]
            self._made[name] = PassageHit(passage, document, number, passage.path in self._undated)
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


@lru_cache(maxsize=16)
def hits_of(library: Library) -> Mapping[str, PassageHit]:
    """A hit for each of the library's passages, by id and in their order."""
    return _Hits(library)


@lru_cache(maxsize=4096)
def frequencies(library: Library, query: str) -> Mapping[str, int]:
    """The number of passages that hold each term of `query`."""
    terms = terms_in(query)
    counts = dict(zip(terms, map(int, library.stems.postings(terms).frequency), strict=True))
    return {term: library.numbers[term] if term[0].isdigit() else n for term, n in counts.items()}
