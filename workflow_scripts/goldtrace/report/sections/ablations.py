"""Each variant beside the arm that it varies."""

import json
from typing import Any

import pyarrow as pa

from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows
from goldtrace.report.results import Results
from goldtrace.report.wording import MARKS, interval, metric_label, number, p_value, stratum_label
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


def ablation_rows(results: Results) -> pa.Table:
    """The variants' comparisons on every stratum and metric, with both means and both oracle bounds."""
    changes = {variant: _change(results, variant) for variant in results.variants}
    rows = (
        row
        | {"change": changes[arm]}
        | {
            prefix + name: results.mean(whose, measured, stratum)
            for prefix, whose in (("", arm), ("baseline_", row["baseline"]))
            for name, measured in (("mean", metric), (ORACLE, ORACLE))
        }
        for (arm, stratum, metric), row in results.comparisons.items()
        if arm in changes
    )
    return from_rows(rows, ABLATIONS)


def ablation_tables(results: Results) -> list[Row]:
    """For each varied arm, tables of text on the primary metric: on all tasks, and by kind and tag."""
    strata = [
        stratum
        for stratum in results.strata
        if stratum.partition("=")[0] in _FACETS_SHOWN and 0 < _count(results, stratum) < _count(results, ALL)
    ]
    tables = []
    for arm in dict.fromkeys(results.variants.values()):
        variants = [variant for variant, varied in results.variants.items() if varied == arm]
        tables.append(
            {
                "arm": arm,
                "table": _overall(results, arm, variants),
                "strata": _by_stratum(results, arm, variants, strata) if strata else [],
            }
        )
    return tables


def _overall(results: Results, arm: str, variants: list[str]) -> list[list[str]]:
    heading = ["Arm", metric_label(results.primary), "Difference", "95% interval", "p (Holm)"]
    table = [
        [*heading, metric_label(ORACLE), "Change"],
        [results.label(arm), number(results.mean(arm)), "", "", "", number(results.mean(arm, ORACLE)), ""],
    ]
    for variant in variants:
        row = results.comparison(variant) or {"ci_low": None, "p_holm": None}
        table.append(
            [
                results.label(variant),
                number(results.mean(variant)),
                _difference(results, variant, ALL),
                interval(row),
                p_value(row["p_holm"]),
                number(results.mean(variant, ORACLE)),
                _change(results, variant),
            ]
        )
    return table


def _by_stratum(results: Results, arm: str, variants: list[str], strata: list[str]) -> list[list[str]]:
    return [
        ["Arm", *(f"{stratum_label(stratum)} ({_count(results, stratum):,})" for stratum in strata)],
        [results.label(arm), *(number(results.mean(arm, stratum=stratum)) for stratum in strata)],
        *(
            [results.label(variant), *(_difference(results, variant, stratum) for stratum in strata)]
            for variant in variants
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
