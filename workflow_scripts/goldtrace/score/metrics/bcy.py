"""`bcy@8k`, budgeted context yield: the share of gold files of which any text fits in the budget."""

from goldtrace.score.case import Case
from goldtrace.score.packing import pack
from goldtrace.score.settings import budget_label


def measure(case: Case) -> dict[str, float]:
    # Files below the last gold one cannot change the result, so they are never read.
    depth = max((rank for rank in case.gold_ranks if rank <= case.settings.packed_files), default=0)
    values = {}
    for budget in case.settings.budgets:
        packed = pack((case.files.excerpt(hit["path"]) for hit in case.hits[:depth]), budget)
        covered = sum(item.content_tokens > 0 and item.excerpt.path in case.gold for item in packed)
        values[f"bcy@{budget_label(budget)}"] = covered / len(case.gold)
    return values
