"""The Breakdown section: every arm on every stratum, with a menu of metrics."""

from collections.abc import Iterator
from typing import Any

from goldtrace.io.parquet import Row
from goldtrace.report.blocks import Block, ReportSection, Widget
from goldtrace.report.results import SUITE, Results, is_of_traces
from goldtrace.report.wording import (
    MARKS,
    MISSING,
    interval,
    metric_label,
    metric_meaning,
    number,
    p_value,
    stratum_label,
)
from goldtrace.score.compare.strata import ALL, MACRO

_HEADINGS = {
    "kind": "Kind of task",
    "repo": "Repository",
    "language": "Language",
    "split": "Split",
    "leak_path": "Leaked path",
    "tag": "Tag",
}
_QUESTION_HEADINGS = {"split": "Half", "suite": "Suite", "repo": "Corpus", "tag": "Tag"}
_QUESTION_LABELS = {ALL: "All questions", MACRO: "Mean of corpora"}
MAX_CELLS_AT_ONCE = 2000
MAX_CELLS = 30_000  # over all metrics, at about 60 bytes each
_STYLES = {1: "better", 0: "", -1: "worse"}


def _page_blocks(results: Results, _: Row) -> Iterator[Block]:
    if results.metrics:
        strata = _shown_strata(results)
        values = {"layout": _layout(results, strata), "metrics": _by_metric(results, strata)}
        yield Widget("breakdown.html", values | {"results": results})


SECTION = ReportSection("breakdown", "Breakdown", page_blocks=_page_blocks)


def _shown_strata(results: Results) -> list[str]:
    """The strata that the page shows: if there are too many, those with the most tasks."""
    sizes = dict.fromkeys(results.strata, 0)
    for (_, stratum, _), row in results.means.items():
        if stratum in sizes:
            sizes[stratum] = max(sizes[stratum], row["n"])
    largest = set(sorted(sizes, key=lambda s: -sizes[s])[: MAX_CELLS_AT_ONCE // len(results.shown_arms)])
    return [stratum for stratum in sizes if stratum in largest]


def _layout(results: Results, strata: list[str]) -> list[tuple[str, list[tuple[int, str]]]]:
    """The table's groups of rows, each under a heading. A row is its index in `strata` and its label."""
    headings, labels = (_QUESTION_HEADINGS, _QUESTION_LABELS) if results.is_questions else (_HEADINGS, {})
    sections: dict[str, list[tuple[int, str]]] = {"": []} | {heading: [] for heading in headings.values()}
    for place, stratum in sorted(enumerate(strata), key=lambda pair: pair[1] == MACRO):
        facet = "repo" if stratum == MACRO else stratum.partition("=")[0]
        label = labels.get(stratum, stratum_label(stratum))
        if results.is_questions and stratum.startswith(SUITE):
            facet, label = "suite", stratum.removeprefix(SUITE)
        sections[headings.get(facet, "")].append((place, label))
    return [(heading, rows) for heading, rows in sections.items() if rows]


def _by_metric(results: Results, strata: list[str]) -> dict[str, Any]:
    """The table's content for each metric. A cell is [mean, difference, CSS class, tooltip]."""
    most = MAX_CELLS // max(len(strata) * len(results.shown_arms), 1)
    return {
        metric: {
            "label": "Agents: " * is_of_traces(metric) + metric_label(metric),
            "meaning": metric_meaning(metric),
            "base": results.label(results.base_of(metric)),
            "rows": [_row(results, stratum, metric) for stratum in strata],
        }
        for metric in results.metrics[:most]
    }


def _row(results: Results, stratum: str, metric: str) -> dict[str, Any]:
    cells = []
    for arm in results.shown_arms:
        mean, row = results.mean(arm, metric, stratum), results.comparison(arm, metric, stratum)
        side = results.side(row)
        cells.append(
            [
                MISSING if mean is None else number(mean),
                number(row["delta"], "+") + MARKS[side] if row else "",
                _STYLES[side],
                f"95% interval {interval(row)}, Holm p {p_value(row['p_holm'])}" if row else "",
            ]
        )
    count = max(results.means.get((arm, stratum, metric), {}).get("n", 0) for arm in results.arms)
    return {"n": f"{count:,}", "cells": cells}
