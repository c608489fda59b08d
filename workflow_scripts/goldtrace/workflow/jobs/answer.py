"""Put every corpus's questions to one agent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldtrace.agents.traces.tables import Recorder
from goldtrace.answering.documents.library import Library
from goldtrace.answering.environment import COSTS
from goldtrace.answering.protocol import Attempt
from goldtrace.answering.runner import TrialSettings, answer_row, attempt, ends, trials
from goldtrace.answering.tables import ANSWERS, TRIAL_ANSWERS
from goldtrace.arms.catalog import Hooks, load_arm
from goldtrace.arms.external.loaded import recording
from goldtrace.arms.faults import needs_retry
from goldtrace.io.parquet import Row, from_rows, read_rows
from goldtrace.io.retry import Retry
from goldtrace.io.ticker import Ticker
from goldtrace.workflow.jobs.job import Job

Questions = Sequence[tuple[Library, Row]]


@dataclass(frozen=True)
class AnswererSpec:
    arm: str
    ranker: str
    settings: dict[str, Any]
    code: str
    """The fingerprint of all that it runs."""
    trials: TrialSettings
    retry: Retry
    loaded: Mapping[str, str] | None
    """For a user's own agent, where and how to record the files that it loads."""


def run(job: Job[AnswererSpec]) -> None:
    spec, module = job.spec, load_arm(job.spec.ranker)
    with recording(spec.loaded):
        agent, questions = module.build(spec.settings), read_questions(job)
        with Ticker(f"ask {spec.arm}", len(questions), "questions") as ticker:
            for library in dict.fromkeys(library for library, _ in questions):
                Hooks(agent).prepare(library)
            attempts = [
                attempt(agent, library, asked["question"], asked["budget"], (), spec.trials.timeout_s)
                for library, asked in ticker.each(questions)
            ]
        tools = module.tools or spec.settings.get("tools") or _called(attempts)
        results, tried = [], list[Row]()
        with Ticker(f"ask {spec.arm}", len(questions), "questions varied") as ticker:
            for (library, asked), own in ticker.each(zip(questions, attempts, strict=True)):
                results.append((asked, 0, own))
                tried += trials(spec.arm, agent, tools, library, asked, own, spec.trials, bool(module.tools))
        write_answers(job, questions, results, tried)


def read_questions(job: Job[AnswererSpec]) -> Questions:
    libraries = {path: Library.stored(path.parent / "index") for path in map(Path, job.inputs["asked"])}
    return [(library, asked) for path, library in libraries.items() for asked in read_rows(path)]


def write_answers(
    job: Job[AnswererSpec], questions: Questions, results: list[tuple[Row, int, Attempt]], tried: list[Row]
) -> None:
    """Write the agent's tables. A result is a question, the number of the repeat and the attempt."""
    spec, recorder = job.spec, Recorder(job.spec.arm)
    for asked, repeat, result in results:
        recorder.add(asked["task_id"], repeat, result.trace)
    answers = [answer_row(asked, spec.arm, result, repeat) for asked, repeat, result in results]
    unasked = {row["task_id"] for row in answers if row["end"] == "not_run"}
    if needs_retry(load_arm(spec.ranker), ends(answers, tried)):
        spec.retry.ask()
    job.write(recorder.tables([asked["task_id"] for _, asked in questions])._asdict())
    job.write({"answers": from_rows(answers, ANSWERS), "trials": from_rows(tried, TRIAL_ANSWERS)})
    rest = f", {len(unasked):,} not run" if unasked else ""
    job.announce(f"{spec.arm}: {len(questions) - len(unasked):,} questions answered{rest}")


def _called(attempts: Sequence[Attempt]) -> list[str]:
    called = {step.action for one in attempts for step in one.trace.steps} - {"final_answer", "abstain"}
    return [name for name in COSTS if name in called]
