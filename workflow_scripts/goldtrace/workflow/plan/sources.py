"""Find, fetch and pin every repository of a run, so that bad input shows before any long work."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from goldtrace.errors import InputError, nearest
from goldtrace.io.cache import default_cache
from goldtrace.io.disk import stop_if_full
from goldtrace.io.git import clones
from goldtrace.io.git.partial import lacking, require_trees
from goldtrace.io.git.process import GitError
from goldtrace.io.git.revisions import default_head, is_shallow, require_repository, resolve_commits
from goldtrace.io.ids import stable_id
from goldtrace.tasks.formats.plain_tasks import UNSTATED
from goldtrace.tasks.formats.task_files import Sample, read_samples
from goldtrace.tasks.sample.build import sample_repository
from goldtrace.workflow.jobs.job import Repo
from goldtrace.workflow.location import is_checkout, workflow_root
from goldtrace.workflow.plan.config import DEFAULT_SOURCE, Config, RepoEntry
from goldtrace.workflow.plan.locations import Location, from_source, is_plain_name, parse_location

SAMPLE, SELF = "builtin:sample", "builtin:self"

_FULL_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass
class Source:
    name: str
    folder: Path
    entry: RepoEntry
    is_clone: bool = False
    """goldtrace made it, and so may fetch into it."""
    is_fresh: bool = False
    head: str | None = None
    """The commit to mine from, if it is to be mined."""
    samples: list[Sample] = field(default_factory=list)
    base_commits: dict[str, str] = field(default_factory=dict)
    """The full hash of each base commit as the samples write it, an unstated one included."""

    @property
    def commits(self) -> list[str]:
        """Those whose files and history the run reads."""
        return sorted({*self.base_commits.values(), *([self.head] if self.head else ())})

    @cached_property
    def repo(self) -> Repo:
        """The repository as its jobs know it. Ask only once the source is pinned."""
        missing = lacking(self.folder, self.commits)
        return Repo(self.name, slug(self.name), self.folder, stable_id(*missing) if missing else None)


def cache_folder(config: Config) -> Path:
    return Path(config.cache or default_cache()).expanduser().resolve()


def find_sources(config: Config) -> list[Source]:
    samples = _only_of(config.tasks_of, read_samples(Path(name).expanduser() for name in config.tasks))
    cache = cache_folder(config)
    sources: dict[str, Source] = {}
    revisions: dict[str, str | None] = {}
    for entry, location in [(entry, _locate(entry, config.source, cache)) for entry in config.repos]:
        if location:
            source = _open(location, entry, cache)
            source.head = _head(source, entry.rev or location.rev) if config.mine.per_kind else None
            _add(sources, source)
            revisions[source.name] = entry.rev or location.rev
    for sample in samples:
        name = _home(sample, list(revisions))
        if name not in sources:
            try:
                sources[name] = _open(_locate_imported(name, config.source), RepoEntry(name, name), cache)
            except InputError as error:
                raise InputError(f"{sample.place}: {error}") from None
        sources[name].samples.append(sample)
    for source in sources.values():
        _pin_bases(source, revisions.get(source.name))
    used = [source for source in sources.values() if source.head or source.samples]
    for source in used:
        require_trees(source.folder, source.commits, with_history=bool(source.head))
    if not used:
        raise InputError("nothing to run: no repository is mined and no task is imported; raise --per-kind")
    return sorted(used, key=lambda source: source.name)


def one_source(written: str, config: Config) -> Source:
    """One repository at one revision, with its settings in the config. Its history may be shallow."""
    described = (entry for entry in config.repos if written in (entry.name, entry.location))
    entry, cache = next(described, RepoEntry(written)), cache_folder(config)
    if not (location := _locate(entry, config.source, cache)):
        raise InputError(f"{written}: this copy of goldtrace has no history; name another repository")
    source = _open(location, entry, cache)
    source.head = _revision(source, entry.rev or location.rev)
    return source


def slug(name: str) -> str:
    """A folder name that is safe anywhere and that no other name shares."""
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', name).strip('-')[-60:] or 'repo'}-{stable_id(name)[:6]}"


def _only_of(repos: Sequence[str], samples: list[Sample]) -> list[Sample]:
    held = {sample.candidate.repo for sample in samples} - {UNSTATED}
    for name in repos:
        if name not in held:
            remedy = nearest(name, held) if held else "give a task file that names its repositories"
            raise InputError(f"'tasks_of' has '{name}', of which there is no task; {remedy}")
    return [sample for sample in samples if not repos or sample.candidate.repo in repos]


def _locate(entry: RepoEntry, pattern: str, cache: Path) -> Location | None:
    if entry.location == SAMPLE:
        return Location("sample", None, sample_repository(cache))
    if entry.location == SELF:
        root = workflow_root()
        try:
            usable = is_checkout() and (root / ".git").exists() and not is_shallow(root)
        except GitError:
            usable = False
        return Location("goldtrace", None, root) if usable and resolve_commits(root, ["HEAD~1"]) else None
    return parse_location(entry.location, pattern)


def _home(sample: Sample, named: Sequence[str]) -> str:
    """The name of the sample's repository. `named` are those that the run was given."""
    name = sample.candidate.repo
    if name == UNSTATED and len(named) != 1:
        have = f"the run has {len(named)}" if named else "neither does the run"
        raise InputError(
            f"{sample.place}: the task names no repository, and {have}; add a 'repo' column, or give one REPO"
        )
    if sample.candidate.base_commit == UNSTATED and name not in (UNSTATED, *named):
        raise InputError(
            f"{sample.place}: 'base_commit' is missing, and {name} is no REPO of the run; "
            f"add it to the task, or give {name}@REVISION"
        )
    return name or named[0]


