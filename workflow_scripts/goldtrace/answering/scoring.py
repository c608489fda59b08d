"""Score each statement of a passage as the answer to a question."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from goldtrace.answering.documents.records import FENCE
from goldtrace.answering.documents.wording import states, terms_in
from goldtrace.answering.english import (
    DEFAULT,
    DEFINES,
    DEFINITION,
    HEARSAY,
    IDENTIFIER,
    PERMITS,
    POINTER,
    YES_OR_NO,
)
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.question_analysis import matches_in, pairs_in
from goldtrace.answering.relevance import Search
from goldtrace.answering.statements import Statement, statements
from goldtrace.answering.weights import Signals, log_odds


@dataclass(frozen=True, eq=False)
class ScoredStatement:
    """A statement with its score as an answer, and the chain that leads to it."""

    score: float
    """Log odds, give or take a constant."""
    signals: Signals
    hit: PassageHit
    statement: Statement
    credit: Mapping[str, float]
    """By term of the question, how well it, its headings and its bridge match: from 0 to 1."""
    is_fitting: bool
    """Whether it has the kind of thing that is asked for, or as a row a column for it."""
    bridge: "ScoredStatement | None" = None
    """What leads from the question to it."""

    @property
    def chain(self) -> list["ScoredStatement"]:
        return [self, *self.bridge.chain] if self.bridge else [self]

    @property
    def cited(self) -> list[PassageHit]:
        return [one.hit for one in self.chain]


def score_of(search: Search, signals: Signals) -> float:
    return log_odds(f"statement{search.variant}", signals)


@lru_cache(maxsize=1 << 14)
def scored_statements(search: Search, hit: PassageHit) -> Sequence[ScoredStatement]:
    """Each of the passage's statements, best first."""
    own, place, found = statements(hit), search.place(hit), []
    held = [search.held(statement.terms) for statement in own]
    paragraphs: dict[int, frozenset[str]] = defaultdict(frozenset)
    for statement in own:
        paragraphs[statement.line] |= statement.terms
    shared = {
        "relevance": search.relevance(hit),
        "relevance_by_size": search.relevance(hit) * search.scale,
        "statements": math.log(len(own)),
        **search.status(hit),
        **_as_row(search, hit),
    }
    for at, statement in enumerate(own):
        credit = search.credit(statement.terms | statement.inherited | place)
        offered = _offered(search, hit, statement)
        is_kind = search.has_kind(offered)
        signals = {
            **shared,
            "in_statement": held[at],
            "behind_best": max(held) - held[at],
            "in_previous": held[at - 1] if at else 0,
            "beyond_headings": search.held((statement.terms | statement.inherited) - place),
            "in_context": search.coverage(credit),
            "focus_held": sum(credit.get(term, 0) for term in search.focus) / (len(search.focus) or 1),
            "phrases": search.phrasing(statement.pairs | pairs_in(hit.place)),
            "has_kind": is_kind,
            "has_certain_kind": is_kind and bool(search.kind and search.kind.is_certain),
            "kind_by_size": is_kind * search.scale,
            "after_best": at > 0 and held[at - 1] == max(held),
            "before_best": at + 1 < len(own) and held[at + 1] == max(held),
            "in_paragraph": search.held(paragraphs[statement.line] | place),
            "opens_passage": not at and not hit.passage.cells,
            **_as_prose(search, statement),
        }
        is_fitting = is_kind if search.kind else bool(offered)
        found.append(ScoredStatement(score_of(search, signals), signals, hit, statement, credit, is_fitting))
    return sorted(found, key=lambda one: -one.score)


@lru_cache(maxsize=1 << 14)
def asked_columns(search: Search, hit: PassageHit) -> Sequence[str]:
    """A row's columns that the question names without giving their value, best first."""
    held = {
        name: search.held(terms_in(name))
        for name, cell in hit.passage.row.items()
        if not states(search.text, cell)
    }
    return sorted((name for name in held if held[name]), key=lambda name: -held[name])


def _as_prose(search: Search, statement: Statement) -> Signals:
    text = statement.text
    return {
        "length": math.log1p(len(text.split())),
        "has_unit": bool(search.counted & statement.counted),
        "has_default": "default" in search.terms and bool(DEFAULT.search(text)),
        "says_default": "default" in search.terms and "default" in statement.terms,
        "has_code": FENCE in text,
        "has_identifier": bool(search.kind and search.kind.name == "method" and IDENTIFIER.search(text)),
        "has_list": FENCE not in text and "\n" in text,
        "defines": bool(DEFINITION.match(search.text) and DEFINES.search(text)),
        "permits": bool(YES_OR_NO.search(search.text) and PERMITS.search(text)),
        "points_elsewhere": bool(matches_in(POINTER, text) or text.endswith(("?", ":"))),
        "is_other_case": bool(statement.condition and not search.credit(statement.condition)),
        "is_hearsay": bool(matches_in(HEARSAY, text)),
    }


def _as_row(search: Search, hit: PassageHit) -> Signals:
    if not (cells := hit.passage.cells):
        return {}
    columns = (terms_in(name) for name in asked_columns(search, hit))
    shares = [min(sum(search.credit(terms).values()) / len(terms), 1) for terms in columns]
    return {
        "is_row": 1,
        "column_asked": max(shares, default=0),
        "no_column_asked": not shares,
        "in_cells": search.held(terms_in(" ".join(cells))),
    }


def _offered(search: Search, hit: PassageHit, statement: Statement) -> str:
    """The text that may hold the answer. Any row has numbers, so only the cells asked for count."""
    if not hit.passage.cells:
        return f"{hit.entry} {statement.text}"
    row = hit.passage.row
    return "; ".join(f": {row[name]} {name}" for name in asked_columns(search, hit))
