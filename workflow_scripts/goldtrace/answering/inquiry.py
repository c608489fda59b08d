"""A scripted answerer's state on one question: the passages seen, the best statement, the final answer."""

from collections.abc import Mapping, Sequence

from goldtrace.answering.desk import Desk
from goldtrace.answering.environment import DocumentTools
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.quoting import quotation
from goldtrace.answering.reading import chances, evidence, findings
from goldtrace.answering.relevance import Search
from goldtrace.answering.scoring import ScoredStatement
from goldtrace.answering.weights import Signals

_RELATED = 0.15  # of the question: with less, a passage is about something else
_SETTLED = 0.3  # likewise
_LIKELY = 0.7  # a chance


class Inquiry:
    def __init__(self, tools: DocumentTools) -> None:
        self.desk = Desk(tools)
        self.question = tools.question
        """With aliases replaced, once they are known."""
        self.extreme: PassageHit | None = None
        """The first row of a table that was sorted as the question asks."""
        self.obstacle = ""
        """Why the table cannot be sorted so."""
        self.doubts: Signals = {}
        """The signs against the answer, once it has been verified."""

    @property
    def need(self) -> Search:
        return self.desk.tools.analysed(self.question)

    @property
    def chances(self) -> Mapping[ScoredStatement, float]:
        return chances(self.need, tuple(self.desk.tools.seen.values()))

    @property
    def findings(self) -> Sequence[ScoredStatement]:
        found = findings(self.need, tuple(self.desk.tools.seen.values()))
        return sorted(found, key=lambda one: one.hit is not self.extreme) if self.extreme else found

    @property
    def best(self) -> ScoredStatement | None:
        return next(iter(self.findings), None)

    @property
    def chance(self) -> float:
        """That of the best finding's passage."""
        best = self.best
        return sum(chance for one, chance in self.chances.items() if best and one.hit is best.hit)

    @property
    def is_settled(self) -> bool:
        """Whether one current statement is likely the answer, and of the kind that is wanted."""
        need, best = self.need, self.best
        return bool(
            best
            and best.hit.document.is_current
            and not best.hit.is_undated
            and need.coverage(best.credit) >= _SETTLED
            and self.chance >= _LIKELY
            and best.is_fitting
        )

    def conclude(self, objection: str = "") -> None:
        """Answer with the best finding, unless there is an `objection` or nothing is related."""
        best, need = self.best, self.need
        found = tuple(dict.fromkeys(hit for one in self.findings for hit in one.cited))
        if not best or need.held(frozenset().union(*(hit.terms for hit in best.cited))) < _RELATED:
            objection = "nothing that was found is about the question"
        if not best or objection or self.obstacle:
            nearest = evidence(need, found, tuple(best.cited if best else ()))
            self.desk.abstain(self.obstacle or objection, nearest)
            return
        text, cited = quotation(need, best, {} if best.hit is self.extreme else self.chances)
        why = f"it covers {need.coverage(best.credit):.0%} of the question"
        self.desk.final_answer(text, cited, evidence(need, found, cited), why=why)
