"""The verdict in words: who beats the baseline, by how much, and how surely."""

from collections import Counter
from typing import NamedTuple

from goldtrace.io.parquet import Row
from goldtrace.report.agents import flag_cautions
from goldtrace.report.questions.section import question_cautions
from goldtrace.report.results import Failure, QuestionResults, Results
from goldtrace.report.wording import (
    counted,
    interval,
    listed,
    metric_label,
    number,
    p_clause,
    too_few_evidence,
)
from goldtrace.tasks.reasons import DROPPED_IN_AUDIT


class Finding(NamedTuple):
    arm: str
    outcome: str
    """better, worse, inconclusive, too_few, failed, or oracle."""
    claim: str
    evidence: str


class Verdict(NamedTuple):
    headline: str
    findings: list[Finding]
    cautions: list[str]


def verdict(results: Results, with_errors: bool = False) -> Verdict:
    """An arm's error may hold private text, so the headline and the findings quote it only `with_errors`."""
    rows = [row for arm in results.ranked_arms if (row := results.comparison(arm))]
    findings = [_finding(results, row, with_errors) for row in rows]
    headline = _headline(
        results, [finding for finding in findings if finding.outcome != "oracle"], with_errors
    )
    if frozen := results.provenance.get("frozen"):
        headline = f"Exploratory: {headline}" if frozen["departures"] else headline
        findings = [
            f if _planned(results, f.arm) else f._replace(claim=f"Exploratory: {f.claim}") for f in findings
        ]
    return Verdict(headline, findings, _cautions(results) + flag_cautions(results) + _plan_cautions(results))


def _planned(results: Results, arm: str) -> bool:
    frozen = results.provenance.get("frozen")
    return not frozen or arm in frozen["planned_arms"]


def _plan_cautions(results: Results) -> list[str]:
    frozen, cautions = results.provenance.get("frozen"), []
    if frozen and frozen["departures"]:
        cautions.append(
            f"This run departs from the frozen plan, so it is exploratory: {'; '.join(frozen['departures'])}."
        )
    elif unplanned := [arm for arm in results.arms if not _planned(results, arm)]:
        cautions.append(f"Not in the frozen plan, and so exploratory: {listed(unplanned)}.")
    if frozen and (frozen["test_uses"] or 0) > 1:
        cautions.append(
            f"The test split has now been run with {frozen['test_uses']} different set-ups, "
            "and the best of several flatters itself. The set's test_uses.jsonl lists them."
        )
    if marked := len(results.provenance.get("audited_out", ())):
        dropped = sum(row["count"] for row in results.rows("funnel") if row["reason"] == DROPPED_IN_AUDIT)
        if dropped < marked:
            cautions.append(
                f"Of {counted(marked, 'row')} marked drop in the audit, {marked - dropped} matched no task."
            )
    return cautions


def _failed(results: Results, failure: Failure, with_error: bool) -> str:
    error = f" ({failure.error})" * with_error
    return f"failed on {failure.failed:,} of {counted(failure.asked, results.noun)}{error}"


def _headline(results: Results, findings: list[Finding], with_errors: bool) -> str:
    baseline = results.label(results.baseline)
    if failure := results.failing.get(results.baseline):
        return f"The baseline, {baseline}, {_failed(results, failure, with_errors)}, so there is no verdict."
    failures = [
        f"{f.arm} {_failed(results, results.failing[f.arm], with_errors)}, so there is no verdict on it."
        for f in findings
        if f.outcome == "failed"
    ]
    others = [finding for finding in findings if finding.outcome != "failed"]
    return " ".join(failures if failures and not others else [_standing(results, others), *failures])


def _standing(results: Results, findings: list[Finding]) -> str:
    baseline, metric = results.label(results.baseline), metric_label(results.primary)
    if absence := results.absence(results.baseline):
        return f"The baseline, {baseline}, was not run ({absence}), so there is no verdict."
    if results.mean(results.baseline) is None:
        return f"No {results.noun} here has a value of {metric}, so there is no verdict."
    if not findings:
        more = "Its variants are under Ablations." if results.variants else "Add an arm to compare it with."
        if absent := [f"{arm} was not run ({why})." for arm in results.arms if (why := results.absence(arm))]:
            more = " ".join(absent)
        return f"{baseline} scores {number(results.mean(results.baseline))} {metric}. {more}"
    mixed = any(_planned(results, arm) for arm in results.arms)
    findings = [
        f._replace(arm=f"{f.arm} (exploratory)") if mixed and not _planned(results, f.arm) else f
        for f in findings
    ]
    better, worse = ([f.arm for f in findings if f.outcome == outcome] for outcome in ("better", "worse"))
    if better:
        verb = "beats" if len(better) == 1 else "beat"
        return f"{listed(better)} {verb} the baseline, {baseline}, on {metric}."
    if all(finding.outcome == "too_few" for finding in findings):
        return f"There are too few {results.noun}s to tell whether any arm beats the baseline, {baseline}."
    behind = f"; {listed(worse)} {'is' if len(worse) == 1 else 'are'} worse" if worse else ""
    return f"No arm clearly beats the baseline, {baseline}, on {metric}{behind}."


