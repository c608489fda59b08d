"""The steps that the scripted answerers are made of. Each does nothing without a reason or a budget."""

import re
from dataclasses import dataclass

from goldtrace.agents.tools import ToolError
from goldtrace.answering.documents.folders import TABLE_SUFFIXES
from goldtrace.answering.documents.quantities import can_be_ordered
from goldtrace.answering.documents.wording import terms_in
from goldtrace.answering.english import LARGEST, SMALLEST, SYNONYMS
from goldtrace.answering.environment import COSTS
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.reading import new_keys
from goldtrace.answering.statements import ScoredStatement, asked_columns, scored_statements
from goldtrace.index.words import words

_TOP = 3
_KEYS = 4

# Shares of the question, by rarity, that the cited documents never mention.
_NOTICEABLE = 0.25
_MOST = 0.6
_CONVINCING = 0.75  # a finding's score


@dataclass(frozen=True)
class NoSettings:
    pass


class Scripted:
    """The base class of the scripted answerers, which have no settings."""

    def __init__(self, settings: NoSettings) -> None:
        pass


def search(inquiry: Inquiry, reserve: int = 0) -> None:
    """The first search: a hybrid one, if that leaves `reserve` of the budget for later steps."""
    desk = inquiry.desk
    has_budget = desk.can("search_hybrid") and desk.tools.allows(COSTS["search_hybrid"] + reserve)
    tool = desk.search_hybrid if has_budget or not desk.can("search_text") else desk.search_text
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
    rest += sorted({word for term in need.unknown for word in SYNONYMS.get(term, ())} - need.unknown)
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
    """Why the best finding does not answer the question, or nothing if it does.

    A word that the sources lack may be only the asker's way of putting it, so it takes a second sign:
    the statement is a weak match, is not the kind of thing asked for, or no document knows the subject.
    """
    need, best = inquiry.need, inquiry.best
    if not best:
        return ""
    claim = f"{inquiry.question} {inquiry.wording(best)}"
    verdict = inquiry.desk.verify_citations(claim, best.cited, why="check the answer against its sources")
    if not verdict:
        return ""
    absent = verdict.absent.intersection(need.terms).difference(best.credit)
    if best.hit is inquiry.extreme:
        absent -= set(terms_in(" ".join(LARGEST.findall(need.text) + SMALLEST.findall(need.text))))
    share = sum(need.rarity[term] for term in sorted(absent)) / (sum(need.rarity.values()) or 1)
    is_weak = best.score < _CONVINCING and best.hit is not inquiry.extreme
    is_wrong_kind = bool(need.kind and need.kind.is_certain) and not best.is_fitting and not need.has_parts
    is_unknown_subject = absent & need.unknown and (share > _MOST or absent & need.unknown & need.names)
    if share >= _NOTICEABLE and (is_weak or is_wrong_kind or is_unknown_subject):
        return f"the nearest documents say nothing of: {', '.join(need.words_for(absent))}"
    return ""
