"""Run a change's tests, with a cache: they must fail without it, in the same way twice, and pass with it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from goldtrace.io.git.checkout import Tree, writable, write_tree
from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import cached_row, from_rows, write_table
from goldtrace.tasks.reproduce.output import tidy, unrelated_cause
from goldtrace.tasks.reproduce.presets.protocol import Preset
from goldtrace.tasks.reproduce.runner import CommandResult, CommandRunner

RUN = pa.schema([("status", pa.int32()), ("output", pa.string()), ("stopped", pa.string())])


@dataclass
class CachedRuns:
    repository: Repository
    runner: CommandRunner
    cache: Path
    """Named after the fingerprint of this module."""
    made: int = 0
    """Runs that were not in the cache."""
    missing: set[str] = field(default_factory=set)
    """Files that a checkout went without, because the clone lacks them."""

    def result(self, tree: Tree, command: Sequence[str], repeat: int = 0) -> CommandResult:
        wanted = writable(tree)
        present = self.repository.describe(entry.blob for entry in wanted.values())
        files = {path: entry for path, entry in wanted.items() if entry.blob in present}
        self.missing |= wanted.keys() - files.keys()
        key = json.dumps(
            [files, command, repeat, asdict(self.runner.toolchain), self.runner.limits], sort_keys=True
        )
        path = self.cache / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.parquet"
        if row := cached_row(path):
            return CommandResult(**row)
        result = self.runner.run(command, partial(write_tree, self.repository, files))
        write_table(path, from_rows([result._asdict()], RUN), RUN)
        self.made += 1
        return result


class TrialOutcome(NamedTuple):
    reason: str | None
    """Why the change makes no task."""
    output: str
    """Of the run that decided it."""
    words: str = ""
    """The output's own account of a cause outside the code."""
    skipped: int = 0
    """Tests left out because they fail with the fix too."""


def try_change(
    runs: CachedRuns, broken: Tree, fixed: Tree, command: Sequence[str], preset: Preset | None
) -> TrialOutcome:
    """Check that the tests fail on `broken`, twice alike, and pass on `fixed`.

    `broken` is the base with only the fix's tests applied. `preset` is None for a user's own command.
    """

    def fault(result: CommandResult, otherwise: str | None) -> TrialOutcome:
        output = tidy(result.output)
        cause = unrelated_cause(output, fixed.keys() - broken.keys(), broken) if result.status else None
        reason, words = (result.stopped, "") if result.stopped else cause or (otherwise, "")
        return TrialOutcome(reason, output, words)

    before = runs.result(broken, command)
    if before.stopped or not before.status:
        return fault(before, "passes_without_fix")
    after = runs.result(fixed, command)
    # Tests that fail either way, as old ones do under newer libraries, must not hide the fixed ones.
    still_failing = sorted(set(preset.failed(after.output))) if preset and after.status else []
    if preset and still_failing and not after.stopped:
        command = [*command, *preset.skipping(still_failing)]
        before = runs.result(broken, command)
        if before.stopped:
            return fault(before, None)
        if not before.status or (narrowed := runs.result(fixed, command)).status:
            return fault(after, "fails_with_fix")
        after = narrowed
    if after.status or after.stopped:
        return fault(after, "fails_with_fix")
    if (verdict := fault(before, None if tidy(before.output) else "silent_failure")).reason:
        return verdict
    again = runs.result(broken, command, repeat=1)
    if again.stopped or not again.status:
        return fault(again, "flaky_test")
    if tidy(again.output) != verdict.output:
        return verdict._replace(reason="unstable_output")
    return verdict._replace(skipped=len(still_failing))
