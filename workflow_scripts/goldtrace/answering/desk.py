"""The document tools as Python methods, for answerers that are written as code."""

from collections.abc import Sequence

from goldtrace.agents.tools import ToolError
from goldtrace.answering.environment import LIMIT, DocumentTools
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.lookups import CitationCheck, EntityMention


class Desk:
    """The tools that an answerer is given for one question.

    Each method is one recorded step, and `why` is its reason. A tool that was taken away, or costs more
    than is left, finds nothing and records nothing. A wrong call raises ToolError.
    """

    def __init__(self, tools: DocumentTools) -> None:
        self.tools, self.question, self.can = tools, tools.question, tools.can

    def search_text(self, query: str, limit: int = LIMIT, *, why: str = "") -> Sequence[PassageHit]:
        return self._use("search_text", why, query=query, limit=limit)

    def search_hybrid(self, query: str, limit: int = LIMIT, *, why: str = "") -> Sequence[PassageHit]:
        return self._use("search_hybrid", why, query=query, limit=limit)

    def search_ranked(self, query: str, limit: int = LIMIT, *, why: str = "") -> Sequence[PassageHit]:
        return self._use("search_ranked", why, query=query, limit=limit)

    def query_table(
        self, query: str, path: str = "", sort_by: str = "", *, descending: bool = False, why: str = ""
    ) -> Sequence[PassageHit]:
        order = {"sort_by": sort_by, "descending": descending} if sort_by else {}
        return self._use("query_table", why, query=query, path=path, **order)

    def open_doc(self, path: str, start_line: int = 1, *, why: str = "") -> Sequence[PassageHit]:
        return self._use("open_doc", why, path=path, start_line=start_line)

    def inspect_chunk(self, hit: PassageHit, *, why: str = "") -> Sequence[PassageHit]:
        return self._use("inspect_chunk", why, id=hit.id)

    def expand_entity(
        self, text: str, *, why: str = ""
    ) -> tuple[Sequence[EntityMention], Sequence[PassageHit]]:
        if not self.can("expand_entity"):
            return (), ()
        hits = self._use("expand_entity", why, text=text)
        return self.tools.named, hits

    def follow_reference(self, hit: PassageHit, query: str = "", *, why: str = "") -> Sequence[PassageHit]:
        return self._use("follow_reference", why, id=hit.id, query=query)

    def compare_versions(self, path: str, query: str = "", *, why: str = "") -> Sequence[PassageHit]:
        return self._use("compare_versions", why, path=path, query=query)

    def verify_citations(
        self, claim: str, citations: Sequence[PassageHit], *, why: str = ""
    ) -> CitationCheck | None:
        if not self.can("verify_citations"):
            return None
        self._use("verify_citations", why, claim=claim, citations=_ids(citations))
        return self.tools.verdict

    def abstain(self, reason: str = "", evidence: Sequence[PassageHit] = ()) -> None:
        self._use("abstain", reason, reason=reason, evidence=_ids(evidence))

    def final_answer(
        self,
        answer: str,
        citations: Sequence[PassageHit],
        evidence: Sequence[PassageHit] = (),
        *,
        why: str = "",
    ) -> None:
        self._use("final_answer", why, answer=answer, citations=_ids(citations), evidence=_ids(evidence))

    def _use(self, tool: str, why: str, **arguments: object) -> Sequence[PassageHit]:
        if not self.can(tool):
            return ()
        self.tools.next_turn()
        if warnings := self.tools.call(tool, arguments, why).warnings:
            raise ToolError(f"{tool}: {warnings[0]}")
        return self.tools.shown


def _ids(hits: Sequence[PassageHit]) -> list[str]:
    return [hit.id for hit in hits]
