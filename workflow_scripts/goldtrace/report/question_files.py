"""The extra files of a run with questions: per-question results, traces and two Markdown analyses."""

import json
from collections.abc import Iterable, Iterator

from goldtrace.io.parquet import Row
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.report.markdown import escaped, markdown_table
from goldtrace.report.privacy import picked
from goldtrace.report.results import QuestionResults
from goldtrace.report.task_view import answer_in_words, answer_view, gold_answer_in_words, question_view
from goldtrace.report.wording import as_csv, shortened
from goldtrace.score.grading.failures import FAILURES

_MAX_CHARS = 300
_MAX_PASSAGES = 5
_OF_RUN = ("task_id", "arm", "repeat", "end", "error", "usd", "ms")
_OF_STEP = ("step", "action", "input", "output", "refs", "reason", "cost", "tokens", "warnings", "ms")


def question_files(results: QuestionResults, facts: Row) -> dict[str, str]:
    """Each file's text, by the name of its output. `facts` is the questions' part of summary.json."""
    swept = facts["budget_sweep"]
    return {
        "per_task": _json_lines(
            question_view(results, task_id) | answer_view(results, task_id, arm)
            for task_id in results.questions
            for arm in results.all_arms
        ),
        "traces": _json_lines(_traces(results)),
        "failure_analysis": "\n\n".join(_failure_analysis(results, facts)) + "\n",
        "budget_sweep": as_csv(swept, ("arm", "budget_allowed", "questions", results.primary)),
        "ablation_report": "\n\n".join(_ablation_report(facts)) + "\n",
    }


def _json_lines(rows: Iterable[Row]) -> str:
    return "".join(json.dumps({"format_version": FORMAT_VERSION} | row) + "\n" for row in rows)


def _traces(results: QuestionResults) -> Iterator[Row]:
    for arm in results.agents:
        for run in results.runs_with_steps(arm, results.questions):
            yield picked(run, *_OF_RUN) | {"steps": [picked(step, *_OF_STEP) for step in run["steps"]]}


def _failure_analysis(results: QuestionResults, facts: Row) -> Iterator[str]:
    yield "# Failures on the questions"
    yield from _context(facts)
    yield markdown_table(facts["tables"]["failures"]["table"])
    yield "`goldtrace inspect QUESTION --arm AGENT` shows the steps that led to each."
    for failure, meaning in FAILURES.items():
        cases = [case for case, found in results.failures.items() if found == failure]
        if cases:
            yield from (f"## {failure}", f"{meaning.capitalize()}.")
        for task_id in sorted({task_id for _, task_id in cases}):
            view = question_view(results, task_id)
            lines = [_answer_line("Gold", gold_answer_in_words(view["gold"]), view["gold"]["evidence"])]
            for arm in (arm for arm, other in cases if other == task_id):
                answer = results.answer(arm, task_id)
                lines.append(_answer_line(arm, answer_in_words(answer), answer["citations"]))
            yield f"**{escaped(task_id)}**: {escaped(view['question'])}\n\n" + "\n".join(lines)


def _answer_line(who: str, text: str, passages: list[str]) -> str:
    places = ", ".join(passages[:_MAX_PASSAGES]) + ", …" * (len(passages) > _MAX_PASSAGES)
    return "- " + escaped(f"{who}: {shortened(text, _MAX_CHARS)}" + f" ({places})" * bool(places))


def _ablation_report(facts: Row) -> Iterator[str]:
    yield "# Each agent without each of its tools"
    yield from _context(facts)
    if not facts["tool_tables"]:
        yield "No tool was taken away: `questions.ablate` is off, or no agent of this run has trials."
        return
    yield (
        "Every question was asked again without one tool. Differences are in the primary metric, paired by "
        "question with the same agent with all its tools. ▲ and ▼ mark clearly better and worse, with p "
        "corrected for the number of that agent's tools. These are exploratory."
    )
    for found in facts["tool_tables"]:
        yield from (f"## {escaped(found['arm'])}", escaped(found["sentence"]), markdown_table(found["table"]))


def _context(facts: Row) -> Iterator[str]:
    yield escaped(facts["scope"])
    yield from (f"> {escaped(caution)}" for caution in facts["cautions"])
