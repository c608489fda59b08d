"""`line_precision@8k`, `line_recall@8k`, `line_f1@8k`: packed lines against the lines of the gold spans."""

from goldtrace.score.case import Case, overlap
from goldtrace.score.settings import budget_label


def measure(case: Case) -> dict[str, float]:
    spans: dict[str, list[range]] = {}
    for row in case.gold_rows:
        if row["start_line"]:
            spans.setdefault(row["path"], []).append(range(row["start_line"], row["end_line"] + 1))
    if not spans:
        return {}
    returned = shared = 0
    for excerpt, tokens, _ in case.packed_snippets:
        lines = excerpt.lines_within(tokens)
        returned += len(lines)
        if gold := spans.get(excerpt.path):
            shared += sum(any(line in span for span in gold) for line in lines)
    values = overlap(shared, returned, sum(map(_covered, spans.values())))
    return {
        f"line_{name}@{budget_label(case.settings.snippet_budget)}": value for name, value in values.items()
    }


def _covered(spans: list[range]) -> int:
    total = reached = 0
    for span in sorted(spans, key=lambda span: span.start):
        total += max(0, span.stop - max(span.start, reached))
        reached = max(reached, span.stop)
    return total
