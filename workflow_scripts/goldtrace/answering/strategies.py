"""The steps that the scripted answerers are made of. Each does nothing without a reason or a budget."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

from goldtrace.agents.tools import ToolError
from goldtrace.answering.abstaining import doubt_signals
from goldtrace.answering.documents.folders import TABLE_SUFFIXES
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.quantities import can_be_ordered
from goldtrace.answering.documents.wording import terms_in
from goldtrace.answering.environment import COSTS, DocumentTools
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.reading import new_keys
from goldtrace.answering.scoring import ScoredStatement, asked_columns, scored_statements
from goldtrace.answering.weights import log_odds
from goldtrace.index.words import words

_TOP = 3
_KEYS = 4


@dataclass(frozen=True)
class ScriptedSettings:
    models: bool = False
    """Add dense retrieval and a cross-encoder to the ranked search. It needs the `embed` extra."""


class Scripted(ABC):
    """The base class of the scripted answerers."""

    def __init__(self, settings: ScriptedSettings) -> None:
        self._models = None
        if settings.models:
            from goldtrace.answering.models import passage_models  # late, so that `ask` starts sooner

            self._models = passage_models()

    def prepare(self, library: Library) -> None:
        """Embed the corpus, which may take longer than a question is allowed."""
        if self._models:
            self._models.vectors(library)

    def answer(self, tools: DocumentTools) -> None:
        tools.models = self._models
        self.inquire(Inquiry(tools))

    @abstractmethod
    def inquire(self, inquiry: Inquiry) -> None:
        """Take the agent's steps, and conclude."""


def search(inquiry: Inquiry, reserve: int = 0) -> None:
    """The first search: a ranked one, if that leaves `reserve` of the budget for later steps."""
    desk = inquiry.desk
    has_budget = desk.can("search_ranked") and desk.tools.allows(COSTS["search_ranked"] + reserve)
    tool = desk.search_ranked if has_budget or not desk.can("search_text") else desk.search_text
    tool(inquiry.question, why="search for the whole question")


def resolve_names(inquiry: Inquiry) -> None:
    """Put the corpus's own name in place of an alias that no passage found so far uses."""
    seen = list(inquiry.desk.tools.seen.values())
    named, _ = inquiry.desk.expand_entity(inquiry.question, why="look up what the question names")
    for entity, written in named:
        is_clear = sum(other.written.lower() == written.lower() for other in named) == 1
        if is_clear and written != entity.name and not any(h.terms >= set(terms_in(written)) for h in seen):
            pattern = r"\W+".join(map(re.escape, words(written)))
            name = entity.name.replace("\\", r"\\")
            inquiry.question = re.sub(rf"(?i)\b{pattern}\w*", name, inquiry.question)
    if inquiry.question != inquiry.desk.question:
        inquiry.desk.search_text(inquiry.question, why="search again under the documents' own name")


def consult_tables(inquiry: Inquiry) -> None:
    """Look up the rows that the best passages name, and sort a table if an extreme is asked for."""
    need, desk = inquiry.need, inquiry.desk
    prose = [one for one in inquiry.findings if not one.hit.passage.cells][:2]
    tables = [path for one in prose for path in one.hit.linked if path.lower().endswith(TABLE_SUFFIXES)]
    if tables or not inquiry.is_settled:
        leads = [
            lead
            for one in prose
            for lead in scored_statements(need, one.hit)[:2]
            if new_keys(need, lead.statement)
        ]
        keys = list(dict.fromkeys(key for lead in leads for key in new_keys(need, lead.statement)))
        query = " ".join((*need.words_for(need.terms), *keys[:_KEYS], *keys[:1]))
        desk.query_table(query, "".join(tables[:1]), why="a table may hold what the pages lack")
    leaders = inquiry.findings[:_TOP]
    rows = [one.hit for one in leaders if one.hit.passage.cells and not (one.bridge or leaders[0].bridge)]
    for hit in rows if need.extreme else ():
        if columns := [c for c in asked_columns(need, hit) if can_be_ordered(hit.passage.row[c])]:
            why = "the question asks for an extreme"
            try:
                found = desk.query_table(
                    need.text, hit.path, columns[0], descending=need.extreme > 0, why=why
                )
                inquiry.extreme = found[0] if len(found) > 1 else None
            except ToolError as error:
                inquiry.obstacle = str(error)
            return


def hop(inquiry: Inquiry) -> None:
    """Search for the rest of the question, together with the names that the best passage brings in."""
    need = inquiry.need
    if inquiry.is_settled or not (leaders := inquiry.findings[:_TOP]):
        return
    starts = [one.bridge or one for one in leaders]
    start = max(starts, key=lambda one: need.share([term for term in need.names if term in one.credit]))
    start = next((one for one in leaders[:2] if one.hit.passage.cells and not one.is_fitting), start)
    rest, keys = _rest(inquiry, start), new_keys(need, start.statement)[:_KEYS]
    if rest or keys:
        inquiry.desk.search_text(" ".join((*rest, *keys)), why=f"look for what {start.hit.id} leaves open")


def follow_links(inquiry: Inquiry) -> None:
    linking = [one for one in inquiry.findings[:_TOP] if one.hit.linked]
    if linking and not inquiry.is_settled:
        inquiry.desk.follow_reference(linking[0].hit, inquiry.question, why="the answer may be behind a link")


def read_around(inquiry: Inquiry) -> None:
    if (best := inquiry.best) and not best.hit.document.is_table and not inquiry.is_settled:
        inquiry.desk.inspect_chunk(best.hit, why="read around the best passage")


def check_versions(inquiry: Inquiry) -> None:
    """Look at the newer version of a page that matches well, or at the older if the question is about it."""
    for document in (one.hit.document for one in inquiry.findings[:_TOP]):
        if document.superseded_by or (document.supersedes and inquiry.need.is_about_past):
            inquiry.desk.compare_versions(document.path, inquiry.question, why="this page has other versions")
            return


def _rest(inquiry: Inquiry, finding: ScoredStatement) -> list[str]:
    """The question's words that `finding` lacks."""
    need = inquiry.need
    return need.words_for({term for term in need.terms if finding.credit.get(term, 0) < 1} - need.unknown)


def objection(inquiry: Inquiry) -> str:
    """Why the best finding does not answer the question, or nothing if it does."""
    need, best = inquiry.need, inquiry.best
    if not best:
        return ""
    claim = f"{inquiry.question} {best.statement.text}"
    verdict = inquiry.desk.verify_citations(claim, best.cited, why="check the answer against its sources")
    if not (verdict and need.terms) or best.hit is inquiry.extreme:
        return ""
    inquiry.doubts = doubt_signals(need, best, inquiry.chance, verdict.absent)
    if log_odds(f"abstention{need.variant}", inquiry.doubts) <= 0:
        return ""
    for where, lacking in (("documents", verdict.absent), ("passages", verdict.unsupported)):
        if found := need.words_for(lacking.difference(best.credit)):
            return f"the nearest {where} say nothing of: {', '.join(found)}"
    return "no passage that was found fits the question well"
