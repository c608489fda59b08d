"""What a dry run says of money: how many paid runs would start, and what they would cost."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

from goldtrace.agents.paid.allocation import chosen_tasks
from goldtrace.agents.paid.spending import Ledger
from goldtrace.agents.paid.store import LogStore, question_key, run_key, task_key
from goldtrace.agents.programs.agent import ProgramSettings, stored_trace
from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.question_tasks import planned_questions
from goldtrace.arms.catalog import load_arm
from goldtrace.errors import InputError
from goldtrace.io.parquet import read_table
from goldtrace.report.spending import dollars
from goldtrace.workflow.plan.paid import QUESTIONS, paid_arms, requests_file


def forecast(plan: Mapping[str, Any], mined: Path) -> Iterator[str]:
    """`mined` is a folder that has the plan's tasks. Nothing is written."""
    arms = paid_arms(plan)
    shared = next(iter(arms.values()))["paid"]
    store, ledger = LogStore(Path(shared["logs"])), Ledger(Path(shared["logs"]))
    counted: set[tuple[str, str]] = set()
    for name, spec in arms.items():
        series, is_asked = spec["paid"]["series"], name in plan["questions"]["answer"]
        tasks = _question_keys(plan, spec) if is_asked else _task_keys(plan, spec, mined)
        kept, doubted = _stored(spec, tasks, store, ledger, Path(plan["out"]))
        missing = {(series, task) for task in tasks - kept}
        starting = len(missing - counted)
        counted |= missing
        costs = [usd for version in _versions(spec, "series", store) for usd in ledger.costs(version)]
        cost = _cost(starting, costs)
        yield f"{name}: {starting:,} paid runs would start, and {len(kept):,} are kept{cost}."
        if doubted:
            worst = f"; about {dollars(len(doubted) * fmean(costs))} if all do" if costs else ""
            yield (
                f"{name}: {len(doubted):,} of those kept may have had another version of the retriever. "
                f"Each starts again only if its searches or its seed now come out differently{worst}."
            )
    cap = shared["settings"]["max_usd"]
    if cap is not None or ledger.spent:
        limit = "" if cap is None else f" Runs stop at the cap of {dollars(cap)}."
        yield f"Spent so far: {dollars(ledger.spent)}.{limit}"


def _stored(
    spec: Mapping[str, Any], tasks: set[str], store: LogStore, ledger: Ledger, out: Path
) -> tuple[set[str], set[str]]:
    """The tasks that have a log, and those of them whose log only a replay can show to be still good."""
    settings, series = spec["settings"], _versions(spec, "series", store)
    has_retriever = settings.get("search") or settings.get("seed") == "ranker"
    # A seed's text is not known before its job has run, so a seeded run is looked up by what chose it.
    agents = _versions(spec, "agent", store) if settings.get("seed", "none") == "none" else []
    entered = {(entry.series, entry.task): entry.key for entry in ledger.entries if entry.is_kept}
    is_unchecked = spec["paid"].get("replayed") and not (out / spec["paid"]["replayed"]).is_dir()
    kept, doubted = set(), set()
    for task in tasks:
        keys = [run_key(agent, task) for agent in agents] or [""]
        current = {keys[0], entered.get((series[0], task))}
        every = {*keys, *(entered.get((version, task)) for version in series)}
        if found := {key for key in every if key and _is_result(spec, store.find(key))}:
            kept.add(task)
            if has_retriever and (found.isdisjoint(current) or is_unchecked):
                doubted.add(task)
    return kept, doubted


def _versions(spec: Mapping[str, Any], part: str, store: LogStore) -> list[str]:
    return store.versions(spec["paid"]["family"][part], spec["paid"]["versions"][part])


def _is_result(spec: Mapping[str, Any], log: Path | None) -> bool:
    """The first release stored some of an API's failures as a program's runs."""
    if log and issubclass(load_arm(spec["ranker"]).Settings, ProgramSettings):
        with suppress(InputError):
            return stored_trace(log, spec["settings"].get("log_format")).end != "not_run"
    return bool(log)


def _task_keys(plan: Mapping[str, Any], spec: Mapping[str, Any], mined: Path) -> set[str]:
    requests = {repo: read_table(mined / requests_file(repo)).to_pylist() for repo in plan["repos"]}
    ids = {repo: [row["task_id"] for row in rows] for repo, rows in requests.items()}
    chosen = chosen_tasks(ids, spec["paid"]["settings"]["pilot"])
    return {
        task_key(row, row["base_commit"], spec["paid"]["scopes"][repo], repeat)
        for repo, rows in requests.items()
        for row in rows
        if row["task_id"] in chosen[repo]
        for repeat in range(spec["settings"]["repeats"])
    }


def _question_keys(plan: Mapping[str, Any], spec: Mapping[str, Any]) -> set[str]:
    asked = [
        (question, corpus["revision"])
        for corpus in plan["questions"]["corpora"].values()
        for question, _ in planned_questions(corpus, read_corpus(Path(corpus["folder"])))
    ]
    ids = {QUESTIONS: [question.id for question, _ in asked]}
    chosen = chosen_tasks(ids, spec["paid"]["settings"]["pilot"])[QUESTIONS]
    return {
        question_key(question.question, spec["settings"]["budget"] or question.budget, revision, repeat)
        for question, revision in asked
        if question.id in chosen
        for repeat in range(spec["settings"]["repeats"])
    }


def _cost(runs: int, known: list[float]) -> str:
    if not runs:
        return ""
    if not known:
        return "; a pilot with prices (--pilot N) would tell their cost"
    return f"; about {dollars(runs * fmean(known))}, at the mean of {len(known):,} earlier runs"
