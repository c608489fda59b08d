"""The checks that need only a commit's message and file names, and so run on the whole history."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from goldtrace.index.roles import NEVER_GOLD, role_of
from goldtrace.index.scope import Scope, matches
from goldtrace.io.git.history import Commit
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import ABSENT, FileChange
from goldtrace.io.ids import stable_id
from goldtrace.tasks.mine.merges import changes_until
from goldtrace.tasks.mine.messages import MAX_TITLE_CHARS, fault_of, is_by_bot, subject_key, title_of
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.queries import clean_title, without_change


class Change(NamedTuple):
    commit: Commit
    title: str
    numbers: set[str]
    fault: str | None
    """Why it makes no task of any kind."""


def changes_in_sampling_order(
    repository: Repository, repo: str, head: str, settings: MineSettings, scope: Scope
) -> list[Change]:
    """The screened changes that led to `head`: newest first, or in the order of a seeded draw."""
    changes = list(screen(changes_until(repository, repo, head), settings, scope))[::-1]
    if settings.sample == "random":
        changes.sort(key=lambda change: stable_id(str(settings.seed), change.commit.oid))
    return changes


def screen(history: Sequence[Commit], settings: MineSettings, scope: Scope) -> Iterator[Change]:
    """Judge `history`, oldest first. Only earlier commits bear on a verdict, so later ones change none."""
    seen: set[str] = set()
    for commit in history:
        lines, numbers = title_of(commit)
        fitting = (line for line in lines if len(line) <= MAX_TITLE_CHARS)
        cleaned = [clean_title(without_change(line, commit.oid, ())) for line in fitting]
        faults = [fault_of(line) for line in cleaned]
        title = "; ".join(line for line, fault in zip(cleaned, faults, strict=True) if not fault)
        key = subject_key(title)
        fault = (
            _placement_fault(commit, settings, scope)
            or ("bot" if is_by_bot(commit) else None)
            or ("merge_without_title" if not lines else None)
            or ("title_too_long" if not cleaned else None)
            or (faults[0] if not title else None)
            or ("revert" if "\nThis reverts commit " in commit.message[:400] else None)
            or ("repeated_subject" if key in seen else None)
            or ("too_many_files" if _fewest_files(commit) > settings.max_files else None)
        )
        if not commit.is_expanded:
            seen.add(key)
        yield Change(commit, title, numbers, fault)


def _placement_fault(commit: Commit, settings: MineSettings, scope: Scope) -> str | None:
    day = datetime.fromtimestamp(commit.time, UTC).date()
    if not commit.parents:
        return "root_commit"
    if (settings.since and day < settings.since) or (settings.until and day > settings.until):
        return "outside_dates"
    return "merge_of_changes" if commit.is_expanded else paths_fault(commit.files, settings, scope)


def paths_fault(files: Sequence[FileChange], settings: MineSettings, scope: Scope) -> str | None:
    """Why a change of these files makes no task, going by their paths alone."""
    if not files:
        return "empty_change"
    if any(matches(settings.skip_commits_touching, file.path) for file in files):
        return "skipped_path"
    return None if any(file.path in scope for file in files) else "outside_paths"


def _fewest_files(commit: Commit) -> int:
    """How many files the change touches if every removed file turns out to have been renamed."""
    states = Counter(
        "added" if change.old.mode == ABSENT else "removed" if change.new.mode == ABSENT else "edited"
        for change in commit.files
        if role_of(change.path) not in NEVER_GOLD
    )
    return states["edited"] + max(states["added"], states["removed"])
