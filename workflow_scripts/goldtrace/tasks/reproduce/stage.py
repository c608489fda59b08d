"""The reproduction stage: trace2code candidates from history, with a record and a summary of the attempts.

Every change is either a candidate or a reject. Running tests is slow, so changes are tried in sampling
order, after every cheaper check, and only until the quota is full.
"""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from goldtrace.index.roles import role_of
from goldtrace.index.scope import Scope
from goldtrace.io import schemas
from goldtrace.io.git.checkout import Tree, with_changes
from goldtrace.io.git.trees import FileChange, list_tree
from goldtrace.io.parquet import Row, from_rows
from goldtrace.io.text import decode
from goldtrace.tasks.mine.edits import Edit, read_diffs
from goldtrace.tasks.mine.limits import fit
from goldtrace.tasks.mine.screening import Change, changes_in_sampling_order
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.mine.stage import MinedRows, change_task
from goldtrace.tasks.queries import without_change
from goldtrace.tasks.reasons import remedy
from goldtrace.tasks.reproduce.output import bounded, unknown_names
from goldtrace.tasks.reproduce.presets.protocol import Preset, TestChange
from goldtrace.tasks.reproduce.runs import CachedRuns, TrialOutcome, try_change
from goldtrace.tasks.reproduce.settings import ReproduceSettings
from goldtrace.tasks.reproduce.toolchain import PRESETS

ATTEMPTS = pa.schema([(name, pa.string()) for name in ("repo", "change", "reason", "command", "output")])

KIND = "trace2code"
TESTS = "{tests}"
NEW_API = "new_api"
"""The tag of a task whose tests fail for want of a name that the change brings in."""

# These judge a title as a query, which it is not here.
_IGNORED_FAULTS = (None, "vague_message", "merge_without_title", "repeated_subject", "housekeeping")
_MAX_COMMAND = 500  # characters

_MAX_WORDS = 160  # characters


class Reproduced(NamedTuple):
    candidates: pa.Table
    hunks: pa.Table
    rejects: pa.Table
    notes: pa.Table
    attempts: pa.Table


