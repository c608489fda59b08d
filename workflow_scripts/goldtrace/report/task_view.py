"""One task or question of a finished run, and what each arm did on it."""

from collections.abc import Collection, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.errors import InputError
from goldtrace.io.parquet import Row, group_rows
from goldtrace.report.results import QuestionResults, Results
from goldtrace.report.steps import chosen_run
from goldtrace.report.wording import listed

_GOLD = ("answer", "required", "superseded", "evidence", "forbidden")


def task_view(results: Results, task: Row) -> Row:
    shown = ("task_id", "repo", "kind", "base_commit", "query", "given")
    return {key: task[key] for key in shown} | {"gold": _gold(results, task["task_id"])}


def arm_view(results: Results, task_id: str, arm: str, repeat: int | None = None) -> Row:
    """An arm's ranking on a task and, for an agent, one run with its steps (by default the first)."""
    gold = _gold(results, task_id)
    outcome = next(
        iter(_rows(results.of_arm("outcomes", arm), task_id)), {"status": "not_run", "error": None}
    )
    files = [row["path"] for row in _rows(results.of_arm("rankings", arm), task_id)]
    view = {
        "arm": arm,
        "is_oracle": results.is_oracle(arm),
        "status": outcome["status"],
        "error": outcome["error"],
    }
    view |= {
        "files": files,
        "gold_ranks": {path: at for at, path in enumerate(files, start=1) if path in gold},
    }
    runs = results.runs_with_steps(arm, [task_id]) if arm in results.agents else []
    repeats = [run["repeat"] for run in runs]
    if repeat is not None and repeat not in repeats:
        remedy = f"choose from {listed(list(map(str, repeats)))}" if runs else "leave out --repeat"
        raise InputError(f"{arm} has no repeat {repeat} of this task; {remedy}")
    if not runs:
        return view
    run = chosen_run(runs) if repeat is None else runs[repeats.index(repeat)]
    marked = results.marked(task_id, run.pop("steps"))
    return view | {"repeats": repeats, "run": run, "said": results.in_words(run, marked), "steps": marked}


def _gold(results: Results, task_id: str) -> list[str]:
    return list(dict.fromkeys(row["path"] for row in results.gold.get(task_id, [])))


def _rows(table: pa.Table, task_id: str) -> list[Row]:
    rows: list[Row] = table.filter(pc.field("task_id") == task_id).to_pylist()
    return rows


def first_runs(
    results: Results, arm: str, task_ids: Collection[str], columns: Sequence[str] | None = None
) -> Iterator[tuple[Row, list[Row], int]]:
    """An agent's first run on each task, with its marked steps and the number of repeats."""
    for task_id, runs in group_rows(results.runs_with_steps(arm, task_ids, columns), "task_id").items():
        run = chosen_run(runs)
        yield run, results.marked(task_id, run["steps"]), len(runs)


def question_view(results: QuestionResults, task_id: str) -> Row:
    row = results.questions[task_id]
    shown = {key: row[key] for key in ("task_id", "corpus", "suite", "split", "tags", "question", "budget")}
    return shown | {"gold": {"abstain": not row["answer"]} | {key: row[key] for key in _GOLD}}


def answer_view(results: QuestionResults, task_id: str, arm: str, repeat: int | None = None) -> Row:
    """An agent's answer, with its mean scores over repeats. Only the first repeat has a failure class."""
    first = results.answer(arm, task_id)
    given = next((row for row in results.answers[arm][task_id] if row["repeat"] == repeat), first)
    shown = ("arm", "repeat", "end", "answer", "abstained", "citations", "evidence", "spent")
    return {key: given[key] for key in shown} | {
        "failure": results.failures.get((arm, task_id)) if given is first else None,
        "scores": results.scores.get((arm, task_id), {}),
    }


def answer_in_words(answer: Row) -> str:
    ends = {"not_run": "(not run)", "failed": "(failed)"}
    return str(ends.get(answer["end"]) or ("(abstained)" if answer["abstained"] else answer["answer"]))


def gold_answer_in_words(gold: Row) -> str:
    return str(gold["answer"] or "(abstain: the documents do not say)")
