"""The verdict: which arms beat the baseline, by how much, and what to know before trusting that."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from goldtrace.answering.settings import DEFAULT_ANSWERERS
from goldtrace.io.parquet import Row
from goldtrace.report.blocks import (
    EVERYWHERE,
    HTML,
    Block,
    Cautions,
    Findings,
    Footnote,
    Headline,
    ReportSection,
    Sentences,
)
from goldtrace.report.privacy import Publication
from goldtrace.report.results import ArmFailure, QuestionResults, Results
from goldtrace.report.sections.agents import flag_cautions
from goldtrace.report.wording import (
    counted,
    interval,
    listed,
    metric_label,
    metric_meaning,
    number,
    p_clause,
    standing,
)
from goldtrace.tasks.reasons import DROPPED_IN_AUDIT

_MAX_NAMED_REPOSITORIES = 6
_MAX_ARMS_BY_KIND = 2  # in the headline; every arm's finding has its own
_MAX_HIDDEN_MRR = 0.01
_OUTCOMES = {1: "better", 0: "inconclusive", -1: "worse"}
_VIEW_SENTENCES = {
    "wanted": " Only the sort of file that a task asks for is scored.",
    "by_origin": " On mined tasks, only the sort of file that a task asks for is scored.",
    "all": "",
}
_ON_CODE = (
    "An arm is one retriever. Each task is a past change: every arm searched the repository as it was just "
    "before, and the files that the change touched are the gold."
)
_ON_QUESTIONS = (
    "An arm is one agent. It searches a folder of documents within a budget, and answers with citations or "
    "abstains."
)


class Finding(NamedTuple):
    arm: str
    outcome: str
    """better, worse, mixed (the kinds of task disagree), inconclusive, too_few, failed, or oracle."""
    claim: str
    evidence: str
    kinds: Mapping[str, str] = {}
    """better, worse or inconclusive on each kind of task, if there are several."""


class RunVerdict(NamedTuple):
    headline: str
    findings: list[Finding]
    cautions: list[str]


def _facts(results: Results) -> Row:
    headline, findings, cautions = verdict(results, with_errors=True)
    return {
        "verdict": headline,
        "scope": scope_sentence(results),
        "findings": [finding._asdict() for finding in findings],
        "cautions": cautions,
        "baseline": results.baseline,
        "primary_metric": results.primary,
        **(
            {}
            if results.is_questions
            else {"given": results.config["run"]["given"], "roles": roles_of(results)}
        ),
        "tasks": len(results.tasks),
        "tasks_by_kind": dict(sorted(Counter(task["kind"] for task in results.tasks).items())),
    }


def _blocks(facts: Row) -> Iterator[Block]:
    opening = "" if facts.get("is_alone", True) else "On documents: "
    yield Headline(opening + facts["verdict"], facts["scope"], shows=EVERYWHERE)
    terms = _ON_QUESTIONS if "is_alone" in facts else _ON_CODE
    yield Footnote(f"{terms} {_definition(facts['primary_metric'])}", shows=HTML)
    yield Cautions(facts["cautions"], shows=EVERYWHERE)
    yield Findings(facts["findings"])


def _page_blocks(results: Results, facts: Row) -> Iterator[Block]:
    if facts["findings"]:
        yield Footnote(
            f"A difference is called clear when its p is below {results.alpha}. Each p is corrected for the "
            "number of arms and the intervals are not, so an unclear difference can have an interval that "
            "misses zero."
            + " The p of one kind of task is also corrected for the number of kinds."
            * any(finding.get("kinds") for finding in facts["findings"])
        )
    if "questions" in facts and not results.is_questions:
        yield Sentences(f"On documents: {facts['questions']['verdict']}")


def _published(results: Results, publication: Publication) -> Iterator[Block]:
    # The report's cautions, and the reason why an arm was not run, may quote errors.
    headline, findings, _ = verdict(results)
    if any(map(results.absence, results.arms)):
        headline = "Some arms were not run."
    facts, sources = publication.facts, publication.facts["sources"]
    scope = counted(facts["tasks"], results.noun) + f" (the {facts['split']} split)" * (
        facts["split"] != "all"
    )
    scope += f" from {listed([source['name'] for source in sources])}." if sources else "."
    yield Headline(
        "On documents: " * results.is_questions + headline,
        scope if results.is_questions else f"{scope} {_given_sentence(results)}",
    )
    yield Footnote(f"An arm is one retriever or agent. {_definition(results.primary)}")
    synthetic = [source["name"] for source in sources if source["synthetic"]]
    cautions = [f"Synthetic and model-written: {listed(synthetic)}."] * bool(synthetic)
    cautions += [
        f"{source['name']} is in the training data of {listed(source['in_training_of'])}."
        for source in sources
        if source.get("in_training_of")
    ]
    yield Cautions(cautions + _filter_cautions(results), "manifest.json")
    yield Findings([finding._asdict() for finding in findings])


SECTION = ReportSection("verdict", "", _facts, _blocks, _page_blocks, _published)


def _definition(metric: str) -> str:
    return f"{metric_label(metric)} is {meaning}." if (meaning := metric_meaning(metric)) else ""


def _given_sentence(results: Results) -> str:
    given = "dropped from" if results.config["run"]["given"] == "drop" else "kept in"
    return f"Files given with a query are {given} rankings.{_VIEW_SENTENCES[roles_of(results)]}"


def roles_of(results: Results) -> str:
    """The view that the verdict rests on: wanted, all, or by_origin where each task has its default."""
    return results.view or "by_origin"


def scope_sentence(results: Results) -> str:
    if isinstance(results, QuestionResults):
        return _question_scope(results)
    repos = sorted({task["repo"] for task in results.tasks})
    where = listed(repos) if len(repos) <= _MAX_NAMED_REPOSITORIES else f"{len(repos)} repositories"
    split = results.config["splits"]["use"]
    frozen = results.provenance.get("frozen")
    origin = f"Frozen set {frozen['name']} ({frozen['sha256'][:12]}). " if frozen else ""
    if results.config.get("one_snapshot"):
        where += ", all on one snapshot of each repository"
    return origin + (
        f"{counted(len(results.tasks), 'task')}{'' if split == 'all' else f' (the {split} split)'} from "
        f"{counted(len({task['group_id'] for task in results.tasks}), 'change')} in {where}. "
        + _given_sentence(results)
    )


def _question_scope(results: QuestionResults) -> str:
    split, questions = results.config["splits"]["use"], results.questions.values()
    suites, corpora = (sorted({question[key] for question in questions}) for key in ("suite", "corpus"))
    return (
        f"{counted(len(questions), 'question')}{'' if split == 'all' else f' (the {split} half)'} on "
        f"{listed(corpora)}, from the suite{'s' * (len(suites) > 1)} {listed(suites)}."
    )


def verdict(results: Results, with_errors: bool = False) -> RunVerdict:
    """The headline, a finding for each arm, and the cautions.

    An arm's error may hold private text, so the headline and the findings quote it only `with_errors`.
    """
    rows = [row for arm in results.ranked_arms if (row := results.comparison(arm))]
    findings = [_with_kinds(results, _finding(results, row, with_errors)) for row in rows]
    headline = _headline(
        results, [finding for finding in findings if finding.outcome != "oracle"], with_errors
    )
    if frozen := results.provenance.get("frozen"):
        headline = f"Exploratory: {headline}" if frozen["departures"] else headline
        findings = [
            f if _planned(results, f.arm) else f._replace(claim=f"Exploratory: {f.claim}") for f in findings
        ]
    return RunVerdict(
        headline, findings, _cautions(results) + flag_cautions(results) + _plan_cautions(results)
    )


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


def _failed(results: Results, failure: ArmFailure, with_error: bool) -> str:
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
    return " ".join(
        failures if failures and not others else [_comparison_headline(results, others), *failures]
    )


def _comparison_headline(results: Results, findings: list[Finding]) -> str:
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
    has_plan = any(_planned(results, arm) for arm in results.arms)
    names = {f.arm: f.arm + " (exploratory)" * (has_plan and not _planned(results, f.arm)) for f in findings}
    # An arm that is behind is never called simply worse if there is more to say.
    uneven = [f for f in findings if f.outcome == "mixed"]
    uneven += [f for f in findings if f.kinds and results.by_kind(f.arm).exceptions]
    by_job = [f"{names[f.arm]} {_by_job(results, f)}." for f in uneven[:_MAX_ARMS_BY_KIND]]
    if rest := [names[f.arm] for f in uneven[_MAX_ARMS_BY_KIND:]]:
        by_job.append(f"For {listed(rest)} too, it depends on the kind of task.")
    better = [names[f.arm] for f in findings if f.outcome == "better"]
    worse = [names[f.arm] for f in findings if f.outcome == "worse" and f not in uneven]
    behind = f"; {listed(worse)} {'is' if len(worse) == 1 else 'are'} worse" if worse else ""
    if better:
        verb = "beats" if len(better) == 1 else "beat"
        opening = f"{listed(better)} {verb} the baseline, {baseline}, on {metric}."
    elif all(finding.outcome == "too_few" for finding in findings):
        opening = f"There are too few {results.noun}s to tell whether any arm beats the baseline, {baseline}."
    elif uneven:
        return f"On {metric}, {' '.join(by_job).removesuffix('.')}{behind}."
    else:
        opening = f"No arm clearly beats the baseline, {baseline}, on {metric}{behind}."
    return " ".join([opening, *by_job])


def _by_job(results: Results, finding: Finding) -> str:
    """What is said of an arm whose kinds of task disagree, or are not all told by its pooled result."""
    found, baseline = results.by_kind(finding.arm), results.label(results.baseline)
    if finding.outcome == "mixed":
        both_win = {"better", "worse"} <= set(finding.kinds.values())
        how = "win at different jobs" if both_win else "compare differently from job to job"
        return f"and {baseline} {how}: {finding.arm} {standing(found.kinds)}"
    pooled = {"better": "beats", "worse": "trails"}.get(finding.outcome, "is not clearly different from")
    return f"{pooled} {baseline} overall, but {standing(found.exceptions)}"


def _with_kinds(results: Results, finding: Finding) -> Finding:
    """A pooled finding with the result on each kind of task, which replaces it where those disagree."""
    if finding.outcome in ("oracle", "failed", "too_few"):
        return finding
    found = results.by_kind(finding.arm)
    finding = finding._replace(kinds={one.kind: _OUTCOMES[one.side] for one in found.kinds})
    evidence = " ".join(
        f"{one.kind}: {counted(one.comparison['n'], results.noun)}, 95% interval {interval(one.comparison)}, "
        f"{p_clause(one.p)}."
        for one in (found.kinds if found.disagree else found.exceptions)
    )
    if found.disagree:
        finding = finding._replace(outcome="mixed")
        return finding._replace(claim=f"{finding.arm} {_by_job(results, finding)}.", evidence=evidence)
    if found.exceptions:
        claim = f"{finding.claim} But it {standing(found.exceptions)}."
        return finding._replace(claim=claim, evidence=f"{finding.evidence} {evidence}")
    return finding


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
        claim = f"{arm} scores {means}, but there are too few {results.noun}s to tell."
        return Finding(arm, "too_few", claim, results.too_few_evidence(row))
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
    """Cautions on models that were trained on the run's repositories, one for each set of those."""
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
    cautions = _question_cautions(results) if isinstance(results, QuestionResults) else []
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
    return cautions + _depth_cautions(results) + _filter_cautions(results)


