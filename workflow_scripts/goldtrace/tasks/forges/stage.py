"""The forge mining stage: proposals become candidates with their hunks and evidence, or rejects.

As in mining from history, diffs are read in sampling order and only until a kind has its quota.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from goldtrace.index.roles import NEVER_GOLD, role_of
from goldtrace.index.scope import Scope, matches
from goldtrace.io import schemas
from goldtrace.io.git.history import Commit
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import FileChange, differences
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row, from_rows
from goldtrace.tasks.forges.merges import Range
from goldtrace.tasks.forges.proposals import Dropped, Proposal
from goldtrace.tasks.forges.schemas import EVIDENCE
from goldtrace.tasks.kinds import Shape
from goldtrace.tasks.mine.edits import Diff, read_diffs
from goldtrace.tasks.mine.limits import hunk_rows
from goldtrace.tasks.mine.settings import MineSettings

_BATCH = 64  # proposals whose diffs one git process reads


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
    candidates: list[Row] = []
    hunks: list[Row] = []
    rejects: list[Row] = []
    evidence: list[Row] = []
    for kind, found in proposals_by_kind.items():
        # With nothing to drop, this row is what tells the user why the kind is empty.
        items = list(found) or [Dropped("", "nothing_in_dates")]
        dropped = [item for item in items if isinstance(item, Dropped)]
        proposals = _in_sampling_order([item for item in items if isinstance(item, Proposal)], settings)
        quota = len(candidates) + settings.per_kind
        for start in range(0, len(proposals), _BATCH):
            batch = proposals[start : start + _BATCH]
            ranges = [Range(x.task.base_commit, x.end) for x in batch if x.end and len(candidates) < quota]
            diffs = _read(repository, ranges, settings, scope, max_file_bytes)
            for proposal in batch:
                shape = _shape(proposal, diffs) if len(candidates) < quota else "not_sampled"
                if isinstance(shape, str):
                    dropped.append(Dropped(proposal.label, shape))
                    continue
                candidates.append(vars(proposal.task) | {"gold": sorted(edit.path for edit in shape.gold)})
                hunks += hunk_rows(proposal.task.task_id, shape.gold)
                evidence += ({"task_id": proposal.task.task_id, **row} for row in proposal.evidence)
        rejects += ({"repo": repo, "change": x.label, "kind": kind, "reason": x.reason} for x in dropped)
    return ForgeTables(
        from_rows(candidates, schemas.CANDIDATES),
        from_rows(hunks, schemas.HUNKS),
        from_rows(rejects, schemas.REJECTS),
        from_rows(evidence, EVIDENCE),
    )


def _in_sampling_order(proposals: Sequence[Proposal], settings: MineSettings) -> list[Proposal]:
    if settings.sample == "random":
        return sorted(proposals, key=lambda proposal: stable_id(str(settings.seed), proposal.task.task_id))
    return sorted(proposals, key=lambda proposal: (-proposal.time, proposal.task.task_id))


def _shape(proposal: Proposal, diffs: Mapping[Range, Diff | str]) -> Shape | str:
    if not (proposal.end and proposal.shape):
        return Shape([])
    diff = diffs[Range(proposal.task.base_commit, proposal.end)]
    return diff if isinstance(diff, str) else proposal.shape(diff)


def _read(
    repository: Repository, ranges: Sequence[Range], settings: MineSettings, scope: Scope, max_bytes: int
) -> dict[Range, Diff | str]:
    """Each range's diff, or the reason that it makes no task."""
    diffs: dict[Range, Diff | str] = {}
    while pending := list({span.end: span for span in ranges if span not in diffs}.values()):
        # `read_diffs` tells changes apart by their last commit, so one turn takes each at most once.
        changes = []
        for span, files in zip(pending, differences(repository, pending), strict=True):
            if fault := _placement_fault(files, settings, scope):
                diffs[span] = fault
            else:
                changes.append(Commit(span.end, [span.base], 0, "", "", files))
        for change, diff in zip(changes, read_diffs(repository, changes, max_bytes), strict=True):
            diffs[Range(change.parents[0], change.oid)] = diff or "missing_blob"
    return diffs


def _placement_fault(files: Sequence[FileChange], settings: MineSettings, scope: Scope) -> str | None:
    if not files:
        return "empty_change"
    if any(matches(settings.skip_commits_touching, file.path) for file in files):
        return "skipped_path"
    if not any(file.path in scope for file in files):
        return "outside_paths"
    counted = sum(role_of(file.path) not in NEVER_GOLD for file in files)
    return "too_many_files" if counted > 2 * settings.max_files else None  # a rename is listed twice
