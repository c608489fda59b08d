"""The Incidents section: all that was skipped, cut, failed or worked around, with counts."""

import re
from collections import Counter
from collections.abc import Iterator

from goldtrace.io.parquet import Row
from goldtrace.report.blocks import HTML, Block, Bullets, Footnote, ReportSection, Sentences
from goldtrace.report.privacy import Publication, PublishedTable
from goldtrace.report.results import Results, data_frame, records

_EVENTS = {
    "file_skipped": "Files left out of the index",
    "parser_fallback": "Files indexed with few or no symbols",
    "no_grammar": "Source files in a language with no grammar, so with no definitions or imports",
    "query_truncated": "Queries that were cut",
    "gold_file_dropped": "Gold files dropped from imported tasks",
}
_CAUSES_SHOWN = 5
_PLAIN_EVENT = re.compile(r"[a-z]+(_[a-z]+)*")


def _blocks(facts: Row) -> Iterator[Block]:
    if found := facts["incidents"]:
        yield Footnote("What was skipped, cut, failed or worked around, and how often.")
        yield Bullets([f"{row['what']} ({row['why']}): {row['count']:,}" for row in found])
    elif "is_alone" not in facts:
        yield Sentences("No file was skipped, no query was cut and no arm failed.", shows=HTML)


def _published(results: Results, _: Publication) -> Iterator[PublishedTable]:
    if results.is_questions:
        return
    # A note's reason is free text, so only its event is given.
    notes = [
        note | {"arm": arm, "event": note["event"] if _PLAIN_EVENT.fullmatch(note["event"]) else "other"}
        for arm, own in {"": results.notes, **results.arm_notes}.items()
        for note in own
    ]
    rows = records(data_frame(notes, ["arm", "event", "count"]).groupby(["arm", "event"]).sum())
    about = "Things skipped or cut, by the shared index or by an arm"
    yield PublishedTable("notes", about, rows, ["arm", "event"])


def incidents(results: Results) -> Row:
    """The key `incidents` of summary.json: what happened, why, and how often."""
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
    return {"incidents": [{"what": what, "why": why, "count": n} for (what, why), n in counts.items() if n]}


SECTION = ReportSection("incidents", "Incidents", incidents, _blocks, published=_published)
