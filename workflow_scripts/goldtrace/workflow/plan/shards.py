"""Which repositories are split into shards, and into how many."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from goldtrace.io.git.process import GitError, user_git
from goldtrace.workflow.plan.arms import Lineup
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.external_keys import OUTSIDE_RANKERS
from goldtrace.workflow.plan.job_code import job_code
from goldtrace.workflow.plan.sources import Source, slug
from goldtrace.workflow.plan.specs import Spec

MAX_AUTOMATIC = 32
_JOBS = ("parse_shard", "index_shards", "run_shard", "merge_shards")
_BASE_MB, _MB_A_FILE = 4000, 0.06  # docs/results.md has the measurements that these leave room above


def shard_specs(
    sources: Sequence[Source], config: Config, lineup: Lineup, model_arms: Mapping[str, Any]
) -> Spec:
    """By folder, the repositories that are split; the arms that are run in shards; the jobs' fingerprints."""
    repos = {slug(source.name): split for source in sources if (split := _split(source, config))}
    # An outside retriever keeps state from one snapshot to the next, and agents share a spending cap.
    arms = [
        name
        for name, arm in lineup.arms.items()
        if not (arm.track == "agent" or arm.ranker in OUTSIDE_RANKERS or name in model_arms)
    ]
    code = {job: job_code(job) for job in _JOBS if repos}
    return {"repos": repos, "arms": arms, "code": code}


def _split(source: Source, config: Config) -> Spec | None:
    settings = config.shards
    if settings.count == 1:
        return None
    files = _count_files(source, config)
    if not settings.count and files <= settings.files:
        return None
    # Tasks are not mined yet, so this is the most that there can be.
    tasks = len(source.samples) + (config.mine.per_kind * len(config.mine.kinds) if source.head else 0)
    return {
        "parse": settings.count or min(math.ceil(files / settings.files), MAX_AUTOMATIC),
        "run": settings.count or min(math.ceil(max(tasks, 1) / settings.tasks), MAX_AUTOMATIC),
        "mem_mb": _BASE_MB + int(_MB_A_FILE * files),
    }


def _count_files(source: Source, config: Config) -> int:
    """Those under study at the revision that is mined, or else at the base of the last imported task."""
    commit = source.head or [*source.base_commits.values()][-1]
    try:
        paths = user_git(source.folder, "ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]
    except GitError:  # a clone that lacks trees; the job that needs them says so
        return 0
    scope = source.entry.paths or config.paths
    return sum(path in scope for path in paths)
