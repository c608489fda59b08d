"""The policy of `grep_agent`, with a ranker as its search tool."""

from dataclasses import dataclass

from goldtrace.agents.policy import Policy, PolicySettings


@dataclass(frozen=True)
class Settings(PolicySettings):
    search: str | None = "learned"
    """The arm that answers the agent's searches."""


Arm = Policy
