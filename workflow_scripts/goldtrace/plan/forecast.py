"""What a dry run says of money: how many paid runs would start, and what they would cost."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from goldtrace.agents.paid.ledger import Ledger
from goldtrace.agents.paid.shares import chosen_tasks
from goldtrace.agents.paid.store import LogStore, question_key, run_key, task_key
from goldtrace.answering.asked import planned_questions
from goldtrace.documents.folders import read_corpus
from goldtrace.plan.paid import QUESTIONS, paid_arms, requests_file
from goldtrace.tables.parquet import read_table


def forecast(plan: Mapping[str, Any], mined: Path) -> Iterator[str]:
    """`mined` is a folder that has the plan's tasks. Nothing is written."""
    arms = paid_arms(plan)
    shared = next(iter(arms.values()))["paid"]
    store, ledger = LogStore(Path(shared["logs"])), Ledger(Path(shared["logs"]))
    # A seed's text is not known before its job has run, so a seeded run is looked up by what chose it.
    earlier = {(entry.series, entry.task): entry.key for entry in ledger.entries if entry.is_kept}
    counted: set[tuple[str, str]] = set()
    for name, spec in arms.items():
        series, agent = spec["paid"]["series"], spec["paid"]["agent"]
        tasks = (
            _question_keys(plan, spec)
            if name in plan["questions"]["answer"]
            else _task_keys(plan, spec, mined)
        )
        is_seeded = spec["settings"].get("seed", "none") != "none"
        keys = {task: earlier.get((series, task)) if is_seeded else run_key(agent, task) for task in tasks}
        missing = {(series, task) for task, key in keys.items() if not (key and store.find(key))}
        starting = len(missing - counted)
        counted |= missing
        cost = _cost(starting, ledger.costs(series))
        yield f"{name}: {starting:,} paid runs would start, and {len(tasks) - len(missing):,} are kept{cost}."
    cap = shared["settings"]["max_usd"]
    if cap is not None or ledger.spent:
        limit = "" if cap is None else f" Runs stop at the cap of {_dollars(cap)}."
        yield f"Spent so far: {_dollars(ledger.spent)}.{limit}"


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
    return f"; about {_dollars(runs * fmean(known))}, at the mean of {len(known):,} earlier runs"


def _dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"
