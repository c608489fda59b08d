"""How many tasks there are, what became of the other candidates, and what was skipped."""

import re
from collections import Counter
from collections.abc import Iterator

from goldtrace.report.published.names import PublishedNames
from goldtrace.report.published.sheet import PublishedTable, counted_rows
from goldtrace.report.results import Results
from goldtrace.tasks.reasons import STEPS

_REASONS = {reason for reasons in STEPS.values() for reason in reasons}
_EVENT = re.compile(r"[a-z]+(_[a-z]+)*")


def task_sheet(results: Results, names: PublishedNames) -> PublishedTable:
    groups: dict[tuple[str, str, str], list[str]] = {}
    for task in results.tasks:
        key = (names.repos[task["repo"]], task["kind"], task["split"] or "unstated")
        groups.setdefault(key, []).append(task["group_id"])
    rows = [
        {"repo": repo, "kind": kind, "split": split, "tasks": len(own), "groups": len(set(own))}
        for (repo, kind, split), own in sorted(groups.items())
    ]
    return PublishedTable(
        "tasks", f"{results.noun.capitalize()}s, and the {results.unit}s that they come from", rows
    )


def skipped_sheets(results: Results) -> Iterator[PublishedTable]:
    fates: Counter[tuple[str, ...]] = Counter()
    for row in results.rows("funnel"):
        fates[row["kind"], row["reason"] if row["reason"] in _REASONS else "kept"] += row["count"]
    rows = list(counted_rows(("kind", "reason"), fates.items()))
    yield PublishedTable("funnel", "Candidates that were kept, or dropped and why", rows)

    # A note's reason is free text, so only its event is given.
    events: Counter[tuple[str, ...]] = Counter()
    for arm, notes in {"": results.notes, **results.arm_notes}.items():
        for note in notes:
            events[arm, note["event"] if _EVENT.fullmatch(note["event"]) else "other"] += note["count"]
    rows = list(counted_rows(("arm", "event"), events.items()))
    yield PublishedTable("notes", "Things skipped or cut, by the shared index or by an arm", rows)
