"""Put the questions to one paid agent. It is a job apart so that editing its code reruns no free agent."""

from dataclasses import dataclass

from goldtrace.agents.paid.settings import PaidSpec
from goldtrace.answering.paid import paid_attempts
from goldtrace.arms.catalog import load_arm
from goldtrace.workflow.jobs.answer import AnswererSpec, read_questions, write_answers
from goldtrace.workflow.jobs.job import Job


@dataclass(frozen=True)
class PaidAnswererSpec(AnswererSpec):
    paid: PaidSpec


def run(job: Job[PaidAnswererSpec]) -> None:
    spec, questions = job.spec, read_questions(job)
    agent = load_arm(spec.ranker).build(spec.settings)
    write_answers(job, questions, list(paid_attempts(agent, spec.settings, spec.paid, questions)), [])
