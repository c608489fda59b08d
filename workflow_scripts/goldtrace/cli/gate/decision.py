"""The gate's decision on two versions of an arm: better, worse, mixed, inconclusive or failed."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from goldtrace.arms.runner import is_failure
from goldtrace.cli.gate.measures import Measure, percentiles, scored, time_afresh, timed
from goldtrace.cli.gate.versions import Versions
from goldtrace.errors import InputError
from goldtrace.io.parquet import Row
from goldtrace.io.retry import RETRY_NAME, Retry
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.report.results import Results, result_files, run_results
from goldtrace.report.sections.verdict import scope_sentence
from goldtrace.report.wording import counted
from goldtrace.score.compare.kinds import ByKind
from goldtrace.score.compare.statistics import TIE, groups_needed
from goldtrace.workflow.folder import claim_folder
from goldtrace.workflow.jobs.report_spec import ReportSpec
from goldtrace.workflow.plan.plan import Plan

EXIT_REGRESSION = 1
EXIT_FAILED = 2


class GateVerdict(NamedTuple):
    outcome: str
    """better, worse, inconclusive, mixed (kinds of task disagree), or failed (a version did not answer)."""
    regression: bool = False
    """Worse by more than the margin, on all tasks or on one kind."""
    identical: bool = False
    """Every task scored the same."""
    more_tasks: int | None = None
    """About how many more would settle an inconclusive result. With too few changes, the least."""
    settles: float | None = None
    """The size of difference that `more_tasks` is for."""
    changes_needed: int | None = None
    """If the tasks come from too few changes for any verdict, how many it takes."""
    worse_on: Sequence[str] = ()
    """The kinds of task with a clear loss of more than the margin."""


def decide(comparison: Row, side: int, margin: float, alpha: float) -> GateVerdict:
    """The verdict. `side` is 1 if the candidate is clearly better, -1 if clearly worse, and else 0."""
    size, tasks, groups = abs(comparison["delta"]), comparison["n"], comparison["groups"]
    if side:
        return GateVerdict("better" if side > 0 else "worse", regression=side < 0 and size > margin)
    identical = not comparison["wins"] and not comparison["losses"]
    if groups < (needed := groups_needed(1, alpha)):
        more = math.ceil((needed - groups) * tasks / groups)
        return GateVerdict("inconclusive", False, identical, more, changes_needed=needed)
    # Nobody needs to resolve a difference that is inside the margin.
    target = max(size, margin)
    if identical or target <= TIE:
        return GateVerdict("inconclusive", identical=identical)
    # The detectable difference shrinks with the square root of the number of tasks.
    more = math.ceil(tasks * ((comparison["detectable"] or 0) / target) ** 2) - tasks
    # That rule is too hopeful where so few groups differ that the exact test cannot reach alpha.
    least = math.ceil(tasks / groups) if size > margin else 0
    return GateVerdict("inconclusive", more_tasks=max(more, least), settles=target)


def with_kinds(pooled: GateVerdict, found: ByKind, margin: float) -> GateVerdict:
    """The verdict, given each kind of task as well: no gain on one makes up for a clear loss on another."""
    worse_on = [one.kind for one in found.kinds if one.side < 0 and one.size > margin]
    if not (worse_on or found.disagree):
        return pooled
    outcome = "mixed" if found.disagree else "worse"
    return GateVerdict(outcome, pooled.regression or bool(worse_on), worse_on=worse_on)


class VersionFailure(NamedTuple):
    arm: str
    status: str
    """failed, or not_run for an arm that was not ready."""
    error: str
    tasks: int


def failures_in(outcomes: Iterable[Row]) -> list[VersionFailure]:
    """The failures by cause, the commonest first."""
    counts = Counter((row["arm"], row["status"], row["error"] or "") for row in outcomes if is_failure(row))
    return [VersionFailure(*cause, tasks) for cause, tasks in counts.most_common()]


class Decision(NamedTuple):
    versions: Versions
    margin: float
    verdict: GateVerdict
    failures: list[VersionFailure]
    measures: list[Measure]
    """The primary metric's first. Empty after a failure, which would show in them as bad quality."""
    latency: dict[str, dict[str, float]]
    """Percentiles in milliseconds, by arm."""
    scope: str
    cautions: list[str]
    by_kind: ByKind = ByKind()

    @property
    def exit_status(self) -> int:
        return EXIT_FAILED if self.failures else EXIT_REGRESSION if self.verdict.regression else 0

    def as_json(self) -> Row:
        return {
            "format_version": FORMAT_VERSION,
            **self.versions._asdict(),
            **self.verdict._asdict(),
            "exit_status": self.exit_status,
            "margin": self.margin,
            "failures": [failure._asdict() for failure in self.failures],
            "measures": [{"base": m.base, "candidate": m.candidate} | m.comparison for m in self.measures],
            "kinds": [
                {"kind": one.kind, "side": one.side, "p_corrected": one.p} | one.comparison
                for one in self.by_kind.kinds
            ],
            "latency": self.latency,
            "scope": self.scope,
            "cautions": self.cautions,
        }


