"""One question, and what an agent made of it."""

from goldtrace.io.parquet import Row
from goldtrace.report.limits import fitting
from goldtrace.report.results import QuestionResults
from goldtrace.report.wording import number, shortened
from goldtrace.score.compare.strata import strata_of

MAX_CITATIONS = 12  # in the page
MAX_CHARS = 1500

_GOLD = ("answer", "required", "superseded", "evidence", "forbidden")


def question_view(results: QuestionResults, task_id: str) -> Row:
    row = results.questions[task_id]
    shown = {key: row[key] for key in ("task_id", "corpus", "suite", "split", "tags", "question", "budget")}
    return shown | {"gold": {"abstain": not row["answer"]} | {key: row[key] for key in _GOLD}}


def answer_view(results: QuestionResults, task_id: str, arm: str, repeat: int | None = None) -> Row:
    """Scores are means over repeats. Only the first repeat that ran has a class of failure."""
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


def question_browser(results: QuestionResults, room: int) -> Row:
    tasks = []
    for task in results.tasks:
        view = question_view(results, task_id := task["task_id"])
        tasks.append(
            {"id": task_id, "query": view["question"], "answer": gold_answer_in_words(view["gold"])}
            | {"strata": list(filter(results.shows, strata_of(task)))}
            | {key: view["gold"][key] for key in ("evidence", "forbidden")}
            | {"arms": [_brief(results, answer_view(results, task_id, arm)) for arm in results.shown_arms]}
        )
    return {"arms": results.shown_arms, "baseline": results.baseline, "tasks": fitting(tasks, room)}


def _brief(results: QuestionResults, answer: Row) -> Row:
    text, score = answer_in_words(answer), answer["scores"].get(results.primary)
    return {
        "text": shortened(text, MAX_CHARS),
        "score": None if score is None else number(score),
        "failure": answer["failure"],
        "citations": answer["citations"][:MAX_CITATIONS],
        "more": max(len(answer["citations"]) - MAX_CITATIONS, 0),
    }
