"""The forge mining stage: proposals become candidates with their hunks and evidence, or rejects.

As in mining from history, diffs are read in sampling order and only until a kind has its quota.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from goldtrace.index.roles import NEVER_GOLD, role_of
from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import FileChange, differences
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row, from_rows
from goldtrace.tasks.forges.proposals import Dropped, Proposal
from goldtrace.tasks.forges.schemas import EVIDENCE
from goldtrace.tasks.kinds import Shape
from goldtrace.tasks.mine.edits import Diff, read_diffs
from goldtrace.tasks.mine.screening import paths_fault
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.mine.stage import MinedRows

_BATCH = 64  # proposals whose diffs one git process reads

_Diffs = Mapping[tuple[str, str], Diff | str]
"""By its first and last commit, each change's diff or the reason that it makes no task."""


class ForgeTables(NamedTuple):
    candidates: pa.Table
    hunks: pa.Table
    rejects: pa.Table
    evidence: pa.Table


def mine(
    repository: Repository,
    repo: str,
    proposals_by_kind: Mapping[str, Iterable[Proposal | Dropped]],
    settings: MineSettings,
    scope: Scope,
    max_file_bytes: int,
) -> ForgeTables:
    rows, quota = MinedRows(repo), settings.per_kind
    evidence: list[Row] = []
    for kind, found in proposals_by_kind.items():
        # With nothing to drop, this row is what tells the user why the kind is empty.
        items = list(found) or [Dropped("", "nothing_in_dates")]
        for item in items:
            if isinstance(item, Dropped):
                rows.reject(item.label, kind, item.reason)
        proposals = _in_sampling_order([item for item in items if isinstance(item, Proposal)], settings)
        for start in range(0, len(proposals), _BATCH):
            batch = proposals[start : start + _BATCH]
            ends = [(x.task.base_commit, x.end) for x in batch if x.end and rows.taken[kind] < quota]
            diffs = _read(repository, ends, settings, scope, max_file_bytes) if ends else {}
            for proposal in batch:
                shape = _shape(proposal, diffs) if rows.taken[kind] < quota else "not_sampled"
                if isinstance(shape, str):
                    rows.reject(proposal.label, kind, shape)
                else:
                    rows.accept(proposal.task, shape)
                    evidence += ({"task_id": proposal.task.task_id, **row} for row in proposal.evidence)
    return ForgeTables(*rows.tables(), from_rows(evidence, EVIDENCE))


def _in_sampling_order(proposals: Sequence[Proposal], settings: MineSettings) -> list[Proposal]:
    if settings.sample == "random":
        return sorted(proposals, key=lambda proposal: stable_id(str(settings.seed), proposal.task.task_id))
    return sorted(proposals, key=lambda proposal: (-proposal.time, proposal.task.task_id))


def _shape(proposal: Proposal, diffs: _Diffs) -> Shape | str:
    if not (proposal.end and proposal.shape):
        return Shape([])
    diff = diffs.get((proposal.task.base_commit, proposal.end), "missing_blob")
    return diff if isinstance(diff, str) else proposal.shape(diff)


def _read(
    repository: Repository, ends: list[tuple[str, str]], settings: MineSettings, scope: Scope, max_bytes: int
) -> _Diffs:
    changed = dict(zip(ends, differences(repository, ends), strict=True))
    faults = {pair: fault for pair in changed if (fault := _placement_fault(changed[pair], settings, scope))}
    sound = {pair: files for pair, files in changed.items() if pair not in faults}
    return faults | read_diffs(repository, sound, scope, max_bytes)


def _placement_fault(files: Sequence[FileChange], settings: MineSettings, scope: Scope) -> str | None:
    if fault := paths_fault(files, settings, scope):
        return fault
    counted = sum(role_of(file.path) not in NEVER_GOLD for file in files)
    return "too_many_files" if counted > 2 * settings.max_files else None  # a rename is listed twice
