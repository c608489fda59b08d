"""Put questions to a paid agent, under the same logs, retries, pilot and cap as one on code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from goldtrace.agents.paid.dispatch import Dispatcher
from goldtrace.agents.paid.runs import RunRequest
from goldtrace.agents.paid.settings import PaidSpec
from goldtrace.agents.paid.store import question_key
from goldtrace.agents.protocol import PaidAgent
from goldtrace.agents.traces.records import Trace
from goldtrace.answering.documents.library import Library
from goldtrace.answering.protocol import Answer, Attempt
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row


class PaidQuestion(NamedTuple):
    """The input of one run of a paid answerer."""

    library: Library
    question: str
    budget: int


@dataclass
class PaidAnswer(Trace):
    """The trace of a paid answerer's run, with its answer."""

    given: Answer = Answer()  # noqa: RUF009


def paid_attempts(
    agent: PaidAgent[PaidQuestion],
    settings: Mapping[str, Any],
    spec: PaidSpec,
    questions: Sequence[tuple[Library, Row]],
) -> Iterator[tuple[Row, int, Attempt]]:
    """Run a paid answerer. Yields each question with its budget, the repeat's number and the attempt."""
    rows = {row["task_id"]: row | {"budget": settings["budget"] or row["budget"]} for _, row in questions}

    def requests() -> Iterator[RunRequest[PaidQuestion]]:
        # Shuffled, so that what a cap lets run is drawn from all corpora.
        for library, asked in sorted(questions, key=lambda pair: stable_id("pilot", pair[1]["task_id"])):
            question, budget = asked["question"], rows[asked["task_id"]]["budget"]
            for repeat in range(settings["repeats"]):
                key = question_key(question, budget, spec.scopes[asked["corpus"]], repeat)
                yield RunRequest(asked["task_id"], PaidQuestion(library, question, budget), repeat, key)

    results = Dispatcher(agent, spec, {spec.repo: list(rows)}).results(requests())
    traces = {(request.task_id, request.repeat): trace for request, trace in results}
    for task_id, asked in rows.items():
        for repeat in range(settings["repeats"]):
            trace = traces[task_id, repeat]
            answer = trace.given if isinstance(trace, PaidAnswer) else Answer()
            yield asked, repeat, Attempt(answer, trace, sum(step.cost for step in trace.steps))
