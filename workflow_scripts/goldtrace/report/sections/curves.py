"""The Figures section: differences from the baseline, and the curves of recall and context yield."""

from collections.abc import Iterator

from goldtrace.io.parquet import Row
from goldtrace.report.blocks import Block, Bullets, Columns, Plot, ReportSection, Subheading
from goldtrace.report.results import Results
from goldtrace.tasks.kinds import DESCRIPTIONS


def _plots(results: Results, *_: object) -> list[Block]:
    packed = results.config["score"]["packed_files"]
    return [
        Plot(
            "forest",
            f"Difference from {results.baseline}",
            "Means with 95% intervals. Green is clearly better, red clearly worse, grey unclear. "
            "The rows by kind of task are exploratory.",
        ),
        Plot("recall", "Recall", "How much of the gold has been seen after reading the top files."),
        Plot(
            "bcy",
            "Budgeted context yield (BCY)",
            f"How much of the gold reaches a model when the top {packed} files are packed in rank order.",
        ),
    ]


def _page_blocks(results: Results, facts: Row) -> Iterator[Block]:
    forest, *curves = _plots(results)
    kinds = [
        f"{kind}: {meaning}." for kind, meaning in DESCRIPTIONS.items() if kind in facts["tasks_by_kind"]
    ]
    yield Columns([forest, Subheading("Kinds of task"), Bullets(kinds)], curves)


SECTION = ReportSection("figures", "Figures", page_blocks=_page_blocks, published=_plots, on_questions=False)
