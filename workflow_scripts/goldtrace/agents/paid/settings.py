"""The `agents` section of the config, and what a job is told of its paid runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from annotated_types import Ge, Le

from goldtrace.io.retry import Retry


@dataclass(frozen=True)
class SpendingSettings:
    """How the agents that call a model are run. See docs/paid.md."""

    concurrency: Annotated[int, Ge(1)] = 12
    """How many runs go on at once, over all arms and repositories."""
    max_usd: Annotated[float, Ge(0), Le(10**9)] | None = None
    """A cap on all that the runs in the log folder have cost, failed attempts included."""
    pilot: Annotated[int, Ge(1)] | None = None
    """Run only this many tasks, the same ones for every arm."""
    logs: str | None = None
    """Where raw logs are kept: by default `agent_logs` in the output folder."""
    retries: Annotated[int, Ge(0), Le(20)] = 2
    """How many more times a run is started after an API failure."""
    backoff_s: Annotated[float, Ge(0), Le(3600)] = 10
    """The pause before the first of these. It doubles each time."""


@dataclass(frozen=True)
class RunIds:
    """The ids of an agent with its retriever, or of its series of runs, which also has the seed."""

    family: str
    """The one that stays the same whatever the retriever's version."""
    versions: Sequence[str]
    """Today's, and then earlier ones."""

    @property
    def current(self) -> str:
        return self.versions[0]


@dataclass(frozen=True)
class PaidSpec:
    """How one job's paid runs are identified, kept and limited."""

    arm: str
    agent: RunIds
    series: RunIds
    settings: SpendingSettings
    logs: Path
    retry: Retry
    credentials: Sequence[str]
    """The environment variables, any of which may hold the API key."""
    repo: str = ""
    """The folder of the job's repository."""
    scopes: Mapping[str, str] = field(default_factory=dict)
    """By repository or corpus, a hash of what decides which files the agent sees."""
    requests: Mapping[str, str] = field(default_factory=dict)
    """With a pilot or a cap, each repository's requests file."""
    repeats: Mapping[str, int] = field(default_factory=dict)
    """With a pilot or a cap, the most repeats of each series."""
    one_snapshot_at_a_time: bool = False
    replayed: Path | None = None
    """The folder that marks the runs whose searches were replayed, if the retriever's version cannot tell."""
