"""Choose, among the passages that were shown, the statement or chain of them that answers a question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from goldtrace.answering.documents.wording import states, terms_in
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.question_analysis import Need
from goldtrace.answering.statements import (
    ScoredStatement,
    Statement,
    phrasing,
    row_name,
    scored_statements,
    status_factor,
)

_BRIDGES = 6
_LEAST_GAIN = 0.08  # of the question
_LEAST_BETWEEN_PAGES = 0.4  # that a bridge from prose to prose must add, since many share a name by chance
# What a hop costs, by what ties its ends together.
_BY_ROW_NAME = 0.04
_BY_CELL = 0.08
_BY_NAME = 0.22
_BY_LINK = 0.18
_IF_BOTH = 0.08
_EVIDENCE = 5


@lru_cache(maxsize=1 << 13)
def findings(need: Need, hits: tuple[PassageHit, ...]) -> Sequence[ScoredStatement]:
    """The best statement or chain for each passage, best first.

    A chain has two links, or three if the second is a row.
    """
    best = {hit: scored_statements(need, hit)[0] for hit in hits}

    def extend(starts: list[ScoredStatement]) -> None:
        for start in starts:
            for end in hits:
                if (joined := _hop(need, start, end)) and joined.score > best[end].score:
                    best[end] = joined

    def ranked() -> list[ScoredStatement]:
        return sorted(best.values(), key=lambda one: -one.score)

    prose = [one for one in ranked() if not one.hit.passage.cells]
    extend(list(dict.fromkeys((*ranked()[:2], *prose[:_BRIDGES]))))
    extend([one for one in ranked()[:2] if one.bridge and one.hit.passage.cells])
    return ranked()


@lru_cache(maxsize=1 << 13)
def evidence(
    need: Need, found: tuple[PassageHit, ...], cited: tuple[PassageHit, ...]
) -> Sequence[PassageHit]:
    """The passages to give as evidence: those cited, the rows they name, then the best of the rest."""
    texts = [
        scored_statements(need, hit)[0].statement.text
        for hit in (*cited, *found[:2])
        if not hit.passage.cells
    ]
    rows = [row for text in texts for row in found if row_name(row) and states(text, row_name(row))]
    return list(dict.fromkeys((*cited, *found[:2], *rows[:2], *found)))[:_EVIDENCE]


@lru_cache(maxsize=1 << 14)
def new_keys(need: Need, statement: Statement) -> Sequence[str]:
    return [key for key in statement.keys if not need.accepted.issuperset(terms_in(key))]


@lru_cache(maxsize=1 << 17)
def _hop(need: Need, start: ScoredStatement, end: PassageHit) -> ScoredStatement | None:
    if end in start.cited or (end.passage.cells and end.passage.columns == start.hit.passage.columns):
        return None
    if need.kind and need.kind.name == "method" and not (start.hit.passage.cells or end.passage.cells):
        return None  # halves of two instructions make none
    name, leads = row_name(end), [start]
    if name and not start.bridge and _holds(start.hit, name):
        leads = [one for one in scored_statements(need, start.hit) if states(one.statement.text, name)]
    options = (one for bridge in leads for one in _continued(need, bridge, end))
    return max(options, key=lambda one: one.score, default=None)


def _holds(hit: PassageHit, key: str) -> bool:
    return hit.terms.issuperset(terms_in(key))


def _continued(need: Need, bridge: ScoredStatement, end: PassageHit) -> Iterator[ScoredStatement]:
    """The statements of `end` that `bridge` leads to, by a name or a link, if each adds to the other."""
    keys = [key for key in new_keys(need, bridge.statement) if _holds(end, key)]
    name, is_linked = row_name(end), end.path in bridge.hit.linked
    is_its_row = bool(name) and states(bridge.statement.text, name) and not states(need.text, name)
    if not (keys or is_its_row or (is_linked and not end.passage.cells)):
        return
    # A row that has no column for what is asked can only be a step on the way.
    is_step = bool(bridge.hit.passage.cells) and not bridge.is_fitting
    least = _LEAST_GAIN if end.passage.cells or bridge.hit.passage.cells else _LEAST_BETWEEN_PAGES
    for one in scored_statements(need, end):
        is_named = any(states(f"{end.place}\n{one.statement.text}", key) for key in keys)
        if not (is_its_row or is_named or is_linked):
            continue
        credit = bridge.credit | {t: max(value, bridge.credit.get(t, 0)) for t, value in one.credit.items()}
        whole = need.coverage(credit)
        adds = whole - need.coverage(bridge.credit) >= _LEAST_GAIN or one.is_fitting > bridge.is_fitting
        if not (adds or is_its_row or is_step) or whole - need.coverage(one.credit) < least:
            continue
        is_topic = is_step and any(states(end.place.rpartition(" > ")[2], key) for key in keys)
        cost = _BY_ROW_NAME if is_its_row or is_topic else _BY_LINK
        cost = min(cost, _BY_CELL if is_step else _BY_NAME) if is_named else cost
        cost -= _IF_BOTH * (is_linked and (is_its_row or is_named or one.is_fitting > bridge.is_fitting))
        # The question names where the chain starts, and not where it ends.
        cost += need.share([t for t in need.names if t in one.credit and t not in bridge.credit]) / 2
        pairs = one.statement.pairs.union(*(link.statement.pairs for link in bridge.chain))
        score = whole + one.fit + phrasing(need, pairs) - cost
        score *= min(status_factor(need, hit) for hit in (end, *bridge.cited))
        yield replace(one, score=score, credit=credit, bridge=bridge)
