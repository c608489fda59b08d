"""Put every corpus's questions to a user's own assistant."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from goldtrace.answering.builtin import assistant
from goldtrace.arms.harness import Site
from goldtrace.io.ticker import Ticker
from goldtrace.workflow.jobs.answer import AnswererSpec, read_questions, write_answers
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.run_arm import ExternalProgram


@dataclass(frozen=True)
class AssistantSpec(AnswererSpec):
    program: ExternalProgram | None
    """None for a file of answers."""
    folders: Mapping[str, Path]
    """By corpus."""

    def site(self, corpus: str) -> Site:
        site = Site(corpus, self.folders[corpus], self.folders[corpus])
        return self.program.at(site) if self.program else site


def run(job: Job[AssistantSpec]) -> None:
    spec, questions, results = job.spec, read_questions(job), []
    arm = assistant.Arm(assistant.Settings(**spec.settings))
    with Ticker(f"ask {spec.arm}", len(questions), "questions") as ticker:
        for corpus, library in {asked["corpus"]: library for library, asked in questions}.items():
            with arm.on(library, spec.folders[corpus], spec.site(corpus)):
                for asked in ticker.each([asked for own, asked in questions if own is library]):
                    results.append(
                        (asked, 0, arm.attempt(asked["task_id"], asked["question"], spec.trials.timeout_s))
                    )
    write_answers(job, questions, results, [])
