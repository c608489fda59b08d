"""The mining stage: a history's changes become candidate tasks with their hunks, or rejects.

Every change is either a candidate or a reject, once for each kind. Diffs are slow to read, so they are read
in sampling order and only until each kind has its quota.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import pyarrow as pa

from goldtrace.index.roles import NEVER_GOLD, role_of
from goldtrace.index.scope import Scope
from goldtrace.io import schemas
from goldtrace.io.git.repository import Repository
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row, from_rows
from goldtrace.io.text import decode
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.kinds import SHAPES, Shape, kinds_from
from goldtrace.tasks.mine.chores import chore_fault
from goldtrace.tasks.mine.edits import Edit, read_diffs
from goldtrace.tasks.mine.limits import fit
from goldtrace.tasks.mine.roles import CommitRoles
from goldtrace.tasks.mine.screening import Change, changes_in_sampling_order
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.queries import without_change

_BATCH = 64  # changes whose diffs one git process reads


class Mined(NamedTuple):
    candidates: pa.Table
    hunks: pa.Table
    rejects: pa.Table


@dataclass
class MinedRows:
    """The candidates, hunks and rejects of one repository, as any miner collects them."""

    repo: str
    candidates: list[Candidate] = field(default_factory=list)
    hunks: list[Row] = field(default_factory=list)
    rejects: list[Row] = field(default_factory=list)
    taken: Counter[str] = field(default_factory=Counter)
    """How many candidates each kind has."""

    def accept(self, task: Candidate, shape: Shape) -> None:
        """Add a task that is complete but for its gold."""
        self.taken[task.kind] += 1
        self.candidates.append(replace(task, gold=sorted(edit.path for edit in shape.gold)))
        self.hunks += (
            {"task_id": task.task_id, "path": edit.path, "old_start": hunk.old_start, "lines": hunk.lines}
            for edit in (*shape.gold, *shape.given)
            for hunk in edit.hunks
        )

    def reject(self, change: str, kind: str, reason: str) -> None:
        self.rejects.append({"repo": self.repo, "change": change, "kind": kind, "reason": reason})

    def tables(self) -> Mined:
        return Mined(
            from_rows(map(vars, self.candidates), schemas.CANDIDATES),
            from_rows(self.hunks, schemas.HUNKS),
            from_rows(self.rejects, schemas.REJECTS),
        )


def change_task(repo: str, kind: str, base: str, end: str, title: str, body: str = "") -> Candidate:
    """The task, without its gold, of the change from the commit `base` to `end`."""
    return Candidate(stable_id(repo, end, kind), end, repo, kind, base, [], title, body, change=end)


def mine(
    repository: Repository, repo: str, head: str, settings: MineSettings, scope: Scope, max_file_bytes: int
) -> Mined:
    changes = changes_in_sampling_order(repository, repo, head, settings, scope)
    kinds, rows = [kind for kind in kinds_from("history") if kind in settings.kinds], MinedRows(repo)
    roles = CommitRoles(repository, scope)

    def early_fault(change: Change, kind: str) -> str | None:
        """Why `change` makes no task of `kind`, where that shows without its diff."""
        if change.fault:
            return change.fault
        paths = [file.path for file in change.commit.files if file.old.is_file and file.path in scope]
        is_full = rows.taken[kind] >= settings.per_kind
        # Once no more tasks are needed, a role only names the reason, and is not worth asking git for.
        role = role_of if is_full else partial(roles.of, change.commit.range[0])
        edits = [Edit(path, role(path), []) for path in paths]
        shape = SHAPES[kind]([edit for edit in edits if edit.role not in NEVER_GOLD])
        if isinstance(shape, str):
            return shape
        return "not_sampled" if is_full else None

    for start in range(0, len(changes), _BATCH):
        batch = changes[start : start + _BATCH]
        wanted = (c.commit for c in batch if not all(early_fault(c, kind) for kind in kinds))
        diffs = read_diffs(
            repository, {commit.range: commit.files for commit in wanted}, scope, max_file_bytes
        )
        for change, kind in product(batch, kinds):
            shape = early_fault(change, kind) or fit(kind, diffs.get(change.commit.range), settings, scope)
            if not isinstance(shape, str):
                shape = chore_fault(change.title, diffs[change.commit.range]) or shape
            if isinstance(shape, str):
                rows.reject(change.commit.oid, kind, shape)
            else:
                rows.accept(_task(repo, kind, change, shape, settings.max_diff_chars), shape)
    return rows.tables()


def _task(repo: str, kind: str, change: Change, shape: Shape, limit: int) -> Candidate:
    diff = without_change(_diff_text(shape.anchor), change.commit.oid, change.numbers) if shape.anchor else ""
    return replace(
        change_task(repo, kind, *change.commit.range, change.title),
        diff=diff if len(diff) <= limit else diff[:limit].rpartition("\n")[0] + "\n...[truncated]",
        given=sorted(edit.path for edit in shape.given),
        truncated=len(diff) > limit,
    )


def _diff_text(edit: Edit) -> str:
    return "\n".join(decode(line).rstrip("\r") for hunk in edit.hunks for line in (hunk.header, *hunk.lines))