def judge(plan: Plan, versions: Versions, margin: float, latency_tasks: int) -> Decision:
    out, report = plan.out, plan.spec(ReportSpec, "summarise")
    code, questions = run_results(result_files(out, report.provenance), report.provenance, report.directions)
    results = code or questions
    assert results
    with claim_folder(out):
        outcomes = list(chain(*results.outcomes.values()))
        failures = failures_in(outcomes) or _silent(plan, results, versions, margin)
        times = [] if failures or not (latency_tasks and code) else time_afresh(plan, latency_tasks)
    scope = scope_sentence(results)
    if failures := failures or failures_in(times):
        return Decision(versions, margin, GateVerdict("failed"), failures, [], {}, scope, [])
    if not (primary := results.comparison(versions.arm)):
        raise InputError(f"no task has a value of {results.primary}; choose another compare.primary_metric")
    return Decision(
        versions,
        margin,
        verdict_on(results, primary, margin),
        [],
        scored(results, versions.arm) + ([timed(results, versions.arm, times)] if times else []),
        {arm: percentiles(times, arm) for arm in plan.values("merge_arm", "arm") if times},
        scope,
        _cautions(results, out),
        results.by_kind(versions.arm),
    )


def verdict_on(results: Results, primary: Row, margin: float) -> GateVerdict:
    pooled = decide(primary, results.tested_side(primary), margin, results.alpha)
    return with_kinds(pooled, results.by_kind(primary["arm"]), margin)


def _cautions(results: Results, out: Path) -> list[str]:
    """The run's cautions. What it calls failures are only misses by now, and are called so."""
    summary = json.loads((out / "summary.json").read_bytes())
    cautions: list[str] = (summary["questions"] if results.is_questions else summary)["cautions"]
    missed = "gave no answer" if results.is_questions else "found no file"
    for arm, outcomes in results.outcomes.items():
        if misses := sum(row["status"] == "failed" for row in outcomes):
            cautions = [caution for caution in cautions if not caution.startswith(f"{arm} failed on")]
            cautions.append(f"{arm} {missed}, and gets the worst score, on {counted(misses, results.noun)}.")
    return cautions


def _silent(plan: Plan, results: Results, versions: Versions, margin: float) -> list[VersionFailure]:
    """The versions that never name a file. Nothing loses to such a base, and no such candidate may pass."""
    arms = [arm for arm, rows in results.outcomes.items() if all(row["status"] != "ok" for row in rows)]
    # It may be an outage that the retriever hides, so the next gate must not find it cached.
    for arm in arms:
        if results.is_questions:
            Retry.read(plan.out, "work", "arms", arm).ask()
        for repo in plan.repos:
            Retry(plan.out / "work" / "repos" / repo / "arms" / arm / RETRY_NAME).ask()
    primary = results.comparison(versions.arm)
    if arms == [versions.arm] and primary and verdict_on(results, primary, margin).regression:
        return []
    error = "answered no question" if results.is_questions else "named no file of the snapshot on any task"
    return [VersionFailure(arm, "failed", error, len(results.outcomes[arm])) for arm in arms]
