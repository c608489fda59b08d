"""The Documents section's tables, as text with a heading row. One with nothing to show is empty."""

from collections import Counter

from goldtrace.io.parquet import Row, group_rows
from goldtrace.report.results import QuestionResults
from goldtrace.report.wording import MARKS, MISSING, interval, metric_label, number, p_value
from goldtrace.score.grading.failures import FAILURES

Table = list[list[str]]

_COMPARED = ("Difference", "95% interval", "p (Holm)")
_OF_TRIALS = ("evidence", "answer", "citation_f1", "abstention_accuracy", "budget_used")


def halves(results: QuestionResults) -> Table:
    table = [["Agent, half", "Questions", metric_label(results.primary), *_COMPARED, "p (alone)"]]
    present = [half for half in ("dev", "test") if f"split={half}" in results.strata]
    if len(present) < 2 and not any(corpus["synthetic"] for corpus in results.plan["corpora"]):
        return []
    for half in present:
        for arm in results.ranked_arms:
            if mean := results.means.get((arm, f"split={half}", results.primary)):
                row = results.comparison(arm, stratum=f"split={half}")
                rest = [*_compared(row | {"side": results.side(row)}), p_value(row["p"])] if row else []
                alone = ["baseline" if arm == results.baseline else MISSING, "", "", ""]
                table.append([f"{arm}, {half}", f"{mean['n']:,}", number(mean["mean"]), *(rest or alone)])
    return table


def payoff(rows: list[Row]) -> Table:
    arms = list(group_rows(rows, "arm"))
    by_tag = sorted(group_rows(rows, "tag").items(), key=lambda pair: (bool(pair[0]), -pair[1][0]["gain"]))
    table = [["Tag (questions)", *arms]]
    for tag, own in by_tag:
        cells = {
            row["arm"]: f"{number(row['gain'], '+')} for {row['extra_budget']:+.1f}{MARKS[row['side']]}"
            for row in own
        }
        count = max(row["questions"] for row in own)
        table.append(
            [f"{tag} ({count:,})" if tag else "All questions", *(cells.get(arm, MISSING) for arm in arms)]
        )
    return table if rows else []


def sweep(results: QuestionResults, rows: list[Row]) -> Table:
    heading = ["Agent", *map(str, group_rows(rows, "budget_allowed"))]
    body = [
        [arm, *(number(row[results.primary]) for row in own)] for arm, own in group_rows(rows, "arm").items()
    ]
    return [heading, *body] if rows else []


def without_tools(results: QuestionResults, arm: str, rows: list[Row]) -> Table:
    return [
        ["Without", metric_label(results.primary), *_COMPARED, *map(metric_label, _OF_TRIALS)],
        _reference(results, arm, "nothing"),
        *(_trial(results, row["setting"], row) for row in rows),
    ]


def controls(results: QuestionResults, rows: list[Row]) -> Table:
    """The oracle is handed the gold, so it gets no mark for being better."""
    body = [
        _trial(results, "oracle (given the gold)", row | {"side": 0})
        if row["arm"] == "oracle"
        else _trial(results, row["arm"], row)
        for row in rows
    ]
    heading = ["Control", metric_label(results.primary), *_COMPARED, *map(metric_label, _OF_TRIALS)]
    return [heading, _reference(results, results.baseline, results.baseline), *body] if rows else []


def failures(results: QuestionResults) -> Table:
    counts = Counter((arm, failure) for (arm, _), failure in results.failures.items())
    asked = Counter(arm for arm, _ in results.scores)
    arms = [arm for arm in results.ranked_arms if asked[arm]]
    totals = Counter(results.failures.values())
    commonest = sorted((name for name in FAILURES if totals[name]), key=lambda name: -totals[name])
    return [
        ["Failure", *arms],
        *([name, *(f"{counts[arm, name]:,}" for arm in arms)] for name in commonest),
        ["none", *(f"{asked[arm] - sum(counts[arm, name] for name in commonest):,}" for arm in arms)],
    ]


def _compared(row: Row) -> list[str]:
    return [number(row["delta"], "+") + MARKS[row["side"]], interval(row), p_value(row["p_holm"])]


def _reference(results: QuestionResults, arm: str, label: str) -> list[str]:
    return [label, number(results.mean(arm)), "", "", "", *(number(results.mean(arm, m)) for m in _OF_TRIALS)]


def _trial(results: QuestionResults, label: str, row: Row) -> list[str]:
    return [label, number(row[results.primary]), *_compared(row), *(number(row[m]) for m in _OF_TRIALS)]