def _locate_imported(name: str, pattern: str) -> Location:
    if pattern != DEFAULT_SOURCE and is_plain_name(name):
        return from_source(name, pattern)
    if "/" not in name and not Path(name).exists():
        raise InputError(f"where is the repository '{name}'? Give its clone with --source, or as a REPO")
    return parse_location(name, pattern)


def _open(location: Location, entry: RepoEntry, cache: Path) -> Source:
    name = entry.name or location.name
    if location.folder:
        require_repository(location.folder, entry.location)
        return Source(name, location.folder, entry)
    url = str(location.url)
    folder = cache / "clones" / f"{slug(url.partition('://')[2] or url)}.git"
    return Source(name, folder, entry, is_clone=True, is_fresh=clones.ensure_clone(url, folder))


def _add(sources: dict[str, Source], source: Source) -> None:
    first = sources.setdefault(source.name, source)
    if (first.folder, first.head, first.entry.paths) == (source.folder, source.head, source.entry.paths):
        return
    # The later one gives way, so that adding a repository renames no other.
    longer = f"{source.folder.parent.name}/{source.folder.name}"
    if source.entry.name or source.is_clone or first.folder == source.folder or longer in sources:
        raise InputError(
            f"two repositories are called '{source.name}'; give one another `name` in the config"
        )
    source.name = longer
    sources[longer] = source


def _head(source: Source, rev: str | None) -> str:
    head = _revision(source, rev)
    if is_shallow(source.folder):
        raise InputError(
            f"{source.entry.location}: the history is shallow; run `git fetch --unshallow` in the clone"
        )
    return head


def _revision(source: Source, rev: str | None) -> str:
    shown = source.entry.location
    if not (rev and _FULL_HASH.fullmatch(rev)):
        _refresh(source)
    head = _resolve(source, [rev]).get(rev) if rev else default_head(source.folder, shown)
    if head is None:
        raise InputError(
            f"{shown}: unknown revision '{rev}'; name a branch, tag or commit that the clone has"
        )
    return head


def _pin_bases(source: Source, rev: str | None) -> None:
    bases = [sample.candidate.base_commit for sample in source.samples]
    source.base_commits = _resolve(source, [base for base in bases if base != UNSTATED])
    if UNSTATED in bases:
        source.base_commits[UNSTATED] = source.head or _revision(source, rev)
    missing = [sample for sample in source.samples if sample.candidate.base_commit not in source.base_commits]
    if missing:
        others = f" ({len(missing) - 1} more tasks lack theirs)" if len(missing) > 1 else ""
        raise InputError(
            f"{missing[0].place}: base commit {missing[0].candidate.base_commit} is not in "
            f"{source.name}{others}; fetch it into the clone, or remove the task"
        )


def _resolve(source: Source, names: Sequence[str]) -> dict[str, str]:
    found = resolve_commits(source.folder, names) if names else {}
    if source.is_clone and len(found) < len(set(names)):
        _refresh(source)
        missing = set(names) - resolve_commits(source.folder, names).keys()
        clones.fetch_commits(source.folder, sorted(filter(_FULL_HASH.fullmatch, missing)))
        found = resolve_commits(source.folder, names)
    return found


def _refresh(source: Source) -> None:
    if source.is_clone and not source.is_fresh:
        source.is_fresh = True
        try:
            clones.update(source.folder)
        except (GitError, OSError) as error:  # a cache that cannot be written still serves
            stop_if_full(error, source.folder)
            print(f"{source.name}: could not fetch ({error}); using the clone as it is", file=sys.stderr)
