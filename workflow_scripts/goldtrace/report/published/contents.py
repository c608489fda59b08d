"""Every published file's text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from goldtrace.io.parquet import Row
from goldtrace.report.agent_figures import agent_rows
from goldtrace.report.leaderboard import leaderboard
from goldtrace.report.published.agents import agent_sheets
from goldtrace.report.published.confidence import confidence_sheets
from goldtrace.report.published.counts import skipped_sheets, task_sheet
from goldtrace.report.published.names import PublishedNames
from goldtrace.report.published.page import Track, numbers_page
from goldtrace.report.published.questions import question_sheets
from goldtrace.report.published.scores import score_sheets
from goldtrace.report.published.sheet import PublishedTable
from goldtrace.report.results import QuestionResults, Results

_PLACES = re.compile(r'\b(d|x|y|transform)="[^"]*"')


@dataclass(frozen=True)
class Options:
    timings: bool = True
    anonymous: bool = False
    page: bool = True
    full: bool = False


def contents(
    code: Results | None, questions: QuestionResults | None, figure_folder: Path, options: Options
) -> tuple[dict[str, str], Row]:
    """The files by name, and what the manifest says of the run."""
    files: dict[str, str] = {}
    tracks = {}
    for key, prefix, results in (("code", "", code), ("documents", "document_", questions)):
        if results:
            names = PublishedNames(results, options.anonymous)
            sheets = [
                PublishedTable(prefix + name, about, [_with_arms(row, names) for row in rows])
                for name, about, rows in _sheets(results, names, options)
                if rows
            ]
            drawn = (figure_folder / f"{name}.svg" for name in _figures(results))
            figures = {
                path.stem: names.with_arms(_lean(path.read_text("utf-8"))) for path in drawn if path.is_file()
            }
            tracks[key] = Track(results, _facts(results, names, options.anonymous), sheets, figures)
            files |= {f"{sheet.name}.csv": sheet.as_csv() for sheet in sheets}
            files |= {f"{name}.svg": svg for name, svg in figures.items()}
    if options.page:
        files["index.html"] = numbers_page(tracks)
    return files, {key: track.facts for key, track in tracks.items()}


def _sheets(results: Results, names: PublishedNames, options: Options) -> Iterator[PublishedTable]:
    yield task_sheet(results, names)
    yield from score_sheets(results, names, options.full)
    if isinstance(results, QuestionResults):
        yield from question_sheets(results, names)
    else:
        yield from (*agent_sheets(results), *confidence_sheets(results), *skipped_sheets(results))
    if options.timings:
        runs = {row["arm"]: {"run_ms": row["means"].get("ms")} for row in agent_rows(results)}
        rows = [
            {key: value for key, value in row.items() if key == "arm" or key.endswith("_ms")}
            | runs.get(row["arm"], {})
            for row in leaderboard(results)
        ]
        yield PublishedTable("timings", "Milliseconds, which differ from run to run", rows)


def _with_arms(row: Row, names: PublishedNames) -> Row:
    return {key: names.with_arms(value) if isinstance(value, str) else value for key, value in row.items()}


def _figures(results: Results) -> list[str]:
    """By name, since the folder may also hold those of an earlier run."""
    if results.is_questions:
        return ["budget_sweep"]
    return ["forest", "recall", "bcy", "funnel", *["found"] * bool(results.agents)]


def _lean(svg: str) -> str:
    """Less matplotlib's version and indentation, with places to a hundredth of a point."""

    def rounded(attribute: re.Match[str]) -> str:
        if "scale" in attribute[0]:
            return attribute[0]
        return " ".join(re.sub(r"\d+\.\d{3,}", lambda n: f"{float(n[0]):.2f}", attribute[0]).split())

    svg = re.sub(r"<metadata>.*?</metadata>\s*", "", svg, flags=re.DOTALL)
    return re.sub(r"\n +", "\n", _PLACES.sub(rounded, svg))


def _facts(results: Results, names: PublishedNames, is_anonymous: bool) -> Row:
    def source(entry: Row, is_synthetic: bool) -> Row:
        revision = {} if is_anonymous else {"revision": entry["revision"]}
        return {"name": names.repos[entry["name"]], **revision, "synthetic": is_synthetic}

    config = results.config
    facts = {"tasks": len(results.tasks), "split": config["splits"]["use"]}
    facts |= {"baseline": results.baseline, "primary_metric": results.primary}
    facts |= {key: config["compare"][key] for key in ("alpha", "resamples", "seed")}
    if isinstance(results, QuestionResults):
        corpora = (corpus for corpus in results.plan["corpora"] if corpus["name"] in names.repos)
        return facts | {"sources": [source(corpus, corpus["synthetic"]) for corpus in corpora]}
    frozen = results.provenance.get("frozen")
    return facts | {
        "agent_baseline": results.agent_baseline,
        "given": config["run"]["given"],
        "candidates": config["run"]["candidates"],
        "one_snapshot": bool(config.get("one_snapshot")),
        "frozen": frozen and {"departures": len(frozen["departures"])},
        "sources": [
            source(repo, repo["sample"])
            | {"in_training_of": list(map(names.with_arms, repo.get("trained_on", ())))}
            for repo in results.provenance["repositories"]
        ],
    }
