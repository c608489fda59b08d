"""What only questions on documents have: budgets, tools, controls, failures and abstentions."""

from collections import Counter
from collections.abc import Iterator

from goldtrace.io.parquet import Row
from goldtrace.report.published.names import PublishedNames
from goldtrace.report.published.sheet import PublishedTable, counted_rows, picked
from goldtrace.report.questions import trials
from goldtrace.report.questions.payoff import payoff
from goldtrace.report.results import QuestionResults
from goldtrace.score.compare.strata import ALL


def question_sheets(results: QuestionResults, names: PublishedNames) -> Iterator[PublishedTable]:
    rows = [
        {"arm": row["arm"], "stratum": names.stratum(f"tag={row['tag']}") if row["tag"] else ALL}
        | picked(row, "questions", "gain", "ci_low", "ci_high", "p_holm", "side", "extra_budget")
        for row in payoff(results)
    ]
    yield PublishedTable("payoff", "Gain over the baseline, and the budget that it took, by tag", rows)
    yield PublishedTable("budgets", "Means under each budget", trials.sweep(results))
    rows = [
        {"arm": row["arm"], "tool": row["setting"]} | _tried(row) for row in trials.without_tools(results)
    ]
    yield PublishedTable("tools", "Each agent without one tool, against itself", rows)
    rows = [{"control": row["arm"]} | _tried(row) for row in trials.controls(results)]
    yield PublishedTable("controls", "Answers that no agent gave, against the baseline", rows)

    failures = Counter(
        (arm, results.questions[task_id]["split"], results.failures.get((arm, task_id), "none"))
        for arm, task_id in results.scores
    )
    rows = list(counted_rows(("arm", "split", "failure"), failures.items()))
    yield PublishedTable("failures", "Answers by half and class of failure", rows)
    yield PublishedTable(
        "abstention", "Abstentions on questions with an answer and without", _abstentions(results)
    )


def _tried(row: Row) -> Row:
    return {column: value for column, value in row.items() if column not in ("arm", "setting")}


def _abstentions(results: QuestionResults) -> list[Row]:
    cases: dict[tuple[str, str, bool], list[bool]] = {}
    for arm, task_id in results.scores:
        question = results.questions[task_id]
        key = (arm, question["split"], bool(question["answer"]))
        cases.setdefault(key, []).append(bool(results.answer(arm, task_id)["abstained"]))
    return [
        {"arm": arm, "split": split, "is_answerable": has, "questions": len(own), "abstained": sum(own)}
        for (arm, split, has), own in sorted(cases.items())
    ]
