"""`acc@k`: whether the top k hold as many gold files as they could."""

from goldtrace.score.case import Case


def measure(case: Case) -> dict[str, float]:
    return {f"acc@{k}": float(case.found(k) == min(k, len(case.gold))) for k in case.settings.cutoffs}
