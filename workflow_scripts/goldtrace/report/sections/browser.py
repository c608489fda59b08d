"""The task browser: tasks or questions, each arm's result on them, and as many traces as fit."""

from collections.abc import Iterator, Sequence
from typing import Any

from goldtrace.io.parquet import Row, group_rows
from goldtrace.report import limits
from goldtrace.report.blocks import Block, ReportSection, Widget
from goldtrace.report.privacy import Publication, PublishedTable, picked
from goldtrace.report.results import QuestionResults, Results, RunResults, data_frame, records
from goldtrace.report.steps import gold_in_words, reads_gold, step_remarks
from goldtrace.report.task_view import answer_in_words, answer_view, first_runs, gold_answer_in_words
from goldtrace.report.wording import number, shortened
from goldtrace.score.compare.strata import strata_of

MAX_TASKS = 20_000
TOP_FILES = 5
MAX_QUERY_CHARS = 2000
ALL_QUERY_CHARS = 5_000_000  # shared equally, so that a run of many long queries keeps a small page
MAX_PLACES = 6  # line ranges or definitions listed for one gold file

MAX_CITATIONS = 12
MAX_ANSWER_CHARS = 1500

MAX_TRACE_BYTES = 5_000_000
MAX_RUNS = 2000
MAX_STEPS = 60
MAX_STEP_CHARS = 240  # of each text of a step
_TRACES_GET_ONE_IN = 10  # bytes, however many tasks there are


def _page_blocks(results: Results, _: Row) -> Iterator[Block]:
    # The template takes its data from `browser_data`, which is called once the page's size is known.
    yield Widget("browser.html", {"results": results})


def _published(results: Results, publication: Publication) -> Iterator[PublishedTable]:
    tasks = data_frame(results.tasks, ["repo", "kind", "split", "group_id"]).fillna({"split": "unstated"})
    tasks["repo"] = tasks["repo"].map(publication.names.repos)
    counts = tasks.groupby(["repo", "kind", "split"]).agg(
        tasks=("kind", "size"), groups=("group_id", "nunique")
    )
    about = f"{results.noun.capitalize()}s, and the {results.unit}s that they come from"
    yield PublishedTable("tasks", about, records(counts), ["repo", "kind", "split"])


SECTION = ReportSection("tasks", "Tasks", page_blocks=_page_blocks, published=_published)


