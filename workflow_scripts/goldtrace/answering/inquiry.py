"""A scripted answerer's state on one question: the passages seen, the best statement, the final answer."""

from collections.abc import Sequence
from functools import lru_cache

from goldtrace.answering.desk import Desk
from goldtrace.answering.english import EXCEPTION
from goldtrace.answering.environment import DocumentTools
from goldtrace.answering.hits import PassageHit, terms_in
from goldtrace.answering.question_analysis import Need, need_of
from goldtrace.answering.reading import evidence, findings
from goldtrace.answering.statements import (
    ScoredStatement,
    Statement,
    asked_columns,
    has_kind,
    scored_statements,
    statements,
)

_WORTH_A_SENTENCE = 0.25  # of the question
_TOO_CLOSE = 0.05  # to choose between two statements of a passage

_RELATED = 0.15  # of the question: with less, a passage is about something else
_SETTLED = 0.8


@lru_cache(maxsize=1 << 13)
def quoted(need: Need, hit: PassageHit, statement: Statement) -> str:
    return _cells(need, hit) if hit.passage.cells else _sentences(need, hit, statement)


def _cells(need: Need, hit: PassageHit) -> str:
    """The row's name and the cells that are asked for, or all of it if that is not clear."""
    row, asked, first = hit.passage.row, asked_columns(need, hit), hit.passage.columns[0]
    if need.has_parts or not set(asked) - {first}:
        return hit.text
    if need.kind and not any(has_kind(need, f": {row[name]} {name}") for name in asked):
        return hit.text
    return "; ".join(
        (row[first], *(f"{name}: {row[name]}" for name in row if name in asked and name != first))
    )


def _sentences(need: Need, hit: PassageHit, chosen: Statement) -> str:
    """The chosen statement, with a neighbour that adds the answer type, a term or an exception."""
    own = statements(hit)
    if not need.kind and set(terms_in(hit.passage.heading.rpartition(" > ")[2])) >= set(need.terms):
        return hit.text  # the whole section is about just this
    at, held = own.index(chosen), chosen.terms.union(terms_in(hit.place))
    lacks_kind = need.kind and not has_kind(need, chosen.text)
    for other in (*own[at + 1 : at + 2], *own[max(at - 1, 0) : at]):
        gain = need.share(other.terms - held)
        is_exception = gain and EXCEPTION.search(other.text)
        is_wanted = lacks_kind or not (other.terms - held).isdisjoint(need.focus)
        if gain >= _WORTH_A_SENTENCE or is_exception or (is_wanted and has_kind(need, other.text)):
            return _together(own, chosen, other)
    rivals = scored_statements(need, hit)
    if len(rivals) > 1 and rivals[0].statement is chosen and rivals[0].score - rivals[1].score < _TOO_CLOSE:
        return _together(own, chosen, rivals[1].statement)
    return chosen.text


def _together(own: Sequence[Statement], *chosen: Statement) -> str:
    texts = [one.text for one in own if one in chosen]
    texts = [text for text in texts if not any(text in other for other in texts if other != text)]
    return ("\n" if "\n" in "".join(texts) else " ").join(texts)


class Inquiry:
    def __init__(self, tools: DocumentTools) -> None:
        self.desk = Desk(tools)
        self.question = tools.question
        """With aliases replaced, once they are known."""
        self.extreme: PassageHit | None = None
        """The first row of a table that was sorted as the question asks."""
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
            return f"{bridge.statement.text}\n{own}"
        return own

    def conclude(self, objection: str = "") -> None:
        """Answer with the best finding, unless there is an `objection` or nothing is related."""
        best, need = self.best, self.need
        found = tuple(dict.fromkeys(hit for one in self.findings for hit in one.cited))
        pieces = evidence(need, found, tuple(best.cited if best else ()))
        if not best or need.coverage(best.credit) < _RELATED:
            self.desk.abstain("nothing that was found is about the question", pieces)
        elif objection:
            self.desk.abstain(objection, pieces)
        else:
            why = f"it covers {need.coverage(best.credit):.0%} of the question"
            self.desk.final_answer(self.wording(best), best.cited, pieces, why=why)