def _depth_cautions(results: Results) -> list[str]:
    """Whether unwanted files filled rankings so far that the cut at `run.depth` could hide a good rank."""
    if not results.tasks or results.view == "all":
        return []
    depth, at_stake = results.config["run"]["depth"], {}
    for arm in results.arms:
        ranks = results.first_ranks(arm)
        if missed := [task for task, rank in ranks.items() if rank == math.inf]:
            returned, scored = results.scored_files(arm, "all"), results.scored_files(arm)
            # At best, gold came next after the cut. Only what is gained over a full ranking is down to roles.
            gains = (1 / (len(scored[t]) + 1) - 1 / (depth + 1) for t in missed if len(returned[t]) >= depth)
            at_stake[arm] = sum(gains) / len(ranks)
    if not (arms := [arm for arm, most in at_stake.items() if most >= _MAX_HIDDEN_MRR]):
        return []
    remedy = "give longer rankings" if results.scored_runs else "raise run.depth"
    return [
        f"On some tasks the top {depth:,} of {listed(arms)} is mostly files of other sorts, and gold may lie "
        f"just below. That could hide up to {number(max(at_stake.values()))} MRR: {remedy}."
    ]


def _filter_cautions(results: Results) -> list[str]:
    if (candidates := results.config["run"]["candidates"]) == "all":
        return []
    return [f"Rankings were filtered to {candidates} only. That is a diagnostic, and not how arms are used."]


def _question_cautions(results: QuestionResults) -> list[str]:
    cautions = []
    if made_up := [corpus["name"] for corpus in results.plan["corpora"] if corpus["synthetic"]]:
        cautions.append(
            f"Synthetic and model-written: the documents of {listed(made_up)}, and the questions that ship "
            "with them. To learn what works on your own documents, run `goldtrace run --suite FILE`."
        )
    if plain := [arm for arm in results.arms if results.settings_of(arm)["ranker"] in DEFAULT_ANSWERERS]:
        verbs = "is deterministic and uses" if len(plain) == 1 else "are deterministic and use"
        cautions.append(f"{listed(plain)} {verbs} no model.")
    if results.notes:
        cautions.append(
            f"Reading the documents met {counted(len(results.notes), 'problem')}; the report and summary.md "
            "give each file and line."
        )
    return cautions