@dataclass
class Reproducer:
    repo: str
    runs: CachedRuns
    settings: ReproduceSettings
    mining: MineSettings
    scope: Scope
    max_file_bytes: int
    verdicts: list[TrialOutcome] = field(default_factory=list)
    _attempts: list[Row] = field(default_factory=list)

    @property
    def _preset(self) -> Preset | None:
        return None if self.settings.command else PRESETS[self.settings.preset]

    def reproduce(self, head: str, progress: Callable[[Sequence[TrialOutcome]], object] = len) -> Reproduced:
        """Try the changes that led to `head`, and call `progress` after each attempt."""
        changes = changes_in_sampling_order(self.runs.repository, self.repo, head, self.mining, self.scope)
        rows = MinedRows(self.repo)
        for change in changes:
            tested = len(self.verdicts)
            reason = self._early_fault(change, rows) or self._attempt(change, rows)
            if len(self.verdicts) > tested:
                progress(self.verdicts)
            if reason:
                rows.reject(change.commit.oid, KIND, reason)
        notes = from_rows(self._notes(), schemas.NOTES)
        return Reproduced(*rows.tables(), notes, from_rows(self._attempts, ATTEMPTS))

    def _early_fault(self, change: Change, rows: MinedRows) -> str | None:
        files = change.commit.files
        if change.fault not in _IGNORED_FAULTS:
            return change.fault
        if not any(f.old.is_file and f.path in self.scope and role_of(f.path) == "source" for f in files):
            return "no_source_file"
        if not self._tests_among(files):
            return "no_test_to_run"
        if len(rows.candidates) >= self.mining.per_kind:
            return "not_sampled"
        return "not_attempted" if len(self.verdicts) >= self.settings.max_attempts else None

    def _tests_among(self, files: Sequence[FileChange]) -> list[str]:
        """The changed test files that the runner can be given.

        A path that starts with a dash would be taken for an option.
        """
        paths = (f.path for f in files if f.new.is_file and role_of(f.path) == "test" and f.path[0] != "-")
        return sorted(path for path in paths if not self._preset or self._preset.runs(path))

    def _attempt(self, change: Change, rows: MinedRows) -> str | None:
        """Add the change's task to `rows`, or give the reason that it makes none."""
        commit = change.commit
        diffs = read_diffs(
            self.runs.repository, {commit.range: commit.files}, self.scope, self.max_file_bytes
        )
        shape = fit(KIND, diffs.get(commit.range), self.mining, self.scope)
        if isinstance(shape, str):
            return shape
        new_files = [edit for edit in diffs[commit.range].additions if edit.role == "source"]
        base = list_tree(self.runs.repository, commit.parents[0])
        broken = with_changes(base, [file for file in commit.files if _belongs_to_tests(file.path)])
        fixed = with_changes(base, commit.files)
        command = self._command(self._tests_among(commit.files), base, fixed)
        verdict = try_change(self.runs, broken, fixed, command, self._preset)
        unknown = unknown_names(verdict.output)
        in_gold, in_new_files = unknown & _added_words(shape.gold), unknown & _added_words(new_files)
        if in_new_files and not in_gold and not verdict.reason:
            verdict = verdict._replace(reason="needs_new_file")
        title, output = (
            without_change(text, commit.oid, change.numbers) for text in (_shown(command), verdict.output)
        )
        body = bounded(output, self.settings.max_query_chars)
        self.verdicts.append(verdict)
        self._attempts.append(
            {
                "repo": self.repo,
                "change": commit.oid,
                "reason": verdict.reason,
                "command": title,
                "output": body,
            }
        )
        if not verdict.reason:
            task = change_task(self.repo, KIND, *commit.range, title, body)
            task.tags, task.truncated = [NEW_API] if in_gold else [], body != output
            rows.accept(task, shape)
        return verdict.reason

    def _command(self, tests: list[str], base: Tree, fixed: Tree) -> list[str]:
        def text(tree: Tree, path: str) -> str:
            return decode(self.runs.repository.read(tree[path].blob) or b"") if path in tree else ""

        if self._preset:
            return self._preset.command(TestChange(tests, fixed, lambda p: (text(base, p), text(fixed, p))))
        return [part for given in self.settings.command for part in (tests if given == TESTS else [given])]

    def _notes(self) -> list[Row]:
        counts = {
            ("test_skipped", "fails_with_fix"): sum(verdict.skipped for verdict in self.verdicts),
            ("checkout_file_skipped", "missing_blob"): len(self.runs.missing),
            ("change_tested", "unsandboxed"): len(self.verdicts) if self.settings.unsandboxed else 0,
        }
        return [{"repo": self.repo, "event": e, "reason": r, "count": n} for (e, r), n in counts.items() if n]


def _added_words(edits: Sequence[Edit]) -> set[str]:
    lines = (line for edit in edits for hunk in edit.hunks for line in hunk.side(b"+"))
    return {word for line in lines for word in re.findall(r"\w+", decode(line))}


def _shown(command: Sequence[str]) -> str:
    """The command as a query has it. An absolute path is one of this machine, so only its last name stays."""
    line = shlex.join(part.rpartition("/")[2] if part.startswith("/") else part for part in command)
    return line if len(line) <= _MAX_COMMAND else line[:_MAX_COMMAND] + "..."


def _belongs_to_tests(path: str) -> bool:
    # Snapshots count as generated elsewhere, but here they are what a test expects.
    return role_of(path) in ("test", "fixture") or path.endswith(".snap") or "__snapshots__/" in path


def tally(verdicts: Sequence[TrialOutcome]) -> str:
    return f"{sum(not verdict.reason for verdict in verdicts)} of {len(verdicts)} tested changes reproduced"


def account(verdicts: Sequence[TrialOutcome], rejected: Sequence[str], attempts: str) -> str:
    """A one-line summary of the attempts, with a remedy if none succeeded.

    `rejected` has the reason of every dropped change, and `attempts` is where that table is.
    """
    reasons = (
        Counter(verdict.reason for verdict in verdicts if verdict.reason) if verdicts else Counter(rejected)
    )
    commonest = reasons.most_common(3)
    causes = ", ".join(f"{reason} {count}" for reason, count in commonest)
    advice = remedy(reason for reason, _ in commonest)
    if not verdicts:
        return f"no change has tests to run for trace2code ({causes}); {advice}"
    line = tally(verdicts) + (f" (dropped as {causes})" if causes else "")
    missing = Counter(verdict.words for verdict in verdicts if verdict.reason == "missing_dependency")
    if missing:
        line += f'; most often missing: "{missing.most_common(1)[0][0][:_MAX_WORDS]}"'
    if reasons.total() == len(verdicts):
        line += f"; {advice}; the tests' output is in {attempts}"
    return line
