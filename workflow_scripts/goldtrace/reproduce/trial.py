"""Whether a change's tests fail without it, in the same way twice, and pass with it."""

from collections.abc import Sequence
from typing import NamedTuple

from goldtrace.git.checkout import Tree
from goldtrace.reproduce.causes import outside_cause
from goldtrace.reproduce.excerpts import tidy
from goldtrace.reproduce.limits import Result
from goldtrace.reproduce.presets.protocol import Preset
from goldtrace.reproduce.runs import Runs


class Verdict(NamedTuple):
    reason: str | None
    """Why the change makes no task."""
    output: str
    """Of the run that decided it."""
    words: str = ""
    """The output's own account of a cause outside the code."""
    skipped: int = 0
    """Tests left out because they fail with the fix too."""


def try_change(
    runs: Runs, broken: Tree, fixed: Tree, command: Sequence[str], preset: Preset | None
) -> Verdict:
    """`broken` is the base with only the fix's tests applied. `preset` is None for a user's own command."""

    def fault(result: Result, otherwise: str | None) -> Verdict:
        output = tidy(result.output)
        cause = outside_cause(output, fixed.keys() - broken.keys(), broken) if result.status else None
        reason, words = (result.stopped, "") if result.stopped else cause or (otherwise, "")
        return Verdict(reason, output, words)

    before = runs.result(broken, command)
    if before.stopped or not before.status:
        return fault(before, "passes_without_fix")
    after = runs.result(fixed, command)
    # Tests that fail either way, as old ones do under newer libraries, must not hide the mended ones.
    unmended = sorted(set(preset.failed(after.output))) if preset and after.status else []
    if preset and unmended and not after.stopped:
        command = [*command, *preset.skipping(unmended)]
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
    return verdict._replace(skipped=len(unmended))
