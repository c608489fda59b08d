"""What became of the candidates, and everything else that was skipped or failed."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from goldtrace.io.parquet import Row
from goldtrace.report.results import Results
from goldtrace.tasks.kinds import WANT_BY_KIND
from goldtrace.tasks.reasons import STEPS

_EVENTS = {
    "file_skipped": "Files left out of the index",
    "parser_fallback": "Files indexed with few or no symbols",
    "query_truncated": "Queries that were cut",
    "gold_file_dropped": "Gold files dropped from imported tasks",
}
_CAUSES_SHOWN = 5


class Drop(NamedTuple):
    reason: str
    meaning: str
    counts: list[int]


class FunnelStep(NamedTuple):
    name: str
    remaining: list[int]
    drops: list[Drop]
    """What fell away since the step before."""


class Funnel(NamedTuple):
    kinds: list[str]
    steps: list[FunnelStep]


def funnel(rows: Sequence[Row]) -> Funnel:
    """Counts are by kind, summed over repositories."""
    counts: Counter[tuple[str, str]] = Counter()
    for row in rows:
        counts[row["kind"], row["reason"]] += row["count"]
    kinds = [kind for kind in WANT_BY_KIND if any(found == kind for found, _ in counts)]
    remaining = [sum(count for (found, _), count in counts.items() if found == kind) for kind in kinds]
    steps = [FunnelStep("Candidates", remaining, [])]
    for name, reasons in STEPS.items():
        drops = [
            Drop(reason, meaning, [counts[kind, reason] for kind in kinds])
            for reason, meaning in reasons.items()
        ]
        remaining = [left - sum(drop.counts[at] for drop in drops) for at, left in enumerate(remaining)]
        steps.append(FunnelStep(name, remaining, [drop for drop in drops if any(drop.counts)]))
    return Funnel(kinds, steps)


def incidents(results: Results) -> list[tuple[str, str, int]]:
    """(what, why, how often) for all that was skipped, cut or failed."""
    counts: Counter[tuple[str, str]] = Counter()
    for arm, outcomes in results.outcomes.items():
        for status, fate in (("failed", "failed"), ("not_run", "was not run")):
            errors = Counter(outcome["error"] for outcome in outcomes if outcome["status"] == status)
            for place, (error, count) in enumerate(errors.most_common()):
                cause = error if place < _CAUSES_SHOWN else "other errors"
                counts[f"{results.noun.capitalize()}s on which {arm} {fate}", cause] += count
        counts[f"Paths from {arm} that were ignored", "not in the snapshot"] = sum(
            o["unknown"] for o in outcomes
        )
    for whose, notes in {"": [] if results.is_questions else results.notes, **results.arm_notes}.items():
        if notes == results.arm_notes.get(results.variants.get(whose, "")):
            continue  # a variant that only repeats the arm that it varies
        for note in sorted(notes, key=lambda note: (note["event"], note["reason"])):
            event = note["event"].replace("_", " ")
            what = f"{whose}: {event}" if whose else _EVENTS.get(note["event"]) or event.capitalize()
            counts[what, note["reason"].replace("_", " ")] += note["count"]
    for arm, run in results.scored_runs.items():
        for why, count in run["ignored"].items():
            counts[
                f"{'Logs' if arm in results.agents else 'Rankings'} from {arm} that were ignored", why
            ] += count
    for arm, run in results.scored_runs.items():
        for kind, count in run.get("unread", {}).items():
            counts[f"{arm}: log events not understood", kind] += count
    return [(what, why, count) for (what, why), count in counts.items() if count]