def _finding(results: Results, row: Row, with_errors: bool) -> Finding:
    arm, baseline = row["arm"], row["baseline"]
    means = f"{number(results.mean(arm))} against {number(results.mean(baseline))}"
    if results.not_run(arm) or results.not_run(baseline):
        means = f"{number(row['delta'], '+')} on the {counted(row['n'], results.noun)} that both ran"
    if results.is_oracle(arm):
        claim = (
            f"{results.label(arm)} is handed the gold files, so its score is a bound and no result: {means}."
        )
        return Finding(arm, "oracle", claim, "")
    baseline = results.label(baseline)
    if failure := results.failure_in(row):
        whose, other = (arm, baseline) if failure.arm == arm else (baseline, arm)
        claim = f"{whose} {_failed(results, failure, with_errors)}, so it is not compared with {other}."
        return Finding(arm, "failed", claim, "")
    if results.is_too_few(row):
        return Finding(
            arm,
            "too_few",
            f"{arm} scores {means}, but there are too few {results.noun}s to tell.",
            too_few_evidence(row["groups"], results.groups_needed(row), results.rivals(row), results.unit),
        )
    evidence = (
        f"95% interval {interval(row)}, {p_clause(row['p_holm'])}. "
        f"Better on {counted(row['wins'], results.noun)}, worse on {row['losses']:,}."
    )
    if side := results.side(row):
        outcome, verb = ("better", "beats") if side > 0 else ("worse", "trails")
        return Finding(
            arm, outcome, f"{arm} {verb} {baseline} by {number(abs(row['delta']))} ({means}).", evidence
        )
    if not row["wins"] and not row["losses"]:
        return Finding(
            arm, "inconclusive", f"{arm} scores the same as {baseline} on every {results.noun}.", ""
        )
    if row["detectable"]:
        evidence += (
            f" There are too few {results.noun}s to tell differences under about {number(row['detectable'])}."
        )
    claim = f"{arm} is not clearly different from {baseline}: {number(row['delta'], '+')} ({means})."
    return Finding(arm, "inconclusive", claim, evidence)


def _training_cautions(results: Results, repositories: list[Row]) -> list[str]:
    """One for each set of repositories, with all the arms whose models have seen just those."""
    by_repositories: dict[tuple[str, ...], list[str]] = {}
    for arm in results.all_arms:
        if seen := tuple(repo["name"] for repo in repositories if arm in repo.get("trained_on", ())):
            by_repositories.setdefault(seen, []).append(arm)
    return [
        f"{listed(arms)} {'was' if len(arms) == 1 else 'were'} trained on {listed(list(seen))}. "
        "Scores there may be higher than on a repository that the model has not seen."
        for seen, arms in by_repositories.items()
    ]


def _cautions(results: Results) -> list[str]:
    """What a reader must know before trusting the headline."""
    cautions = question_cautions(results) if isinstance(results, QuestionResults) else []
    repositories = results.provenance["repositories"]
    with_tasks = {task["repo"] for task in results.tasks}
    if sample := [repo["name"] for repo in repositories if repo["sample"]]:
        cautions.append(
            f"The repository '{sample[0]}' is a small, synthetic, model-written sample. It shows how "
            "goldtrace works, not which arm is best: for that, run `goldtrace run PATH` on your own."
        )
    cautions += _training_cautions(results, [repo for repo in repositories if repo["name"] in with_tasks])
    if empty := [repo["name"] for repo in repositories if repo["name"] not in with_tasks]:
        cautions.append(f"No task came from {listed(empty)}; rejects.parquet says why.")
    for arm, outcomes in results.outcomes.items():
        name, noun = results.label(arm), results.noun
        if errors := Counter(outcome["error"] for outcome in outcomes if outcome["status"] == "failed"):
            error = f"{'most often: ' * (len(errors) > 1)}{errors.most_common(1)[0][0]}"
            cautions.append(
                f"{name} failed on {counted(errors.total(), noun)} ({error}), where it gets the worst score."
            )
        if results.mean(arm, "mrr") == 0 and any(outcome["status"] == "ok" for outcome in outcomes):
            cautions.append(f"{name} named no gold file on any {noun}.")
        if left_out := results.not_run(arm):
            rest = (
                "It has no score."
                if results.absence(arm)
                else f"Its figures are for the other {noun}s alone."
            )
            cautions.append(
                f"{name} was not run on {len(left_out):,} of {counted(len(outcomes), noun)} "
                f"({left_out[0]['error']}). {rest}"
            )
    if (candidates := results.config["run"]["candidates"]) != "all":
        cautions.append(
            f"Rankings were filtered to {candidates} only. That is a diagnostic, and raises every score."
        )
    return cautions
