"""An agent's steps on one task: marking those that show gold, and describing them in words."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import get_args

from goldtrace.agents.traces.records import Shown
from goldtrace.io.parquet import Row
from goldtrace.report.wording import amount, counted, money

_DEPTHS = get_args(Shown)
_ENDS = {"turn_limit": "reached its turn limit", "token_limit": "reached its token limit"}


def marked_steps(steps: Sequence[Row], gold: Collection[str], cost: str = "tokens") -> list[Row]:
    """Each step with `total`, the `cost` so far, and `gold`: how much it showed of each gold file."""
    totals = accumulate(step[cost] or 0 for step in steps)
    return [
        step | {"total": total, "gold": _gold_shown(step["refs"], gold)}
        for step, total in zip(steps, totals, strict=True)
    ]


def reads_gold(step: Row) -> bool:
    """Whether a step from `marked_steps` reads a gold file."""
    return "read" in step["gold"].values()


def chosen_run(runs: Sequence[Row]) -> Row:
    """The first of a task's repeats that took place. Its answer is the arm's ranking."""
    return next((run for run in runs if run["end"] != "not_run"), runs[0])


def run_in_words(run: Row, steps: Sequence[Row], has_gold: bool) -> str:
    """One line on how a run went, given its steps from `marked_steps`."""
    end = _ENDS.get(run["end"], run["end"].replace("_", " ")) + (f": {run['error']}" if run["error"] else "")
    if run["end"] == "not_run":
        return end
    first = next(filter(reads_gold, steps), None)
    found = (
        f"read gold at step {first['step']}, after {amount(first['total'])} tokens"
        if first
        else "never read gold"
    )
    spent = [counted(len(steps), "step"), f"{counted(steps[-1]['total'] if steps else 0, 'token')} in all"]
    parts = [
        found + " (not credited, as the run failed)" * bool(first and run["end"] == "failed")
        if has_gold
        else "",
        ", ".join(spent + ([] if run["usd"] is None else [money(run["usd"])])),
        end,
        f"flagged {', '.join(run['flags'])}" if run["flags"] else "",
    ]
    return "; ".join(filter(None, parts))


def step_remarks(step: Row) -> list[str]:
    return [
        *["from the retriever"] * step["is_retriever"],
        *["unattributed"] * (not step["is_attributed"]),
        *step["warnings"],
    ]


def gold_in_words(step: Row) -> str:
    """The gold files that a step showed, the most fully shown first."""
    by_depth = {
        depth: [path for path, shown in step["gold"].items() if shown == depth] for depth in reversed(_DEPTHS)
    }
    return "; ".join(f"{depth} {', '.join(paths)}" for depth, paths in by_depth.items() if paths)


def _gold_shown(refs: Sequence[Row], gold: Collection[str]) -> dict[str, str]:
    deepest_last = sorted(refs, key=lambda ref: _DEPTHS.index(ref["shown"]))
    return {ref["path"]: ref["shown"] for ref in deepest_last if ref["path"] in gold}
