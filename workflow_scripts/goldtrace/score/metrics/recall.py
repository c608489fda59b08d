"""`recall@k`: the share of the gold files that the top k hold."""

from goldtrace.score.case import Case


def measure(case: Case) -> dict[str, float]:
    return {f"recall@{k}": case.found(k) / len(case.gold) for k in case.settings.cutoffs}