def browser_data(run: RunResults, max_bytes: int) -> dict[Results, Row]:
    """Each track's tasks and traces, in about `max_bytes` together. Questions get a share of their own."""
    data = {}
    for results in filter(None, (run.questions, run.code)):
        size = max_bytes // 4 if results.is_questions and run.code else max_bytes
        for_tasks = size - (size // _TRACES_GET_ONE_IN if results.agents else 0)
        if isinstance(results, QuestionResults):
            tasks = _question_data(results, for_tasks)
        else:
            tasks = _task_data(results, for_tasks)
        used, ids = limits.embedded_size(tasks), [task["id"] for task in tasks["tasks"]]
        traces = _trace_data(results, ids, size - used) if results.agents else {"tasks": []}
        data[results] = {"tasks": tasks, "traces": traces}
        max_bytes -= used + limits.embedded_size(traces)
    return data


def _task_data(results: Results, max_bytes: int) -> Row:
    """The newest tasks that fit in `max_bytes`. Paths repeat, so each is stored once and given a number."""
    newest = sorted(results.tasks, key=lambda task: task["base_date"] or "")[::-1][:MAX_TASKS]
    kept = limits.fitting(_tasks(results, newest), max_bytes)
    return {
        "arms": list(map(results.label, results.shown_arms)),
        "baseline": results.label(results.baseline),
        "paths": [path for _, paths in kept for path in paths],
        "tasks": [task for task, _ in kept],
    }


def _tasks(results: Results, tasks: list[Row]) -> Iterator[tuple[Row, list[str]]]:
    """Each task's data, with the paths that no earlier task has."""
    numbers: dict[str, int] = {}
    paths: list[str] = []

    def numbered(path: str) -> int:
        if numbers.setdefault(path, len(paths)) == len(paths):
            paths.append(path)
        return numbers[path]

    answers = [_answers(results, arm) for arm in results.shown_arms]
    kept = min(MAX_QUERY_CHARS, ALL_QUERY_CHARS // max(len(tasks), 1))
    for task in tasks:
        task_id, query, known = task["task_id"], task["query"], len(paths)
        gold = group_rows(results.gold.get(task_id, []), "path")
        left_out = len(query) - kept
        rest = f"\n[{left_out:,} more characters: goldtrace inspect {task_id} --json]" * (left_out > 0)
        shown = {
            "id": task_id,
            "base": ", ".join(filter(None, ((task["base_commit"] or "")[:10], task["base_date"]))),
            "strata": strata_of(task),
            "query": query[:kept] + rest,
            "given": [numbered(path) for path in task["given"]],
            "gold": [[numbered(path), _places(rows)] for path, rows in gold.items()],
            "arms": [
                [[numbered(path) for path in top], [ranks.get(path, 0) for path in gold], problem]
                for top, ranks, problem in (by_task[task_id] for by_task in answers)
            ],
        }
        yield shown, paths[known:]


def _answers(results: Results, arm: str) -> dict[str, tuple[list[str], dict[str, int], str]]:
    """The arm's top files, its gold ranks and any error, by task, in the view that was scored."""
    files, ranks = results.scored_files(arm), results.gold_ranks(arm)
    return {
        task_id: (files[task_id][:TOP_FILES], ranks.get(task_id, {}), _problem(outcome))
        for task_id, (outcome, *_) in group_rows(results.outcomes[arm], "task_id").items()
    }


def _problem(outcome: Row) -> str:
    text = ": ".join(filter(None, (outcome["status"], outcome["error"])))
    return "" if outcome["status"] == "ok" else shortened(text, limits.MAX_CELL_CHARS)


def _places(rows: list[Row]) -> str:
    spans = [(row["start_line"], row["end_line"]) for row in rows if row["start_line"]]
    lines = _first_few([str(start) if start == end else f"{start}–{end}" for start, end in spans])
    definitions = _first_few([row["definition"] for row in rows if row["definition"]])
    return (f"{'line' if lines.isdigit() else 'lines'} {lines}" if lines else "") + (
        f" in {definitions}" if definitions else ""
    )


def _first_few(items: list[str]) -> str:
    distinct = list(dict.fromkeys(items))
    return ", ".join(distinct[:MAX_PLACES]) + (", …" if len(distinct) > MAX_PLACES else "")


def _trace_data(results: Results, task_ids: Sequence[str], max_bytes: int) -> Row:
    """Every agent's run on the first of `task_ids`, as far as `max_bytes` allows."""
    wanted = task_ids[: MAX_RUNS // len(results.agents)]
    views = [_views(results, arm, wanted) for arm in results.agents]
    runs = ([task_id, [by_task.get(task_id) for by_task in views]] for task_id in wanted)
    tasks = limits.fitting(runs, min(MAX_TRACE_BYTES, max_bytes))
    return {"arms": results.agents, "labels": list(map(results.label, results.agents)), "tasks": tasks}


def _views(results: Results, arm: str, task_ids: Sequence[str]) -> dict[str, Row]:
    views = {}
    for run, steps, repeats in first_runs(results, arm, task_ids):
        first = next((step["step"] for step in steps if reads_gold(step)), MAX_STEPS)
        views[run["task_id"]] = {
            "said": results.in_words(run, steps),
            "repeats": repeats,
            "more": max(len(steps) - MAX_STEPS, 0),
            # Outputs are most of the size, so on code they end with the first read of gold.
            "steps": [
                _step(step, results.step_cost, results.is_questions or step["step"] <= first)
                for step in steps[:MAX_STEPS]
            ],
        }
    return views


def _step(step: Row, cost: str, has_output: bool) -> list[Any]:
    output, remarks = step["output"] if has_output else "", "; ".join(step_remarks(step))
    texts = (step["action"], step["input"], step["reason"], output, gold_in_words(step), remarks)
    short = [shortened(text, MAX_STEP_CHARS) for text in texts]
    return [step[cost] or 0, step["total"], int(reads_gold(step)), *short]


def _question_data(results: QuestionResults, max_bytes: int) -> Row:
    tasks = limits.fitting((_question(results, task) for task in results.tasks), max_bytes)
    return {"arms": results.shown_arms, "baseline": results.baseline, "tasks": tasks}


def _question(results: QuestionResults, task: Row) -> Row:
    question = results.questions[task["task_id"]]
    return {
        "id": task["task_id"],
        "query": question["question"],
        "answer": gold_answer_in_words(question),
        "strata": list(filter(results.shows, strata_of(task))),
        **picked(question, "evidence", "forbidden"),
        "arms": [
            _short_answer(results, answer_view(results, task["task_id"], arm)) for arm in results.shown_arms
        ],
    }


def _short_answer(results: QuestionResults, answer: Row) -> Row:
    text, score = answer_in_words(answer), answer["scores"].get(results.primary)
    return {
        "text": shortened(text, MAX_ANSWER_CHARS),
        "score": None if score is None else number(score),
        "failure": answer["failure"],
        "citations": answer["citations"][:MAX_CITATIONS],
        "more": max(len(answer["citations"]) - MAX_CITATIONS, 0),
    }
