"""`duplicate_rate@10`: the share of the top ten whose text nearly repeats that of a higher one."""

from goldtrace.score.case import Case
from goldtrace.score.packing import Excerpt

LOWER_IS_BETTER = True
DEPTH = 10
SIMILARITY = 0.8  # Jaccard, on lines without their indentation


def measure(case: Case) -> dict[str, float]:
    snippets = list(case.snippets(DEPTH))
    repeats = sum(any(_alike(one, other) for other in snippets[:at]) for at, one in enumerate(snippets))
    return {f"duplicate_rate@{DEPTH}": 1.0 if case.failed else repeats / max(len(snippets), 1)}


def _alike(one: Excerpt, other: Excerpt) -> bool:
    fewer, more = sorted((len(one.distinct_lines), len(other.distinct_lines)))
    if fewer < SIMILARITY * more:
        return False
    shared = len(one.distinct_lines & other.distinct_lines)
    return shared >= SIMILARITY * (fewer + more - shared)
