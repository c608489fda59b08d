"""The Ablations section: each variant beside the arm that it varies."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows
from goldtrace.report import limits
from goldtrace.report.blocks import (
    HTML,
    MARKDOWN,
    TERMINAL,
    WRITTEN,
    Block,
    Footnote,
    ReportSection,
    Subheading,
    TextTable,
)
from goldtrace.report.privacy import Publication, PublishedTable
from goldtrace.report.results import Results
from goldtrace.report.sections.leaderboard import published_comparisons
from goldtrace.report.wording import (
    COMPARED_HEADINGS,
    MARKS,
    UNDEFINED,
    compared_cells,
    counted,
    metric_label,
    number,
    stratum_label,
)
from goldtrace.score.compare.strata import ALL

ORACLE = "oracle_mrr"
ABLATIONS = pa.schema(
    [
        *schemas.COMPARISONS,
        ("change", pa.string()),
        *((name, pa.float64()) for name in ("mean", "baseline_mean", ORACLE, f"baseline_{ORACLE}")),
    ]
)
_FACETS_SHOWN = ("kind", "tag")
_NOTE = (
    "Each row changes the first arm's settings and is compared with it, task by task. ▲ and ▼ mark clearly "
    "better and worse, with p corrected for the number of rows. These are exploratory. Oracle MRR is what "
    "the arm's own files would score in a perfect order: its distance from 1 is lost in finding files, and "
    "its distance from MRR in ordering them. ablations.parquet has every metric and stratum."
)


def _facts(results: Results) -> Row:
    """Two tables of the primary metric for each varied arm: on all tasks, and by kind and tag."""
    strata = [
        stratum
        for stratum in results.strata
        if stratum.partition("=")[0] in _FACETS_SHOWN and 0 < _count(results, stratum) < _count(results, ALL)
    ]
    tables = [
        {"arm": arm, "table": _overall(results, arm), "strata": _by_stratum(results, arm, strata)}
        for arm in dict.fromkeys(results.variants.values())
    ]
    return {"ablations": tables}


def _blocks(facts: Row) -> Iterator[Block]:
    if facts["ablations"]:
        yield Footnote(_NOTE)
    for at, found in enumerate(facts["ablations"]):
        forms, first = WRITTEN if at < limits.MAX_COLUMNS else MARKDOWN, found["table"][1][0]
        yield Subheading(f"Ablations and sweeps of {found['arm']}", shows=forms | TERMINAL)
        yield TextTable(found["table"], first, shows=forms)
        # The last column spells out settings, which can be long, and which the arms' names stand for.
        yield TextTable([row[:-1] for row in found["table"]], shows=TERMINAL)
        if found["strata"]:
            metric = metric_label(facts["primary_metric"])
            yield Subheading(
                f"Difference in {metric} from {found['arm']}, by kind and tag of task", shows=forms
            )
            yield TextTable(found["strata"], first, shows=forms)
    if (more := len(facts["ablations"]) - limits.MAX_COLUMNS) > 0:
        yield Footnote(f"summary.md has the variants of {counted(more, 'more arm')}.", shows=HTML)


def _published(results: Results, publication: Publication) -> Iterator[PublishedTable]:
    compared = published_comparisons(results, publication, results.variants)
    rows = [row | _both_means(results, results.comparisons[key]) for key, row in compared.items()]
    about = "Paired differences of each variant from the arm that it varies"
    yield PublishedTable("ablations", about, rows, ["arm", "stratum", "metric", "baseline"])


SECTION = ReportSection("ablations", "Ablations", _facts, _blocks, published=_published)


def ablation_rows(results: Results) -> pa.Table:
    """The table ablations.parquet: the variants' comparisons, with both means and both oracle bounds."""
    rows = [
        row
        | _both_means(results, row)
        | {"change": _change(results, arm), ORACLE: results.mean(arm, ORACLE, stratum)}
        | {f"baseline_{ORACLE}": results.mean(row["baseline"], ORACLE, stratum)}
        for (arm, stratum, _), row in results.comparisons.items()
        if arm in results.variants
    ]
    return from_rows(rows, ABLATIONS)


def _both_means(results: Results, comparison: Row) -> Row:
    where = comparison["metric"], comparison["stratum"]
    return {
        "mean": results.mean(comparison["arm"], *where),
        "baseline_mean": results.mean(comparison["baseline"], *where),
    }


def _overall(results: Results, arm: str) -> list[list[str]]:
    table = [
        ["Arm", metric_label(results.primary), *COMPARED_HEADINGS, metric_label(ORACLE), "Change"],
        [results.label(arm), number(results.mean(arm)), "", "", "", number(results.mean(arm, ORACLE)), ""],
    ]
    for variant in (variant for variant, varied in results.variants.items() if varied == arm):
        row = results.comparison(variant)
        compared = compared_cells(row, results.side(row)) if row else [UNDEFINED] * len(COMPARED_HEADINGS)
        mean, bound = number(results.mean(variant)), number(results.mean(variant, ORACLE))
        table.append([results.label(variant), mean, *compared, bound, _change(results, variant)])
    return table


def _by_stratum(results: Results, arm: str, strata: list[str]) -> list[list[str]]:
    if not strata:
        return []
    return [
        ["Arm", *(f"{stratum_label(stratum)} ({_count(results, stratum):,})" for stratum in strata)],
        [results.label(arm), *(number(results.mean(arm, stratum=stratum)) for stratum in strata)],
        *(
            [results.label(variant), *(_difference(results, variant, stratum) for stratum in strata)]
            for variant, varied in results.variants.items()
            if varied == arm
        ),
    ]


def _count(results: Results, stratum: str) -> int:
    return int(results.means.get((results.baseline, stratum, results.primary), {}).get("n", 0))


def _difference(results: Results, variant: str, stratum: str) -> str:
    row = results.comparison(variant, stratum=stratum)
    return number(row["delta"] if row else None, "+") + MARKS[results.side(row)]


def _change(results: Results, variant: str) -> str:
    return ", ".join(
        f"{key}: {_as_written(value)}" for key, value in results.changed_settings(variant).items()
    )


def _as_written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
