"""Statistics on questions: the payoff of extra budget, the budget sweep, tool ablations and controls."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean

import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows
from goldtrace.report.results import SUITE, QuestionResults
from goldtrace.report.wording import stratum_label
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.statistics import groups_needed
from goldtrace.score.compare.strata import ALL, members

_ONE_STRATUM = dict.fromkeys(("repo", "kind", "language", "split", "leak_path"), "") | {"tags": ()}


def payoff(results: QuestionResults) -> list[Row]:
    """Each agent's gain over the baseline and the extra budget that it spent, by tag, best agent first.

    `gain` is in the primary metric, and `extra_budget` in units per question.
    """
    spent = {
        (arm, task_id): fmean(ran)
        for arm, by_task in results.answers.items()
        for task_id, repeats in by_task.items()
        if (ran := [row["spent"] for row in repeats if row["end"] != "not_run" and row["spent"] is not None])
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
        if {arm, results.baseline} <= {name for name, _ in spent}
        for stratum, task_ids in strata.items()
        if (row := results.comparison(arm, stratum=stratum)) and not results.failure_in(row)
    ]


def sweep(results: QuestionResults) -> list[Row]:
    """The mean of each metric, for each agent and budget."""
    rows = [
        {"arm": arm, "budget_allowed": int(budget), **means}
        for (arm, budget), means in _means(_trials(results, "budget")).items()
    ]
    return sorted(rows, key=lambda row: (results.ranked_arms.index(row["arm"]), row["budget_allowed"]))


def without_tools(results: QuestionResults) -> list[Row]:
    """Each agent without each of its tools, against itself with all of them. The worst loss comes first."""
    rows = _against(results, _trials(results, "without"), None)
    return sorted(rows, key=lambda row: (results.ranked_arms.index(row["arm"]), row["delta"], row["setting"]))


def controls(results: QuestionResults) -> list[Row]:
    return _against(results, _trials(results, "control"), results.baseline)


def _trials(results: QuestionResults, experiment: str) -> pa.Table:
    return results.table("trials").filter(pc.field("experiment") == experiment)


def _means(trials: pa.Table) -> dict[tuple[str, str], Row]:
    """The number of questions and the mean of each metric, by arm and setting."""
    grouped = trials.group_by(["arm", "setting", "metric"], use_threads=False).aggregate([("value", "list")])
    means: dict[tuple[str, str], Row] = {}
    for row in grouped.to_pylist():
        own = means.setdefault((row["arm"], row["setting"]), {"questions": len(row["value_list"])})
        own[row["metric"]] = round(fmean(row["value_list"]), 10)
    return means


def _against(results: QuestionResults, trials: pa.Table, base: str | None) -> list[Row]:
    """Each trial's means, and its paired difference from `base` or else from its own agent."""
    means = _means(trials)
    if not means:
        return []
    bases = {f"{arm} {setting}": base or arm for arm, setting in means}
    tried = trials.filter(pc.field("metric") == results.primary).to_pylist()
    scores = [row | {"arm": f"{row['arm']} {row['setting']}"} for row in tried] + [
        {"task_id": task_id, "arm": arm, "metric": results.primary, "value": values[results.primary]}
        for (arm, task_id), values in results.scores.items()
        if arm in bases.values()
    ]
    compared = _compared(results, scores, bases)
    return [
        {"arm": arm, "setting": setting, **own} | row
        for (arm, setting), own in means.items()
        if (row := compared.get(f"{arm} {setting}"))
    ]


def _compared(results: QuestionResults, scores: Iterable[Row], bases: dict[str, str]) -> dict[str, Row]:
    from goldtrace.score.compare.stage import compare  # loads pandas

    arms = [*dict.fromkeys(bases.values()), *bases]
    settings = replace(CompareSettings(**results.config["compare"]), baseline=arms[0], variants=bases)
    tasks = [task | _ONE_STRATUM for task in results.tasks]
    rows = compare(tasks, from_rows(scores, schemas.SCORES), arms, results.directions, settings).comparisons
    rivals = Counter(bases.values())
    return {
        row["arm"]: {key: row[key] for key in ("baseline", "delta", "ci_low", "ci_high", "p", "p_holm")}
        | {"wins": row["wins"], "losses": row["losses"], "side": results.side(row)}
        | {"too_few": row["groups"] < groups_needed(rivals[row["baseline"]], results.alpha)}
        for row in rows.filter(pc.field("stratum") == ALL).to_pylist()
    }
