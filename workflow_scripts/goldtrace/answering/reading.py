"""Choose, among the passages that were shown, the statement or chain of them that answers a question."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from goldtrace.answering.documents.wording import states, terms_in
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.relevance import Search
from goldtrace.answering.scoring import ScoredStatement, score_of, scored_statements
from goldtrace.answering.statements import Statement, row_name

# Which chains are tried at all. Their scores are fitted.
_BRIDGES = 6
_LEAST_GAIN = 0.08  # of the question
_LEAST_BETWEEN_PAGES = 0.3  # that a bridge from prose to prose must add, since many share a name by chance
_EVIDENCE = 5


@lru_cache(maxsize=1 << 12)
def candidates(search: Search, hits: tuple[PassageHit, ...]) -> Sequence[ScoredStatement]:
    """Every statement and chain, best first. A chain has two links, or three if the second is a row."""
    found = [one for hit in hits for one in scored_statements(search, hit)]

    def extend(starts: Sequence[ScoredStatement]) -> None:
        found.extend(one for start in starts for end in hits if (one := _hop(search, start, end)))

    leading = _best_of_each(found)
    prose = [one for one in leading if not one.hit.passage.cells]
    extend(list(dict.fromkeys((*leading[:2], *prose[:_BRIDGES]))))
    extend([one for one in _best_of_each(found)[:2] if one.bridge and one.hit.passage.cells])
    return sorted(found, key=lambda one: -one.score)


@lru_cache(maxsize=1 << 12)
def chances(search: Search, hits: tuple[PassageHit, ...]) -> Mapping[ScoredStatement, float]:
    """For each candidate, the chance that it is the answer if any is."""
    found = candidates(search, hits)
    odds = [math.exp(one.score - found[0].score) for one in found]
    total = sum(odds)
    return {one: value / total for one, value in zip(found, odds, strict=True)}


@lru_cache(maxsize=1 << 12)
def findings(search: Search, hits: tuple[PassageHit, ...]) -> Sequence[ScoredStatement]:
    """The best statement or chain for each passage, the likeliest passage first."""
    totals = dict.fromkeys(hits, 0.0)
    for one, chance in chances(search, hits).items():
        totals[one.hit] += chance
    return sorted(_best_of_each(candidates(search, hits)), key=lambda one: -round(totals[one.hit], 9))


@lru_cache(maxsize=1 << 13)
def evidence(
    search: Search, found: tuple[PassageHit, ...], cited: tuple[PassageHit, ...]
) -> Sequence[PassageHit]:
    """The passages to give as evidence: those cited, the rows they name, then the best of the rest."""
    texts = [
        scored_statements(search, hit)[0].statement.text
        for hit in (*cited, *found[:2])
        if not hit.passage.cells
    ]
    rows = [row for text in texts for row in found if row_name(row) and states(text, row_name(row))]
    return list(dict.fromkeys((*cited, *found[:2], *rows[:2], *found)))[:_EVIDENCE]


@lru_cache(maxsize=1 << 14)
def new_keys(search: Search, statement: Statement) -> Sequence[str]:
    return [key for key in statement.keys if search.asked_share(terms_in(key)) < 1]


def _best_of_each(found: Sequence[ScoredStatement]) -> list[ScoredStatement]:
    best: dict[PassageHit, ScoredStatement] = {}
    for one in sorted(found, key=lambda one: -one.score):
        best.setdefault(one.hit, one)
    return list(best.values())


@lru_cache(maxsize=1 << 16)
def _hop(search: Search, start: ScoredStatement, end: PassageHit) -> ScoredStatement | None:
    if end in start.cited or (end.passage.cells and end.passage.columns == start.hit.passage.columns):
        return None
    if search.kind and search.kind.name == "method" and not (start.hit.passage.cells or end.passage.cells):
        return None  # halves of two instructions make none
    name, leads = row_name(end), [start]
    if name and not start.bridge and _holds(start.hit, name):
        leads = [one for one in scored_statements(search, start.hit) if states(one.statement.text, name)]
    options = (one for bridge in leads for one in _continued(search, bridge, end))
    return max(options, key=lambda one: one.score, default=None)


def _holds(hit: PassageHit, key: str) -> bool:
    return hit.terms.issuperset(terms_in(key))


def _continued(search: Search, bridge: ScoredStatement, end: PassageHit) -> Iterator[ScoredStatement]:
    """The statements of `end` that `bridge` leads to, by a name or a link, if each adds to the other."""
    keys = [key for key in new_keys(search, bridge.statement) if _holds(end, key)]
    name, is_linked = row_name(end), end.path in bridge.hit.linked
    is_its_row = bool(name) and states(bridge.statement.text, name) and not states(search.text, name)
    if not (keys or is_its_row or (is_linked and not end.passage.cells)):
        return
    # A row that has no column for what is asked can only be a step on the way.
    is_step = bool(bridge.hit.passage.cells) and not bridge.is_fitting
    least = _LEAST_GAIN if end.passage.cells or bridge.hit.passage.cells else _LEAST_BETWEEN_PAGES
    for one in scored_statements(search, end):
        is_named = any(states(f"{end.place}\n{one.statement.text}", key) for key in keys)
        if not (is_its_row or is_named or is_linked):
            continue
        credit = {**bridge.credit, **{t: max(v, bridge.credit.get(t, 0)) for t, v in one.credit.items()}}
        whole = search.coverage(credit)
        from_end, from_bridge = whole - search.coverage(bridge.credit), whole - search.coverage(one.credit)
        adds = from_end >= _LEAST_GAIN or one.is_fitting > bridge.is_fitting
        if not (adds or is_its_row or is_step) or from_bridge < least:
            continue
        is_topic = is_step and any(states(end.heading, key) for key in keys)
        leader = max((one, bridge), key=lambda link: link.signals["relevance"])
        statuses = [search.status(hit) for hit in (end, *bridge.cited)]
        signals = {
            **one.signals,
            **{name: max(status[name] for status in statuses) for name in statuses[0]},
            **{name: leader.signals[name] for name in ("relevance", "relevance_by_size")},
            "in_context": whole,
            "hops": len(bridge.chain),
            "hops_by_size": len(bridge.chain) * search.scale,
            "bridge_behind": max(one.signals["relevance"] - bridge.signals["relevance"], 0),
            "end_behind": max(bridge.signals["relevance"] - one.signals["relevance"], 0),
            "from_bridge": from_bridge,
            "from_end": from_end,
            "by_row_name": is_its_row or is_topic,
            "by_name": is_named,
            "by_link": is_linked,
            "by_step": is_step,
            "gains_kind": one.is_fitting > bridge.is_fitting,
            # A question names where its chain starts, and not where it ends.
            "end_is_named": search.share((search.names & one.credit.keys()) - bridge.credit.keys()),
        }
        yield replace(one, score=score_of(search, signals), signals=signals, credit=credit, bridge=bridge)
