"""The Spending section: what the paid runs have cost, against the cap."""

from collections.abc import Iterator
from pathlib import Path

from goldtrace.agents.paid.spending import SpendingLog
from goldtrace.io.parquet import Row
from goldtrace.report.blocks import EVERYWHERE, Block, ReportSection, Sentences
from goldtrace.report.results import Results
from goldtrace.report.wording import dollars


def spending(logs: str, max_usd: float | None) -> Row:
    """The key `spending` of summary.json. Like the cap, it covers all that the log folder ever cost."""
    charges = SpendingLog(Path(logs))
    spent, unconfirmed = charges.spent, sum(entry.unconfirmed for entry in charges.entries)
    lost = sum(entry.amount for entry in charges.entries if not entry.is_kept)
    unpriced = sum(entry.is_kept and entry.usd is None and not entry.amount for entry in charges.entries)
    cap = ", with no cap" if max_usd is None else f" of the cap of {dollars(max_usd)}"
    sentences = [f"Spent {dollars(spent)}{cap}."]
    if max_usd is not None and round(spent - max_usd, 6) > 0:
        sentences.append(f"That is {dollars(spent - max_usd)} over the cap.")
    if lost:
        sentences.append(f"{dollars(lost)} of it went on attempts that did not finish.")
    if unconfirmed:
        sentences.append(f"{dollars(unconfirmed)} of it is what was set aside where no cost was reported.")
    if unpriced:
        sentences.append(f"Runs whose cost is not known, and is left out: {unpriced:,}.")
    return {
        "spent_usd": round(spent, 6),
        "max_usd": max_usd,
        "unfinished_usd": round(lost, 6),
        "unconfirmed_usd": round(unconfirmed, 6),
        "unpriced_runs": unpriced,
        "sentence": " ".join(sentences),
    }


def _blocks(facts: Row) -> Iterator[Block]:
    if "spending" in facts:
        yield Sentences(facts["spending"]["sentence"], shows=EVERYWHERE)


SECTION = ReportSection[Results]("spending", "Spending", blocks=_blocks)
