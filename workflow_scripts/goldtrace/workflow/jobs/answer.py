"""Put every corpus's questions to one agent."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from goldtrace.agents.traces.tables import Recorder
from goldtrace.answering.documents.library import Library
from goldtrace.answering.environment import COSTS
from goldtrace.answering.protocol import Attempt
from goldtrace.answering.runner import answer_row, attempt, ends, trials
from goldtrace.answering.tables import ANSWERS, TRIAL_ANSWERS
from goldtrace.arms.catalog import load_arm
from goldtrace.arms.external.loaded import recording
from goldtrace.arms.faults import needs_retry
from goldtrace.io.parquet import Row, from_rows, read_rows
from goldtrace.io.retry import ask_for_retry
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    with recording(job.spec):
        _answer(job)


def _answer(job: Job) -> None:
    spec, module = job.spec, load_arm(job.spec["ranker"])
    agent, recorder = module.build(spec["settings"]), Recorder(spec["arm"])
    libraries = {path: Library.stored(path.parent / "index") for path in map(Path, job.inputs["asked"])}
    questions = [(library, asked) for path, library in libraries.items() for asked in read_rows(path)]
    tried: list[Row] = []
    if "paid" in spec:
        # By name, so that the free agents do not rerun when this is edited.
        paid = importlib.import_module("goldtrace.answering.paid")
        results = list(paid.paid_attempts(agent, spec, questions))
    else:
        attempts = [
            attempt(agent, library, asked["question"], asked["budget"], (), spec["timeout_s"])
            for library, asked in questions
        ]
        tools, results = module.tools or spec["settings"].get("tools") or _called(attempts), []
        for (library, asked), own in zip(questions, attempts, strict=True):
            results.append((asked, 0, own))
            tried += trials(agent, tools, library, asked, own, spec | {"only_asks": bool(module.tools)})
    for asked, repeat, result in results:
        recorder.add(asked["task_id"], repeat, result.trace)
    answers = [answer_row(asked, spec["arm"], result, repeat) for asked, repeat, result in results]
    unasked = {row["task_id"] for row in answers if row["end"] == "not_run"}
    if needs_retry(module, ends(answers, tried)):
        ask_for_retry(spec)
    job.write(recorder.tables([asked["task_id"] for _, asked in questions])._asdict())
    job.write({"answers": from_rows(answers, ANSWERS), "trials": from_rows(tried, TRIAL_ANSWERS)})
    rest = f", {len(unasked):,} not run" if unasked else ""
    job.announce(f"{spec['arm']}: {len(questions) - len(unasked):,} questions answered{rest}")


def _called(attempts: Sequence[Attempt]) -> list[str]:
    called = {step.action for one in attempts for step in one.trace.steps} - {"final_answer", "abstain"}
    return [name for name in COSTS if name in called]
