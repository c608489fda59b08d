"""`map`: the mean, over all gold files, of the precision at the rank of each; zero for one not returned."""

from goldtrace.score.case import Case


def measure(case: Case) -> dict[str, float]:
    return {"map": sum(found / rank for found, rank in enumerate(case.gold_ranks, start=1)) / len(case.gold)}
