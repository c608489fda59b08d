"""`definition_precision@8k`, `_recall` and `_f1`: definitions with a packed line against the gold ones."""

from itertools import groupby

from goldtrace.score.case import Case, set_overlap
from goldtrace.score.settings import budget_label
from goldtrace.tasks.validate.spans import definitions_within


def measure(case: Case) -> dict[str, float]:
    gold = {(row["path"], row["definition"]) for row in case.gold_rows if row["definition"]}
    if not gold:
        return {}
    returned = set()
    for excerpt, tokens, _ in case.packed_snippets:
        definitions = case.files.definitions(excerpt.path)
        for _, run in groupby(enumerate(excerpt.lines_within(tokens)), key=lambda pair: pair[1] - pair[0]):
            lines = [line for _, line in run]
            returned |= {
                (excerpt.path, name) for name in definitions_within(lines[0], lines[-1], definitions)
            }
    label = budget_label(case.settings.snippet_budget)
    return {f"definition_{name}@{label}": value for name, value in set_overlap(returned, gold).items()}
