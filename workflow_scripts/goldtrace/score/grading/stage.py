"""The grading stage: scores and failure classes for the agents' answers, their trials and the controls."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import pyarrow as pa

from goldtrace.answering import tables
from goldtrace.answering.documents.evidence import covers, path_of
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.wording import tokens
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows, group_rows
from goldtrace.score.grading.failures import failure_of
from goldtrace.score.grading.metrics import WEIGHTS, Graded, agreement

CONTROLS = {
    "oracle": "the gold answer with its evidence, for one unit of budget",
    "always_abstain": "abstains at once",
    "cite_everything": "the baseline's answer, citing every passage, up to a thousand",
    "whole_document": "quotes and cites all of the baseline's best document",
}

_MOST_CITED = 1000
_OF_TRIALS = ("overall", "holds_answer", *WEIGHTS, "abstention_accuracy", "budget_used")


def control_answers(gold: Row, baseline: Row, library: Library) -> dict[str, Row]:
    """Each control's answer to one question, as a row of the answers table."""
    nothing = {
        "end": "answered",
        "answer": "",
        "citations": [],
        "evidence": [],
        "abstained": True,
        "spent": 0,
    }
    ideal = {
        "answer": gold["answer"],
        "citations": [_best_of(name, gold["answer"], library) for name in gold["evidence"]],
        "abstained": not gold["answer"],
        "spent": 1,
    }
    best = [*baseline["citations"], *baseline["evidence"]][:1]
    page = [passage for name in best for passage in library.by_path[library.by_id[name].path]]
    quoted = {"answer": "\n".join(one.text for one in page), "citations": [one.id for one in page]}
    return {
        "oracle": baseline | nothing | ideal,
        "always_abstain": baseline | nothing,
        "cite_everything": baseline
        if baseline["abstained"]
        else baseline | {"citations": [*islice(library.by_id, _MOST_CITED), *baseline["citations"]]},
        "whole_document": baseline if baseline["abstained"] else baseline | quoted,
    }


def _best_of(evidence: str, answer: str, library: Library) -> str:
    """The passage of a section or page that is likest the answer."""
    own = (one for one in library.by_path[path_of(evidence)] if covers(evidence, one.id))
    return max(own, key=lambda one: len(set(tokens(answer)).intersection(tokens(one.text)))).id


class Grades(NamedTuple):
    scores: pa.Table
    trials: pa.Table
    failures: pa.Table


def grade(
    questions: Sequence[Row],
    answers: Sequence[Row],
    trial_answers: Sequence[Row],
    steps: Sequence[Row],
    libraries: Mapping[str, Library],
    baseline: str,
) -> Grades:
    gold, steps_by_arm = {row["task_id"]: row for row in questions}, group_rows(steps, "arm")

    def graded(given: Row) -> Graded:
        question = gold[given["task_id"]]
        return Graded(question, given, libraries[question["corpus"]])

    made = group_rows((row for row in answers if row["end"] != "not_run"), "arm")
    scores: list[Row] = []
    failures: list[Row] = []
    for arm, rows in made.items():
        by_task = {task: list(map(graded, own)) for task, own in group_rows(rows, "task_id").items()}
        # An assistant that names no sources at all is not wrong about them.
        is_mute = all(row["spent"] is None and not row["citations"] for row in rows)
        scores += (row for row in _scores(arm, by_task) if not (is_mute and "cites" in row["metric"]))
        own = _failures(arm, by_task, steps_by_arm.get(arm, []))
        failures += (row for row in own if not (is_mute and row["failure"] == "citation_mismatch"))
    controls = [
        given | {"arm": name, "experiment": "control", "setting": name}
        for own in map(graded, made.get(baseline, []))
        if not own.given["repeat"] and own.given["spent"] is not None
        for name, given in control_answers(own.gold, own.given, own.library).items()
    ]
    trials = [row for given in (*trial_answers, *controls) for row in _trial_scores(graded(given))]
    return Grades(
        from_rows(scores, schemas.SCORES),
        from_rows(trials, tables.TRIALS),
        from_rows(failures, tables.FAILURES),
    )


def _trial_scores(trial: Graded) -> list[Row]:
    names = {key: trial.given[key] for key in ("task_id", "arm", "experiment", "setting")}
    return [
        names | {"metric": metric, "value": trial.values[metric]}
        for metric in _OF_TRIALS
        if metric in trial.values
    ]


def _scores(arm: str, by_task: Mapping[str, Sequence[Graded]]) -> Iterator[Row]:
    """One arm's score rows. Repeats are averaged, and paraphrases are compared by their first repeat."""
    firsts = (first.given | {"group_id": first.gold["group_id"]} for first, *_ in by_task.values())
    paraphrases = group_rows(firsts, "group_id")
    for task_id, repeats in by_task.items():
        metrics = dict.fromkeys(metric for one in repeats for metric in one.values)
        values = {m: fmean(one.values[m] for one in repeats if m in one.values) for m in metrics}
        if others := [row for row in paraphrases[repeats[0].gold["group_id"]] if row["task_id"] != task_id]:
            values["agreement"] = agreement(repeats[0].given, others)
        for metric, value in values.items():
            yield {"task_id": task_id, "arm": arm, "metric": metric, "value": value}


def _failures(arm: str, by_task: Mapping[str, Sequence[Graded]], steps: Sequence[Row]) -> Iterator[Row]:
    """One arm's failure rows, judged on each question's first repeat."""
    steps_by_task = group_rows(steps, "task_id")
    for task_id, (first, *_) in by_task.items():
        own = [step for step in steps_by_task.get(task_id, []) if step["repeat"] == first.given["repeat"]]
        if failure := failure_of(first, own):
            yield {"task_id": task_id, "arm": arm, "failure": failure}
