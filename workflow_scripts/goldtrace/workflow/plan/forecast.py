"""The cost forecast of a dry run: how many paid runs would start, and what they would cost."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

from goldtrace.agents.paid.allocation import chosen_tasks
from goldtrace.agents.paid.settings import PaidSpec, RunIds
from goldtrace.agents.paid.spending import SpendingLog
from goldtrace.agents.paid.store import LogStore, question_key, run_key, task_key
from goldtrace.agents.programs.agent import ProgramSettings, stored_trace
from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.question_tasks import CorpusSpec, planned_questions
from goldtrace.arms.catalog import load_arm
from goldtrace.errors import InputError
from goldtrace.io.parquet import read_table
from goldtrace.report.wording import dollars
from goldtrace.workflow.jobs.run_paid_agent import PaidAgentSpec
from goldtrace.workflow.plan.arms import PlannedArm
from goldtrace.workflow.plan.paid import QUESTIONS, paid_arms, requests_file
from goldtrace.workflow.plan.plan import Plan


def forecast(plan: Plan, mined: Path) -> Iterator[str]:
    """The lines to print. `mined` is a folder that has the plan's tasks. Nothing is written."""
    arms = paid_arms(plan)
    shared = next(iter(arms.values())).paid
    store, spending = LogStore(shared.logs), SpendingLog(shared.logs)
    counted: set[tuple[str, str]] = set()
    for name, spec in arms.items():
        paid, series = spec.paid, spec.paid.series.current
        if isinstance(spec, PaidAgentSpec):
            arm = PlannedArm(spec.arm.ranker, spec.arm.settings)
            tasks = _task_keys(plan, paid, arm.settings, mined)
        else:
            arm = PlannedArm(spec.ranker, spec.settings)
            tasks = _question_keys(plan, paid, arm.settings)
        kept, unverified = _stored(arm, paid, tasks, store, spending, plan.out)
        missing = {(series, task) for task in tasks - kept}
        starting = len(missing - counted)
        counted |= missing
        costs = [usd for version in _versions(paid.series, store) for usd in spending.costs(version)]
        cost = _cost(starting, costs)
        yield f"{name}: {starting:,} paid runs would start, and {len(kept):,} are kept{cost}."
        if unverified:
            worst = f"; about {dollars(len(unverified) * fmean(costs))} if all do" if costs else ""
            yield (
                f"{name}: {len(unverified):,} of those kept may have had another version of the retriever. "
                f"Each starts again only if its searches or its seed now come out differently{worst}."
            )
    cap = shared.settings.max_usd
    if cap is not None or spending.spent:
        limit = "" if cap is None else f" Runs stop at the cap of {dollars(cap)}."
        yield f"Spent so far: {dollars(spending.spent)}.{limit}"


def _stored(
    arm: PlannedArm, paid: PaidSpec, tasks: set[str], store: LogStore, spending: SpendingLog, out: Path
) -> tuple[set[str], set[str]]:
    """The tasks that have a log, and those of them whose log only a replay can show to be still good."""
    settings, series = arm.settings, _versions(paid.series, store)
    has_retriever = settings.get("search") or settings.get("seed") == "ranker"
    # A seed's text is not known before its job has run, so a seeded run is looked up by what chose it.
    agents = _versions(paid.agent, store) if settings.get("seed", "none") == "none" else []
    entered = {(entry.series, entry.task): entry.key for entry in spending.entries if entry.is_kept}
    is_unchecked = paid.replayed and not (out / paid.replayed).is_dir()
    kept, unverified = set(), set()
    for task in tasks:
        keys = [run_key(agent, task) for agent in agents] or [""]
        current = {keys[0], entered.get((series[0], task))}
        every = {*keys, *(entered.get((version, task)) for version in series)}
        if found := {key for key in every if key and _is_result(arm, store.find(key))}:
            kept.add(task)
            if has_retriever and (found.isdisjoint(current) or is_unchecked):
                unverified.add(task)
    return kept, unverified


def _versions(ids: RunIds, store: LogStore) -> list[str]:
    return store.versions(ids.family, ids.versions)


def _is_result(arm: PlannedArm, log: Path | None) -> bool:
    """Whether there is a log of a real run. The first release stored some API failures as runs."""
    if log and issubclass(load_arm(arm.ranker).Settings, ProgramSettings):
        with suppress(InputError):
            return stored_trace(log, arm.settings.get("log_format")).end != "not_run"
    return bool(log)


def _task_keys(plan: Plan, paid: PaidSpec, settings: Mapping[str, Any], mined: Path) -> set[str]:
    requests = {repo: read_table(mined / requests_file(repo)).to_pylist() for repo in plan.repos}
    ids = {repo: [row["task_id"] for row in rows] for repo, rows in requests.items()}
    chosen = chosen_tasks(ids, paid.settings.pilot)
    return {
        task_key(row, row["base_commit"], paid.scopes[repo], repeat)
        for repo, rows in requests.items()
        for row in rows
        if row["task_id"] in chosen[repo]
        for repeat in range(settings["repeats"])
    }


def _question_keys(plan: Plan, paid: PaidSpec, settings: Mapping[str, Any]) -> set[str]:
    corpora = (
        plan.spec(CorpusSpec, "read_corpus", corpus=name) for name in plan.values("read_corpus", "corpus")
    )
    asked = [
        (question, corpus.revision)
        for corpus in corpora
        for question, _ in planned_questions(corpus, read_corpus(corpus.folder))
    ]
    ids = {QUESTIONS: [question.id for question, _ in asked]}
    chosen = chosen_tasks(ids, paid.settings.pilot)[QUESTIONS]
    return {
        question_key(question.question, settings["budget"] or question.budget, revision, repeat)
        for question, revision in asked
        if question.id in chosen
        for repeat in range(settings["repeats"])
    }


def _cost(runs: int, known: list[float]) -> str:
    if not runs:
        return ""
    if not known:
        return "; a pilot with prices (--pilot N) would tell their cost"
    return f"; about {dollars(runs * fmean(known))}, at the mean of {len(known):,} earlier runs"
