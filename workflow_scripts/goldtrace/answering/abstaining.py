"""The signs that the documents do not answer a question, which a fitted model weighs."""

import math
from collections.abc import Collection
from statistics import fmean

from goldtrace.answering.relevance import Search
from goldtrace.answering.scoring import ScoredStatement
from goldtrace.answering.weights import Signals


def doubt_signals(search: Search, best: ScoredStatement, chance: float, absent: Collection[str]) -> Signals:
    """`chance` is that of the best passage, and `absent` are the terms that the cited pages lack."""
    credit = search.credit(frozenset().union(*(hit.terms | search.place(hit) for hit in best.cited)))
    lacking = {term: 1 - credit.get(term, 0) for term in search.terms}

    def share(terms: Collection[str]) -> float:
        return search.coverage({term: value for term, value in lacking.items() if term in terms})

    is_certain = bool(search.kind and search.kind.is_certain and not search.has_parts)
    by_models = search.model_signals(best.hit)
    return {
        "constant": 1,
        "score": best.score,
        "chance": chance,
        "in_context": best.signals["in_context"],
        "phrases": best.signals["phrases"],
        "not_in_passage": share(lacking),
        "not_in_passage_by_size": share(lacking) * search.scale,
        "necessary_not_in_passage": fmean(search.necessity[t] ** 3 * v for t, v in lacking.items()),
        "focus_not_in_page": share([term for term in search.focus if term in absent]),
        "not_in_corpus": share(search.unknown),
        "name_not_in_corpus": bool(search.names & search.unknown - credit.keys()),
        "lacks_kind": is_certain and not best.is_fitting,
        "has_preamble": ". " in search.text or ", " in search.text,
        "terms": math.log(len(lacking)),
        **{name: by_models[name] for name in ("cosine", "cross_encoder") if by_models},
    }
