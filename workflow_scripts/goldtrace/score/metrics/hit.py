"""`hit@k`: whether the top k hold any gold file."""

from goldtrace.score.case import Case


def measure(case: Case) -> dict[str, float]:
    return {f"hit@{k}": float(case.found(k) > 0) for k in case.settings.cutoffs}
