"""Where more steps pay for the budget that they take: each agent against the baseline, tag by tag."""

from statistics import fmean

from goldtrace.io.parquet import Row
from goldtrace.report.results import SUITE, QuestionResults
from goldtrace.report.wording import listed, number, stratum_label
from goldtrace.score.compare.strata import ALL, members


def payoff(results: QuestionResults) -> list[Row]:
    """`gain` is in the primary metric, and `extra_budget` in units a question. The best agent is first."""
    spent = {
        (arm, task_id): fmean(ran)
        for arm, by_task in results.answers.items()
        for task_id, repeats in by_task.items()
        if (ran := [row["spent"] for row in repeats if row["end"] != "not_run"])
    }
    strata = {
        stratum: [results.tasks[place]["task_id"] for place in places]
        for stratum, places in members(results.tasks).items()
        if stratum == ALL or (stratum.startswith("tag=") and not stratum.startswith(SUITE))
    }
    return [
        {"arm": arm, "tag": None if stratum == ALL else stratum_label(stratum), "questions": row["n"]}
        | {"gain": row["delta"], "side": results.side(row), "too_few": results.is_too_few(row)}
        | {key: row[key] for key in ("ci_low", "ci_high", "p_holm")}
        | {
            "extra_budget": fmean(
                spent[arm, task_id] - spent[results.baseline, task_id]
                for task_id in task_ids
                if (arm, task_id) in spent and (results.baseline, task_id) in spent
            )
        }
        for arm in results.ranked_arms
        for stratum, task_ids in strata.items()
        if (row := results.comparison(arm, stratum=stratum)) and not results.failure_in(row)
    ]


def payoff_in_words(rows: list[Row], baseline: str) -> str:
    """Of the best agent that spends more than the baseline."""
    best = next((row for row in rows if row["tag"] is None and row["extra_budget"] > 0), None)
    if best is None:
        return f"No agent spends more budget than {baseline}." if rows else ""
    tagged = sorted(
        (row for row in rows if row["arm"] == best["arm"] and row["tag"]), key=lambda r: -r["gain"]
    )
    judged = [row for row in tagged if not row["too_few"]]
    groups = {
        "That clearly pays on": [row for row in judged if row["side"] > 0],
        "It gains, but not clearly, on": [row for row in judged if not row["side"] and row["gain"] > 0],
        "It gains nothing on": [row for row in judged if not row["side"] and row["gain"] <= 0],
        "It clearly loses on": [row for row in judged if row["side"] < 0],
    }
    sentences = [
        f"{best['arm']}, the best agent that spends more than {baseline}, takes {best['extra_budget']:.1f} "
        f"more units a question for {number(best['gain'], '+')} overall.",
        *(f"{opening} {listed([_with_gain(row) for row in own])}." for opening, own in groups.items() if own),
    ]
    if few := [row["tag"] for row in tagged if row["too_few"]]:
        sentences.append(f"There are too few questions to tell on {listed(few)}.")
    return " ".join(sentences)


def _with_gain(row: Row) -> str:
    return f"{row['tag']} ({number(row['gain'], '+')})"
