"""A scripted answerer's state on one question: the passages seen, the best statement, the final answer."""

from collections.abc import Sequence

from goldtrace.answering.desk import Desk
from goldtrace.answering.documents.wording import terms_in
from goldtrace.answering.environment import DocumentTools
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.question_analysis import Need, need_of
from goldtrace.answering.quoting import quoted, shortened
from goldtrace.answering.reading import evidence, findings
from goldtrace.answering.statements import (
    ScoredStatement,
)

_RELATED = 0.15  # of the question: with less, a passage is about something else
_SETTLED = 0.8


class Inquiry:
    def __init__(self, tools: DocumentTools) -> None:
        self.desk = Desk(tools)
        self.question = tools.question
        """With aliases replaced, once they are known."""
        self.extreme: PassageHit | None = None
        """The first row of a table that was sorted as the question asks."""
        self.obstacle = ""
        """Why the table cannot be sorted so."""
        self._needs: dict[tuple[str, int], Need] = {}

    @property
    def need(self) -> Need:
        tools = self.desk.tools
        if (state := (self.question, len(tools.frequencies))) not in self._needs:
            known = tuple(map(tools.frequencies.get, terms_in(self.question)))
            self._needs[state] = need_of(self.question, known, tools.size)
        return self._needs[state]

    @property
    def findings(self) -> Sequence[ScoredStatement]:
        found = findings(self.need, tuple(self.desk.tools.seen.values()))
        return sorted(found, key=lambda one: one.hit is not self.extreme) if self.extreme else found

    @property
    def best(self) -> ScoredStatement | None:
        return next(iter(self.findings), None)

    @property
    def is_settled(self) -> bool:
        """Whether one current statement has nearly all of the question, and the kind of answer it wants."""
        need, best = self.need, self.best
        return bool(
            best
            and best.hit.document.is_current
            and not best.hit.is_undated
            and need.coverage(best.credit) >= _SETTLED
            and best.is_fitting
        )

    def wording(self, finding: ScoredStatement) -> str:
        """The answer's text. A chain across two pages quotes both, as either may hold the answer."""
        own, bridge = quoted(self.need, finding.hit, finding.statement), finding.bridge
        if bridge and not any(hit.passage.cells for hit in finding.cited):
            own = f"{bridge.statement.text}\n{own}"
        return shortened(own)

    def conclude(self, objection: str = "") -> None:
        """Answer with the best finding, unless there is an `objection` or nothing is related."""
        best, need = self.best, self.need
        found = tuple(dict.fromkeys(hit for one in self.findings for hit in one.cited))
        pieces = evidence(need, found, tuple(best.cited if best else ()))
        if not best or need.coverage(best.credit) < _RELATED:
            self.desk.abstain("nothing that was found is about the question", pieces)
        elif objection or self.obstacle:
            self.desk.abstain(self.obstacle or objection, pieces)
        else:
            why = f"it covers {need.coverage(best.credit):.0%} of the question"
            self.desk.final_answer(self.wording(best), best.cited, pieces, why=why)
