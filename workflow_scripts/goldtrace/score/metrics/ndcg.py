"""`ndcg@k`: gold files discounted by log2(rank + 1), as a share of the best that is possible."""

import math
from collections.abc import Iterable

from goldtrace.score.case import Case


def measure(case: Case) -> dict[str, float]:
    return {
        f"ndcg@{k}": _gain(case.gold_ranks, k) / _gain(range(1, len(case.gold) + 1), k)
        for k in case.settings.cutoffs
    }


def _gain(ranks: Iterable[int], k: int) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks if rank <= k)
