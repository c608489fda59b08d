"""The Funnel section: how many candidates became tasks, and why the others were dropped."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from goldtrace.io.parquet import Row
from goldtrace.report.blocks import Block, Columns, Plot, ReportSection, Subheading, TextTable
from goldtrace.report.privacy import Publication, PublishedTable
from goldtrace.report.results import Results, data_frame, records
from goldtrace.tasks.kinds import WANT_BY_KIND
from goldtrace.tasks.reasons import STEPS

if TYPE_CHECKING:
    import pandas as pd

_PLOT = Plot(
    "funnel",
    "Candidates left after each check",
    "Each change in the history is a candidate once for each kind. Imported tasks meet only the last check.",
)
_MEANINGS = {reason: meaning for reasons in STEPS.values() for reason, meaning in reasons.items()}
_KEPT = "Kept as tasks"


def _page_blocks(results: Results, _: Row) -> Iterator[Block]:
    if results.scored_runs:
        return
    dropped, remaining = funnel(results)
    rows = [
        ["Reason", *(kind.replace("2", "2\u200b") for kind in dropped.columns)],  # may wrap after the 2
        *(
            [_MEANINGS[reason], *(f"{n:,}" if n else "" for n in counts)]
            for reason, *counts in dropped.itertuples()
            if any(counts)
        ),
        [_KEPT, *map("{:,}".format, remaining.iloc[-1])],
    ]
    table = TextTable(rows, _KEPT, tooltips={meaning: reason for reason, meaning in _MEANINGS.items()})
    yield Columns([_PLOT], [Subheading("Why the others were dropped"), table])


def _published(results: Results, _: Publication) -> Iterator[Block | PublishedTable]:
    yield _PLOT
    counts = results.frame("funnel")
    counts["reason"] = counts["reason"].where(counts["reason"].isin(_MEANINGS), "kept")
    rows = records(counts.groupby(["kind", "reason"])[["count"]].sum())
    yield PublishedTable("funnel", "Candidates that were kept, or dropped and why", rows, ["kind", "reason"])


SECTION = ReportSection(
    "funnel", "Funnel", page_blocks=_page_blocks, published=_published, on_questions=False
)


def funnel(results: Results) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """The candidates dropped for each reason, and those left after each step, with a column per kind."""
    counts = results.frame("funnel").pivot_table("count", "reason", "kind", aggfunc="sum", fill_value=0)
    counts = counts[[kind for kind in WANT_BY_KIND if kind in counts]]
    dropped = counts.reindex(list(_MEANINGS), fill_value=0)
    lost = {"Candidates": counts.sum() * 0} | {
        step: dropped.loc[list(own)].sum() for step, own in STEPS.items()
    }
    return dropped, counts.sum() - data_frame(lost).T.cumsum()
