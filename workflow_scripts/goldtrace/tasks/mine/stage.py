"""The mining stage: a history's changes become candidate tasks with their hunks, or rejects.

Every change is either a candidate or a reject, once for each kind. Diffs are slow to read, so they are read
in sampling order and only until each kind has its quota.
"""

from collections import Counter
from dataclasses import dataclass, field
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
from goldtrace.tasks.mine.edits import Diff, Edit, read_diffs
from goldtrace.tasks.mine.limits import fit, hunk_rows
from goldtrace.tasks.mine.screening import Change, changes_in_sampling_order
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.queries import without_change

_BATCH = 64  # changes whose diffs one git process reads


class Mined(NamedTuple):
    candidates: pa.Table
    hunks: pa.Table
    rejects: pa.Table


def mine(
    repository: Repository, repo: str, head: str, settings: MineSettings, scope: Scope, max_file_bytes: int
) -> Mined:
    changes = changes_in_sampling_order(repository, repo, head, settings, scope)
    miner = _Miner(repo, settings, scope)
    for start in range(0, len(changes), _BATCH):
        batch = changes[start : start + _BATCH]
        wanted = [c.commit for c in batch if not all(miner.early_fault(c, kind) for kind in miner.kinds)]
        diffs = read_diffs(repository, wanted, max_file_bytes) if wanted else []
        by_commit = {commit.oid: diff for commit, diff in zip(wanted, diffs, strict=True)}
        for change in batch:
            miner.take(change, by_commit.get(change.commit.oid))
    return Mined(
        from_rows(map(vars, miner.candidates), schemas.CANDIDATES),
        from_rows(miner.hunks, schemas.HUNKS),
        from_rows(miner.rejects, schemas.REJECTS),
    )


@dataclass
class _Miner:
    repo: str
    settings: MineSettings
    scope: Scope
    candidates: list[Candidate] = field(default_factory=list)
    hunks: list[Row] = field(default_factory=list)
    rejects: list[Row] = field(default_factory=list)
    taken: Counter[str] = field(default_factory=Counter)

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in kinds_from("history") if kind in self.settings.kinds]

    def early_fault(self, change: Change, kind: str) -> str | None:
        """Why `change` makes no task of `kind`, where that shows without its diff."""
        if change.fault:
            return change.fault
        paths = [file.path for file in change.commit.files if file.old.is_file and file.path in self.scope]
        shape = SHAPES[kind]([Edit(p, role_of(p), []) for p in paths if role_of(p) not in NEVER_GOLD])
        if isinstance(shape, str):
            return shape
        return "not_sampled" if self.taken[kind] >= self.settings.per_kind else None

    def take(self, change: Change, diff: Diff | None) -> None:
        for kind in self.kinds:
            shape = self.early_fault(change, kind) or fit(kind, diff, self.settings, self.scope)
            if isinstance(shape, str):
                self.rejects.append(
                    {"repo": self.repo, "change": change.commit.oid, "kind": kind, "reason": shape}
                )
            else:
                self._accept(change, kind, shape)

    def _accept(self, change: Change, kind: str, shape: Shape) -> None:
        oid = change.commit.oid
        diff = without_change(_diff_text(shape.anchor), oid, change.numbers) if shape.anchor else ""
        limit = self.settings.max_diff_chars
        self.taken[kind] += 1
        self.candidates.append(
            Candidate(
                task_id=stable_id(self.repo, oid, kind),
                group_id=oid,
                repo=self.repo,
                kind=kind,
                base_commit=change.commit.parents[0],
                gold=sorted(edit.path for edit in shape.gold),
                title=change.title,
                diff=diff if len(diff) <= limit else diff[:limit].rpartition("\n")[0] + "\n...[truncated]",
                given=sorted(edit.path for edit in shape.given),
                change=oid,
                truncated=len(diff) > limit,
            )
        )
        self.hunks += hunk_rows(self.candidates[-1].task_id, [*shape.gold, *shape.given])


def _diff_text(edit: Edit) -> str:
    return "\n".join(decode(line).rstrip("\r") for hunk in edit.hunks for line in (hunk.header, *hunk.lines))
