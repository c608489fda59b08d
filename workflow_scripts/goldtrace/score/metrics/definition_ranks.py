"""`definition_mrr` and `definition_acc@k`: as for files, over the ranking of functions and methods."""

from goldtrace.score.case import Case


def measure(case: Case) -> dict[str, float]:
    gold = case.gold_functions
    if not gold:
        return {}
    ranks = [rank for rank, function in enumerate(case.functions, start=1) if function[:2] in gold]
    return {"definition_mrr": 1 / ranks[0] if ranks else 0.0} | {
        f"definition_acc@{k}": float(sum(rank <= k for rank in ranks) == min(k, len(gold)))
        for k in case.settings.cutoffs
    }
