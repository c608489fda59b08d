"""Plan the jobs that turn each repository into tasks and an index, in shards if it is large."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.manifest import sha256
from goldtrace.io.rows import warn
from goldtrace.tasks.audit import read_marks
from goldtrace.tasks.counterfactual import DONOR_KINDS, Profile, most_alike, profile
from goldtrace.tasks.episodes import rejects_beside
from goldtrace.tasks.formats.plain_tasks import UNSTATED
from goldtrace.tasks.kinds import kinds_from
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.validate.settings import TagRule
from goldtrace.workflow.jobs.examples import ExamplesSpec
from goldtrace.workflow.jobs.import_tasks import ImportSpec
from goldtrace.workflow.jobs.index import IndexSpec
from goldtrace.workflow.jobs.job import Repo
from goldtrace.workflow.jobs.mine import MineSpec
from goldtrace.workflow.jobs.pair import PairSpec
from goldtrace.workflow.jobs.parse_shard import ParseSpec
from goldtrace.workflow.jobs.validate import ValidateSpec
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.forges import forge_jobs
from goldtrace.workflow.plan.plan import (
    PlannedJob,
    content_id,
    planned,
)
from goldtrace.workflow.plan.reproduction import reproduction_job
from goldtrace.workflow.plan.sources import Source

KIND = "counterfactual_no_gold"
_MAX_AUTOMATIC_SHARDS = 32
_BASE_MB, _MB_A_FILE = 4000, 0.06  # docs/results.md has the measurements that these leave room above


class Split(NamedTuple):
    """How many jobs parse a repository, how many run each ranker on it, and the memory that they ask for."""

    parse: int
    run: int
    mem_mb: int


def audited_out(audit: str | None, repos: Sequence[str]) -> dict[str, list[str]]:
    """By repository, the ids marked drop. A row whose `repo` names none of them is tried on all."""
    marks = [mark for mark in read_marks(Path(audit).expanduser()) if mark.drop] if audit else []
    return {repo: sorted(m.task_id for m in marks if m.repo == repo or m.repo not in repos) for repo in repos}


def import_spec(source: Source, repo: Repo) -> ImportSpec:
    samples = sorted(source.samples, key=lambda sample: sample.candidate.task_id)
    rows = [[vars(sample.candidate), repr(sample.hunks)] for sample in samples]
    if loose := sum(sample.candidate.base_commit == UNSTATED for sample in samples):
        commit = source.base_commits[UNSTATED][:10]
        warn(f"{source.name}: tasks that name no base commit, and so are asked at {commit}: {loose:,}")
    files = sorted({sample.file.resolve() for sample in samples}, key=str)
    names = sorted({sample.candidate.repo for sample in samples})
    # Only those that could move before the job starts; a whole benchmark's would not fit a command line.
    pinned = {name: commit for name, commit in source.base_commits.items() if name != commit}
    dropped = list(map(sha256, filter(None, map(rejects_beside, files))))
    return ImportSpec(repo, files, names, pinned, content_id(rows, source.base_commits, *dropped))


def donors_of(sources: Sequence[Source], settings: MineSettings) -> dict[str, Source]:
    """By repository, the other one whose queries become its counterfactual tasks."""
    if KIND not in settings.kinds or not settings.per_kind:
        return {}
    mined = any(kind in settings.kinds for kind in DONOR_KINDS)
    donors = {
        source.name: source
        for source in sources
        if (source.head and mined) or any(sample.candidate.kind in DONOR_KINDS for sample in source.samples)
    }
    if not donors:
        raise InputError(
            f"{KIND} borrows the queries of {' or '.join(DONOR_KINDS)} tasks; add one to --kinds"
        )
    profiles = {source.name: _profile(source) for source in sources}
    chosen = {}
    for target in sources:
        others = {name: profiles[name] for name in donors if name != target.name}
        if name := most_alike(profiles[target.name], others):
            chosen[target.name] = donors[name]
    if not chosen:
        raise InputError(f"{KIND} needs two repositories that are not copies of each other; add another")
    return chosen


def _profile(source: Source) -> Profile:
    with Repository(source.folder) as repository:
        return profile(list_tree(repository, source.head or min(source.base_commits.values())))


def repo_jobs(sources: Sequence[Source], splits: Mapping[str, Split], config: Config) -> Iterator[PlannedJob]:
    """The jobs that no arm has a part in. `splits` is by folder."""
    if not config.mine.kinds and not any(source.samples for source in sources):
        raise InputError(
            "nothing to run: no kind of task is mined and none is imported; name one with --kinds"
        )
    dropped = audited_out(config.audit, [source.name for source in sources])
    donors = donors_of(sources, config.mine)
    for source in sources:
        repo, folder = source.repo, source.repo.folder
        paths, max_bytes = source.entry.paths or config.paths, config.index.max_file_bytes
        tags = {**config.tags, **dict.fromkeys(source.entry.tags, TagRule())}
        validation = ValidateSpec(
            repo, paths, max_bytes, config.splits, tags, config.one_snapshot, dropped[repo.name]
        )
        yield from _mining_jobs(source, config)
        if source.samples:
            yield planned("import_tasks", import_spec(source, repo), repo=folder)
        if donor := donors.get(source.name):
            pairing = PairSpec(repo, donor.repo, config.mine.per_kind)
            yield planned("pair", pairing, options={"donor": pairing.donor.folder}, repo=folder)
        yield planned("validate", validation, repo=folder)
        yield planned("index", index := IndexSpec(repo, paths, max_bytes), repo=folder)
        yield planned("history", repo, repo=folder)
        yield planned("examples", ExamplesSpec(repo, paths, max_bytes, config.train.split), repo=folder)
        if split := splits.get(folder):
            for shard in range(1, split.parse + 1):
                parsing = ParseSpec(repo, paths, max_bytes, shard, split.parse)
                yield planned("parse_shard", parsing, repo=folder, shard=str(shard))
            yield planned(
                "index_shards", index, module="index", options={"mem_mb": split.mem_mb}, repo=folder
            )


def _mining_jobs(source: Source, config: Config) -> Iterator[PlannedJob]:
    if not source.head:
        return
    entry, repo = source.entry, source.repo
    skipped = [*config.mine.skip_commits_touching, *entry.skip_commits_touching]
    settings = replace(config.mine, skip_commits_touching=skipped)
    mining = MineSpec(repo, source.head, settings, entry.paths or config.paths, config.index.max_file_bytes)
    if kinds := [kind for kind in kinds_from("history") if kind in settings.kinds]:
        yield planned("mine", replace(mining, settings=replace(settings, kinds=kinds)), repo=repo.folder)
    yield from forge_jobs(source, entry.forge or config.forge, mining, Path(config.out).expanduser())
    if "trace2code" in settings.kinds:
        yield reproduction_job(entry.reproduce or config.reproduce, mining)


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
        parse=settings.count or min(math.ceil(files / settings.files), _MAX_AUTOMATIC_SHARDS),
        run=settings.count or min(math.ceil(max(tasks, 1) / settings.tasks), _MAX_AUTOMATIC_SHARDS),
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
