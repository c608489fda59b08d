"""The Spending section: what the paid runs have cost, against the cap."""

from collections.abc import Iterator

from goldtrace.io.parquet import Row
from goldtrace.report.blocks import EVERYWHERE, Block, ReportSection, Sentences
from goldtrace.report.results import Results


def _blocks(facts: Row) -> Iterator[Block]:
    if "spending" in facts:
        yield Sentences(facts["spending"]["sentence"], shows=EVERYWHERE)


SECTION = ReportSection[Results]("spending", "Spending", blocks=_blocks)
