"""The tools of an agent on documents, for one question. Their docstrings are what a model reads."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from annotated_types import Interval

from goldtrace.agents.settings import Count
from goldtrace.agents.tools import Toolbox, ToolError
from goldtrace.answering.documents.library import Library
from goldtrace.answering.hits import PassageHit, frequencies, hits_of
from goldtrace.answering.lookups import (
    CitationCheck,
    EntityMention,
    by_hybrid,
    by_text,
    check_citations,
    named_entities,
    rows_by_text,
    sorted_rows,
    versions,
    within,
)
from goldtrace.answering.protocol import Answer, Attempt
from goldtrace.answering.relevance import Search, search_of
from goldtrace.arms.faults import NO_ANSWER
from goldtrace.errors import nearest

if TYPE_CHECKING:
    from goldtrace.answering.models import PassageModels

COSTS = {
    "search_text": 1,
    "search_hybrid": 2,
    "search_ranked": 2,
    "query_table": 1,
    "open_doc": 2,
    "inspect_chunk": 1,
    "expand_entity": 1,
    "follow_reference": 1,
    "compare_versions": 1,
    "verify_citations": 1,
    "abstain": 0,
    "final_answer": 0,
}
REVISION = 1
"""The version of the tools' output, in paid runs' keys. A hash of the code would make edits cost money."""
LIMIT = 8
Limit = Annotated[int, Interval(ge=1, le=10)]

_CLOSERS = ("final_answer", "abstain")
_MAX_TURNS = 60
_MAX_TOKENS = 10**6
_PAGE = 30  # passages
_NEIGHBOURS = 2
_PER_VERSION = 2


class DocumentTools(Toolbox):
    """The tools for one question, each with a cost.

    Use the tools through `call`, or through a `Desk`. A call that is refused costs nothing.
    """

    def __init__(self, library: Library, question: str, budget: int, without: Sequence[str] = ()) -> None:
        names = [name for name in COSTS if name not in without]
        super().__init__(names, _CLOSERS, max(_MAX_TURNS, budget + 1), _MAX_TOKENS)
        self._library, self.question, self.budget, self.spent = library, question, budget, 0
        self.shown: Sequence[PassageHit] = ()
        """By the last call, as are `named` and `verdict`."""
        self.named: Sequence[EntityMention] = ()
        self.verdict: CitationCheck | None = None
        self.seen: dict[str, PassageHit] = {}
        """By id, all that any call has shown."""
        self.models: PassageModels | None = None
        """What `search_ranked` uses besides words."""
        self._answer: Answer | None = None
        self._asked: set[tuple[str, int]] = set()

    def can(self, tool: str) -> bool:
        """Whether the agent has this tool, and the budget for it."""
        return tool in self._names and self.allows(self.spent + COSTS[tool], tool)

    def allows(self, total: int, tool: str = "") -> bool:
        """Whether the whole budget is at least `total`."""
        self._asked.add((tool, total))
        return total <= self.budget

    def analysed(self, question: str) -> Search:
        """A question as `search_ranked` sees it, by which the passages that were shown can be judged."""
        return search_of(self._library, question, self.models)

    def search_text(self, query: str, limit: Limit = LIMIT) -> None:
        """Find passages and table rows by their words (BM25), whatever their version."""
        self._show(by_text(self._library, query)[:limit], self._rarity(query))

    def search_hybrid(self, query: str, limit: Limit = LIMIT) -> None:
        """Find passages and table rows with BM25 and TF-IDF together, preferring current versions."""
        self._show(by_hybrid(self._library, query)[:limit], self._rarity(query))

    def search_ranked(self, query: str, limit: Limit = LIMIT) -> None:
        """Find the passages and table rows that are likeliest to answer a question, by a fitted model."""
        self._show(self.analysed(query).results[:limit], self._rarity(query))

    def query_table(
        self, query: str, path: str = "", sort_by: str = "", descending: bool = False, limit: Limit = LIMIT
    ) -> None:
        """Find table rows by their cells and column names, in all tables or in the document `path`.
        With `path` and the column `sort_by`, the rows that match best are ordered by that number or date."""
        if sort_by:
            rows = sorted_rows(self._library, self._document(path), query, sort_by, descending)
        elif path:
            rows = [hit for hit in within(self._library, (self._document(path),), query) if hit.passage.cells]
        else:
            rows = rows_by_text(self._library, query)
        self._show(rows[:limit], self._rarity(query))

    def open_doc(self, path: str, start_line: Count = 1) -> None:
        """Read a document or table from `start_line` on, up to 30 passages or rows."""
        hits = within(self._library, (self._document(path),), "")
        rest = [hit for hit in hits if hit.passage.end_line >= start_line]
        self._show(
            rest[:_PAGE], *(f"It goes on at line {hit.passage.start_line}." for hit in rest[_PAGE:][:1])
        )

    def inspect_chunk(self, id: str) -> None:
        """Read a passage that was shown, with the two before it and the two after it. Ids are `path:line`."""
        [hit] = self._known([id])
        hits = within(self._library, (hit.path,), "")
        at = hits.index(hit)
        self._show(hits[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1])

    def expand_entity(self, text: str, limit: Limit = LIMIT) -> None:
        """Look up the things that `text` names, by name or alias. Shows their other names and relations, and
        the passages that best match `text` in their documents and in those of related things."""
        self.named = named_entities(self._library, text)
        entities = {mention.entity.name: mention.entity for mention in self.named}
        near = {*entities, *(one.target for entity in entities.values() for one in entity.relations)}
        paths = {
            path for entity in self._library.entities if entity.name in near for path in entity.documents
        }
        notes = (
            f"{' = '.join((entity.name, *entity.aliases))} ({entity.kind or 'entity'})"
            + "".join(f"; {relation.name}: {relation.target}" for relation in entity.relations)
            for entity in entities.values()
        )
        query = " ".join((text, *entities))
        found = within(self._library, tuple(sorted(paths & self._library.documents.keys())), query)
        self._show(found[:limit], *notes, self._rarity(query))

    def follow_reference(self, id: str, query: str = "", limit: Limit = 5) -> None:
        """Follow the links of a passage that was shown, to the passages there that best match `query`."""
        [hit] = self._known([id])
        paths = tuple(path for path in hit.linked if path in self._library.documents)
        self._show(within(self._library, paths, query or self.question)[:limit])

    def compare_versions(self, path: str, query: str = "") -> None:
        """Show the passages that best match `query` in each version of a document, older or newer."""
        family = versions(self._library, self._document(path))
        found = (within(self._library, (member,), query or self.question) for member in family)
        self._show([hit for hits in found for hit in hits[:_PER_VERSION]], f"Versions: {', '.join(family)}")

    def verify_citations(self, claim: str, citations: list[str]) -> None:
        """Check a claim against passages that were shown: which of its terms (as stems) they lack, which
        their whole documents lack, and which of them are not current."""
        self.verdict = verdict = check_citations(self._library, claim, self._known(citations))
        self.step.output = (
            f"Not in the cited passages: {' '.join(sorted(verdict.unsupported)) or 'nothing'}\n"
            f"Not in their documents: {' '.join(sorted(verdict.absent)) or 'nothing'}\n"
            f"Not current: {' '.join(verdict.outdated) or 'nothing'}"
        )

    def abstain(self, reason: str = "", evidence: Sequence[str] = ()) -> None:
        """Say that the documents do not answer the question, and stop. `evidence` may list the ids of the
        passages that came nearest."""
        self._known(evidence)
        self._answer, self.trace.abstain = Answer(evidence=list(evidence), abstained=True), True

    def final_answer(self, answer: str, citations: list[str], evidence: Sequence[str] = ()) -> None:
        """Answer briefly in the documents' own words, and stop. `citations` are the ids of the passages that
        bear the answer out, and `evidence` those of the five most useful passages, best first."""
        self._known((*citations, *evidence))
        if not answer.strip():
            raise ToolError("the answer is empty; give one, or abstain")
        self._answer = Answer(answer, citations, list(evidence))
        self.trace.answer = list(dict.fromkeys(self.seen[name].path for name in citations))

    def outcome(self) -> Attempt:
        if self._answer is None:
            self.trace.end, self.trace.error = "failed", NO_ANSWER
        return Attempt(self._answer or Answer(), self.trace, self.spent, frozenset(self._asked))

    def _perform(self, name: str, arguments: Mapping[str, Any] | str) -> None:
        self.shown, self.named, self.verdict, self.step.cost = (), (), None, 0
        if name in self._names and not self.can(name):
            raise ToolError(f"{name} costs {COSTS[name]}, and {self.budget - self.spent} is left")
        super()._perform(name, arguments)
        self.step.cost = COSTS[name]
        self.spent += COSTS[name]

    def _known(self, ids: Iterable[str]) -> list[PassageHit]:
        try:
            return [self.seen[name] for name in ids]
        except KeyError as error:
            raise ToolError(
                f"{error} has not been shown; give the id of a passage that a tool returned"
            ) from None

    def _document(self, path: str) -> str:
        if hit := hits_of(self._library).get(path):
            return hit.path
        if path not in self._library.documents:
            raise ToolError(f"there is no document '{path}'; {nearest(path, self._library.documents):.200}")
        return path

    def _rarity(self, query: str) -> str:
        listed = ", ".join(f"{term} {count}" for term, count in frequencies(self._library, query).items())
        return f"Of {len(self._library.passages)} passages, these many hold each term: {listed}"

    def _show(self, hits: Sequence[PassageHit], *notes: str) -> None:
        self.shown = hits
        self.seen.update((hit.id, hit) for hit in hits)
        self.step.output = "\n\n".join((*([hit.shown for hit in hits] or ["Nothing found."]), *notes))
        self.step.refs = [hit.ref for hit in hits]
