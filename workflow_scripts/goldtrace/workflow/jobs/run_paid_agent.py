"""Run one paid agent on one repository. It is a job apart so that editing its code reruns no free agent."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from goldtrace.agents.paid.dispatch import run_paid
from goldtrace.agents.paid.settings import PaidSpec
from goldtrace.workflow.jobs import run_agent
from goldtrace.workflow.jobs.job import Job


@dataclass(frozen=True)
class PaidAgentSpec(run_agent.AgentSpec):
    paid: PaidSpec
    hidden: Sequence[Path]
    """Folders that an agent program must not see."""


def run(job: Job[PaidAgentSpec]) -> None:
    spec = job.spec
    run_agent.run(
        job, lambda agent, context: partial(run_paid, agent, spec.paid, context=context), spec.hidden
    )
