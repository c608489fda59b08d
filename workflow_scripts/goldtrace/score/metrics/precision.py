"""`precision@k`: the share of gold among the top k, or among all returned if they are fewer.

`f0.5@k` combines it with `recall@k`, and weighs precision the more.
"""

from goldtrace.score.case import Case, f_score


def measure(case: Case) -> dict[str, float]:
    values = {}
    for k in case.settings.cutoffs:
        precision = case.found(k) / min(k, len(case.hits)) if case.hits else 0.0
        values[f"precision@{k}"] = precision
        values[f"f0.5@{k}"] = f_score(precision, case.found(k) / len(case.gold), beta=0.5)
    return values
