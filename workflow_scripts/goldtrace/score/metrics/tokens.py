"""`tokens@8k`: the tokens handed over within the budget. A failure costs the whole budget."""

from goldtrace.score.case import Case
from goldtrace.score.settings import budget_label

LOWER_IS_BETTER = True


def measure(case: Case) -> dict[str, float]:
    budget = case.settings.snippet_budget
    spent = budget if case.failed else sum(item.all_tokens for item in case.packed_snippets)
    return {f"tokens@{budget_label(budget)}": float(spent)}
