"""`mrr`: one over the rank of the first gold file.

`oracle_mrr` is what a perfect reordering of the same files would score. Its distance from 1 is lost
in finding candidates, and its distance from `mrr` in ranking them.
"""

from goldtrace.score.case import Case


def measure(case: Case) -> dict[str, float]:
    ranks = case.gold_ranks
    return {"mrr": 1 / ranks[0] if ranks else 0.0, "oracle_mrr": float(bool(ranks))}
