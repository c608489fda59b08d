"""The `shards` section of the config."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Le


@dataclass(frozen=True)
class ShardSettings:
    """How a large repository's work is split into jobs for a cluster. Results do not depend on it."""

    files: Annotated[int, Ge(1)] = 10_000
    """A repository with more files than this is split, and is parsed in one job for each this many."""
    tasks: Annotated[int, Ge(1)] = 200
    """On a repository that is split, an arm runs in one job for each this many tasks."""
    count: Annotated[int, Ge(1), Le(1000)] | None = None
    """Split every repository's parsing and arms into this many jobs, whatever its size; 1 splits none."""
