"""The `agents` section of the config."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Le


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
