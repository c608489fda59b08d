"""Which repositories are split into shards, and into how many."""

import math
from typing import NamedTuple

from goldtrace.io.git.process import GitError, user_git
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.sources import Source

MAX_AUTOMATIC = 32
_BASE_MB, _MB_A_FILE = 4000, 0.06  # docs/results.md has the measurements that these leave room above


class Split(NamedTuple):
    """How many jobs parse a repository, how many run each ranker on it, and the memory that they ask for."""

    parse: int
    run: int
    mem_mb: int


def split_of(source: Source, config: Config) -> Split | None:
    settings = config.shards
    if settings.count == 1:
        return None
    files = _count_files(source, config)
    if not settings.count and files <= settings.files:
        return None
    # Tasks are not mined yet, so this is the most that there can be.
    tasks = len(source.samples) + (config.mine.per_kind * len(config.mine.kinds) if source.head else 0)
    return Split(
        parse=settings.count or min(math.ceil(files / settings.files), MAX_AUTOMATIC),
        run=settings.count or min(math.ceil(max(tasks, 1) / settings.tasks), MAX_AUTOMATIC),
        mem_mb=_BASE_MB + int(_MB_A_FILE * files),
    )


def _count_files(source: Source, config: Config) -> int:
    """The number of files under study at the mined revision, or else at the last imported task's base."""
    commit = source.head or [*source.base_commits.values()][-1]
    try:
        paths = user_git(source.folder, "ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]
    except GitError:  # a clone that lacks trees; the job that needs them says so
        return 0
    scope = source.entry.paths or config.paths
    return sum(path in scope for path in paths)
