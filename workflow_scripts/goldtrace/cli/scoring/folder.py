"""The folder that `goldtrace score` writes: a run's tables and summaries, less what needs a repository."""

import json
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from goldtrace.errors import InputError
from goldtrace.io import schemas
from goldtrace.io.atomic import write_text
from goldtrace.io.manifest import results_manifest
from goldtrace.io.parquet import Row, write_table
from goldtrace.report.results import RunResults, run_results
from goldtrace.report.summary import summarise, summary_files
from goldtrace.workflow.folder import (
    COMMON_RESULTS,
    RUNS_KEY,
    check_folder,
    check_outputs,
    claim_folder,
    provenance_in,
)

_PER_ARM = {"rankings": "arms", "outcomes": "arms", "steps": "agents", "runs": "agents"}
_FIGURES = ("forest", "recall", "found")
_EMPTY = {
    "rejects": schemas.REJECTS,
    "notes": schemas.NOTES,
    "timings": schemas.TIMINGS,
    "funnel": schemas.FUNNEL,
}


def check_score_folder(out: Path) -> None:
    check_folder(out)
    recorded = provenance_in(out)
    if (out / ".snakemake").exists() or (recorded and RUNS_KEY not in recorded):
        raise InputError(f"{out}: holds the results of `goldtrace run`; choose another --out")
    check_outputs(out, COMMON_RESULTS)


def write_scored(
    out: Path, tables: Mapping[str, pa.Table], provenance: Row, directions: Mapping[str, int], is_kept: bool
) -> tuple[Row, list[str]]:
    """`tables` go by their path less `.parquet`. Returns the summary, and the metrics in their order."""
    tables = {**tables, **{name: schema.empty_table() for name, schema in _EMPTY.items()}}
    report = ["report.html", *(str(path) for name in _FIGURES for path in _drawings(Path(), name))]
    names = [*COMMON_RESULTS, *(f"{name}.parquet" for name in tables)]
    names += report if is_kept and provenance.get("agents") else []
    inputs = [*provenance["config"]["tasks"], *(run["file"] for run in provenance[RUNS_KEY].values())]
    check_outputs(out, names, inputs)
    manifest, read = results_manifest(out), {Path(name).expanduser().resolve() for name in inputs}
    with claim_folder(out), manifest.recording(names):
        earlier = provenance_in(out)
        of_arms = (f"{kind}/{arm}.parquet" for kind, key in _PER_ARM.items() for arm in earlier.get(key, ()))
        for name in (*of_arms, *report):
            if name not in names and (out / name).resolve() not in read:
                manifest.remove(name)
        for name, table in tables.items():
            write_table(out / f"{name}.parquet", table, table.schema)
        files = {name: [str(out / f"{name}.parquet")] for name in tables}
        for kind, whose in _PER_ARM.items():
            files[kind] = [str(out / kind / f"{arm}.parquet") for arm in provenance.get(whose, ())]
        run = run_results(files, provenance, directions)
        assert run.code
        facts = summarise(run)
        texts = summary_files(run, facts)
        for key, name in {
            "leaderboard": "leaderboard.csv",
            "markdown": "summary.md",
            "json": "summary.json",
        }.items():
            write_text(out / name, texts[key])
        if is_kept and run.code.agents:
            _write_report(out, run, facts)
        write_text(out / "provenance.json", json.dumps(provenance, indent=1) + "\n")
        return facts, run.code.metrics


def _write_report(out: Path, run: RunResults, facts: Row) -> None:
    # Here, since matplotlib takes longer to load than most scoring does.
    from goldtrace.report.figures import draw
    from goldtrace.report.page import render

    for name in _FIGURES:
        draw(run, name, _drawings(out, name))
    figures = {name: _drawings(out, name)[0].read_text(encoding="utf-8") for name in _FIGURES}
    write_text(out / "report.html", render(run, facts, figures))


def _drawings(out: Path, name: str) -> list[Path]:
    return [out / "figures" / f"{name}.{suffix}" for suffix in ("svg", "pdf")]
