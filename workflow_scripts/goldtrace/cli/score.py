"""`goldtrace score`: score rankings and agents' logs that were made elsewhere, with no repository.

It reads them into the pipeline's tables, and calls the pipeline's own stages to score, compare and report.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from goldtrace import __version__
from goldtrace.agents.traces.reading import OwnReader, is_log, own_reader
from goldtrace.arms.settings import RunSettings
from goldtrace.errors import InputError, nearest
from goldtrace.io import schemas
from goldtrace.io.atomic import write_text
from goldtrace.io.csv_rows import snake_case
from goldtrace.io.manifest import results_manifest
from goldtrace.io.parquet import Row, group_rows, write_table
from goldtrace.io.text_files import read_text
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.report.blocks import TERMINAL, Block, Bullets, Sentences, flattened
from goldtrace.report.results import RunResults, results_in
from goldtrace.report.sections import solving, tokens
from goldtrace.report.summary import summarise, summary_files
from goldtrace.report.terminal import text_table, wrapped
from goldtrace.report.wording import listed
from goldtrace.score.catalog import directions, run_directions
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.external import AgentLogs, RunFile, gold_table, read_run_files, task_table
from goldtrace.score.external_paths import match_paths
from goldtrace.score.roles import VIEWS
from goldtrace.score.selective import selective_scores
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.solved import read_solved
from goldtrace.score.stage import score
from goldtrace.score.traces import score_traces, trace_directions
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.formats.plain_tasks import ID_KEYS
from goldtrace.tasks.formats.run_files import is_plainly_trec
from goldtrace.tasks.formats.task_files import read_samples
from goldtrace.tasks.frozen import record_scoring
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.folder import (
    COMMON_RESULTS,
    RUNS_KEY,
    check_folder,
    check_outputs,
    claim_folder,
    provenance_in,
)
from goldtrace.workflow.kept_runs import begin_run, end_run, kept_runs, what_moved
from goldtrace.workflow.plan.arms import ARM_NAME, MAX_NAME_LENGTH
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.snakemake_internals import STATE_FOLDER

Runs = Mapping[str, RunFile | AgentLogs]

_SETTINGS = ScoreSettings()
_TRACE_METRIC = "log_tokens_to_gold"
_PER_ARM = {
    "rankings": "arms",
    "definitions": "arms",
    "outcomes": "arms",
    "steps": "agents",
    "runs": "agents",
}
_EMPTY_TABLES = {
    "rejects": schemas.REJECTS,
    "notes": schemas.NOTES,
    "timings": schemas.TIMINGS,
    "funnel": schemas.FUNNEL,
}
_SUMMARIES = {"leaderboard": "leaderboard.csv", "markdown": "summary.md", "json": "summary.json"}
_FIGURES = {name: [f"figures/{name}.svg", f"figures/{name}.pdf"] for name in ("forest", "recall", "found")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Score existing rankings or agents' logs, and compare several. It needs no repository."
    )
    add = parser.add_argument
    add("--tasks", action="append", required=True, metavar="FILE", help="a task file; repeatable")
    for flag, metavar, about in (
        ("--run", "[NAME=]FILE", "TREC or JSON lines; repeatable"),
        ("--logs", "[NAME=]PATH", "one agent's logs, as a file or a folder; repeatable"),
    ):
        tagged = partial(_tagged, flag == "--logs")
        add(flag, action="append", dest="runs", type=tagged, metavar=metavar, help=about)
    add("--reader", metavar="FILE.py:NAME", help="your function from a log's path to its list of messages")
    add("--solved", action="append", metavar="[NAME=]FILE", help="which tasks an agent solved; repeatable")
    add("--ids", metavar="FILE", help="score only the tasks listed here, one id a line")
    add("--given", choices=("drop", "keep"), default="drop", help="files given with a query (default: drop)")
    add("--roles", choices=VIEWS, help="score only files that could be gold (default: on mined tasks)")
    add("--baseline", metavar="NAME", help="the run to compare the others with (default: the first)")
    add("--metric", type=str.lower, help=f"of the verdict (default: mrr, or for logs {_TRACE_METRIC})")
    add("--out", metavar="DIR", help="write tables and summaries here (default: only print)")


def _tagged(are_logs: bool, option: str) -> tuple[str, bool]:
    return option, are_logs


def execute(arguments: argparse.Namespace) -> int:
    if not arguments.runs:
        raise InputError("nothing to score; give --run FILE or --logs PATH")
    out = Path(arguments.out).expanduser().resolve() if arguments.out else None
    if out:
        _check_folder(out)
    from_paths = directions(_SETTINGS, with_text=False)
    left_out = [metric for metric in directions(_SETTINGS) if metric not in from_paths]
    _check_metric(arguments.metric, left_out)

    files = [Path(name).expanduser() for name in arguments.tasks]
    every = [sample.candidate for sample in read_samples(files, to_run=False)]
    runs = _read_runs(arguments.runs, [task.task_id for task in every], own_reader(arguments.reader))
    every = match_paths(every, {name: run for name, run in runs.items() if isinstance(run, RunFile)})
    tasks = _listed_tasks(every, Path(arguments.ids).expanduser()) if arguments.ids else every
    agents = [name for name, run in runs.items() if isinstance(run, AgentLogs)]
    config, solved = _config(arguments, runs, agents), _solved(arguments.solved or (), agents, every)
    records = {name: run.provenance(every, tasks) for name, run in runs.items()}
    hashes = sorted(record["sha256"] for record in records.values())
    for file in files:
        record_scoring(file, {task.task_id for task in tasks}, list(runs), hashes)

    _check_functions(config.compare.primary_metric, tasks, runs)
    tables = _run_stages(tasks, runs, config)
    provenance = _provenance(config, tables["tasks"], runs, bool(out)) | {
        RUNS_KEY: records,
        **({"agents": agents} if agents else {}),
        **({"solved": solved} if solved else {}),
        "ids": arguments.ids,
        "metrics_left_out": left_out,
    }
    kept_before = kept_runs(out) if out else []
    with tempfile.TemporaryDirectory() as scratch:
        summary, metrics = _write_results(out or Path(scratch), tables, provenance, bool(out))
    if len(agents) == len(runs):  # an answer of a file or two says the same at every cutoff
        shown = (config.compare.primary_metric, "mrr", *trace_directions(_SETTINGS))
        metrics = [name for name in metrics if name in shown]
    ending = (wrapped(what_moved(out, kept_before)), f"Tables and summaries: {out}") if out else ()
    print("\n\n".join(filter(None, (_as_text(summary, metrics, left_out), *ending))))
    return 0


def _check_folder(out: Path) -> None:
    check_folder(out)
    recorded = provenance_in(out)
    if (out / STATE_FOLDER).exists() or (recorded and RUNS_KEY not in recorded):
        raise InputError(f"{out}: holds the results of `goldtrace run`; choose another --out")
    check_outputs(out, COMMON_RESULTS)


def _check_metric(metric: str | None, left_out: Sequence[str]) -> None:
    known = run_directions(_SETTINGS, with_traces=True).keys() - left_out
    if metric in left_out:
        raise InputError(f"{metric} needs the files' text; choose another, or use `goldtrace run`")
    if metric is not None and metric not in known:
        raise InputError(f"unknown metric '{metric}'; {nearest(metric, known)}")


def _check_functions(metric: str, tasks: Sequence[Candidate], runs: Runs) -> None:
    """With no repository, a verdict on functions needs the gold and every run to name them."""
    if not metric.startswith("definition_"):
        return
    lacking = [
        name for name, run in runs.items() if not (isinstance(run, RunFile) and run.named(tasks, True))
    ]
    if not any(span["definitions"] for task in tasks for span in task.spans):
        lacking = ["the gold"]
    if lacking:
        raise InputError(
            f"{metric} needs functions, but {lacking[0]} names none; write them as path:Class.method, "
            "or use `goldtrace run`"
        )


def _solved(
    options: Sequence[str], agents: Sequence[str], tasks: Sequence[Candidate]
) -> dict[str, dict[str, bool]]:
    """By agent, whether it solved each task."""
    solved = {}
    for option in options:
        name, _, file = option.partition("=")
        if name not in agents:
            if len(agents) != 1:
                raise InputError(f"whose results are {option}? Give --logs NAME=PATH and --solved NAME=FILE")
            name, file = agents[0], option
        solved[name] = read_solved(Path(file).expanduser())
        if solved[name].keys().isdisjoint(task.task_id for task in tasks):
            raise InputError(
                f"{file}: none of its ids is a task's, such as {tasks[0].task_id!r:.80}; check --tasks"
            )
    return solved


def _listed_tasks(tasks: Sequence[Candidate], path: Path) -> list[Candidate]:
    """The tasks whose ids are listed in a file, one a line."""
    known, wanted = {task.task_id for task in tasks}, set()
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if (name := line.strip()) in known or (name := name.strip("\"',;")) in known:
            wanted.add(name)
        elif name and not name.startswith("#") and (wanted or snake_case(name) not in ID_KEYS):
            raise InputError(
                f"{path}:{number}: no task has the id {name!r:.80}; correct it, or check --tasks"
            )
    if not wanted:
        raise InputError(f"{path}: lists no task; write one id a line")
    return [task for task in tasks if task.task_id in wanted]


def _read_runs(
    options: Sequence[tuple[str, bool]], task_ids: Sequence[str], reader: OwnReader | None
) -> Runs:
    """Read and name the runs of --run and --logs.

    Each option is PATH or NAME=PATH, with whether it came as --logs. A run with no NAME is named after its
    file, unless the file holds several.
    """
    runs: dict[str, RunFile | AgentLogs] = {}
    for option, are_logs in options:
        label, equals, rest = option.partition("=")
        is_named = equals and not Path(option).exists()
        file = Path(rest if is_named else option).expanduser()
        if is_named and not ARM_NAME.fullmatch(label):
            raise InputError(f"run name '{label}' must serve as a file name; use letters, digits and _.+-")
        found: dict[str | None, RunFile | AgentLogs]
        if are_logs or (not is_plainly_trec(file) and is_log(file)):
            found = {None: AgentLogs(file, task_ids, reader)}
        else:
            found = {**read_run_files(file, task_ids)}
        stem = file.resolve().name if file.is_dir() else file.stem
        for place, (tag, run) in enumerate(found.items(), start=1):
            own = tag if not tag or re.search("[A-Za-z0-9]", tag) else f"{stem}-{place}"
            parts = [label] * bool(is_named) + [own or stem] * (len(found) > 1) or [stem]
            name = re.sub(r"[^A-Za-z0-9_.+-]+", "-", "-".join(parts)).strip("_.+-")[:MAX_NAME_LENGTH] or "run"
            if name.lower() in map(str.lower, runs):
                flag = "--logs" if are_logs else "--run"
                raise InputError(f"two runs are called '{name}'; name one, as in {flag} other={file}")
            runs[name] = run
    return runs


def _config(arguments: argparse.Namespace, runs: Runs, agents: Sequence[str]) -> Config:
    """The config that a pipeline run of these arms would have."""
    baseline = arguments.baseline or next(iter(runs))
    if baseline not in runs:
        raise InputError(f"no run is called '{baseline}'; {nearest(baseline, runs)}")
    metric = arguments.metric or (_TRACE_METRIC if len(agents) == len(runs) else "mrr")
    if metric in trace_directions(_SETTINGS) and baseline not in agents:
        raise InputError(f"only agents have '{metric}'; give --logs, and make them the --baseline")
    first_agent = baseline if baseline in agents else next(iter(agents), None)
    answers = (answer for run in runs.values() if isinstance(run, RunFile) for answer in run.answers.values())
    depth = max([RunSettings().depth if agents else 1, *(len(answer.hits) for answer in answers)])
    return Config(
        tasks=tuple(arguments.tasks),
        arms={name: {} for name in runs},
        run=RunSettings(depth=depth, given=arguments.given),
        score=ScoreSettings(roles=arguments.roles),
        compare=CompareSettings(baseline=baseline, primary_metric=metric, agent_baseline=first_agent),
    )


def _run_stages(tasks: Sequence[Candidate], runs: Runs, config: Config) -> dict[str, pa.Table]:
    """Score and compare the runs. Each table goes by its path in the output folder, less `.parquet`."""
    from goldtrace.score.compare.stage import compare_code  # here, so that --help does not load pandas

    tables = {"tasks": task_table(tasks), "gold": (gold := gold_table(tasks))}
    # Only a repository could say which of the tasks that name no split are the older half.
    rows = [task | {"split": task["split"] or "unstated"} for task in tables["tasks"].to_pylist()]
    scores = []
    for arm, run in runs.items():
        own = run.tables(arm, tasks, config.run.given == "keep")
        tables |= {f"{name}/{arm}": table for name, table in own.items()}
        if "steps" in own:
            scores.append(score_traces(gold, own["steps"], own["runs"], config.score))
        named = run.named(tasks, config.run.given == "keep") if isinstance(run, RunFile) else {}
        scored = score(tables["tasks"], gold, own["rankings"], own["outcomes"], None, config.score, named)
        tables |= {f"rankings/{arm}": scored.rankings, f"definitions/{arm}": scored.definitions}
        scores.append(scored.scores)
        scores.append(selective_scores(rows, scores[-1], own["outcomes"]))
    tables["scores"] = pa.concat_tables(scores)
    arms, signs = list(runs), run_directions(config.score, with_traces=True)
    tables |= compare_code(rows, tables["scores"], arms, signs, config.compare, planned=arms)._asdict()
    return tables | {name: schema.empty_table() for name, schema in _EMPTY_TABLES.items()}


def _provenance(config: Config, tasks: pa.Table, runs: Runs, is_kept: bool) -> Row:
    by_repo = group_rows(tasks.select(["repo"]).to_pylist(), "repo")
    return {
        "format_version": FORMAT_VERSION,
        "goldtrace": __version__,
        "config": {key: value for key, value in as_plain(config).items() if key not in ("out", "cache")},
        "arms": list(runs),
        "descriptions": {name: run.description() for name, run in runs.items()},
        "repositories": [
            {"name": name, "revision": None, "imported": len(rows), "sample": False}
            for name, rows in sorted(by_repo.items())
        ],
        # It takes a third of a second, and is of use only in a folder that is kept.
        "code": {"score": fingerprint(__name__)} if is_kept else {},
    }


def _write_results(
    out: Path, tables: Mapping[str, pa.Table], provenance: Row, is_kept: bool
) -> tuple[Row, list[str]]:
    """Write the output folder over any earlier scoring. Returns the summary, and the metrics in order."""
    rankings = {arm: tables[f"rankings/{arm}"] for arm in provenance["arms"]}
    tables = {name: table for name, table in tables.items() if is_kept or not name.startswith("rankings/")}
    with_page = is_kept and "agents" in provenance
    page = ["report.html", *(file for files in _FIGURES.values() for file in files)]
    names = [*COMMON_RESULTS, *(f"{name}.parquet" for name in tables), *(page if with_page else ())]
    inputs = [*provenance["config"]["tasks"], *(run["file"] for run in provenance[RUNS_KEY].values())]
    check_outputs(out, names, inputs)
    manifest, read = results_manifest(out), {Path(name).expanduser().resolve() for name in inputs}
    with claim_folder(out), manifest.recording(names):
        begin_run(out)
        earlier = provenance_in(out)
        of_arms = (f"{kind}/{arm}.parquet" for kind, key in _PER_ARM.items() for arm in earlier.get(key, ()))
        for name in (*of_arms, *page):
            if name not in names and (out / name).resolve() not in read:
                manifest.remove(name)
        for name, table in tables.items():
            write_table(out / f"{name}.parquet", table, table.schema)
        run = results_in(out, provenance)
        assert run.code
        run.code.held_rankings = rankings
        texts = summary_files(run, summary := summarise(run))
        for key, name in _SUMMARIES.items():
            write_text(out / name, texts[key])
        if with_page:
            _write_page(out, run, summary)
        write_text(out / "provenance.json", json.dumps(provenance, indent=1) + "\n")
        end_run(out)
        return summary, run.code.metrics


def _write_page(out: Path, run: RunResults, summary: Row) -> None:
    # Here, since matplotlib takes longer to load than most scoring does.
    from goldtrace.report.figures import draw
    from goldtrace.report.page import render

    for name, files in _FIGURES.items():
        draw(run, name, [out / file for file in files])
    figures = {name: (out / svg).read_text(encoding="utf-8") for name, (svg, _) in _FIGURES.items()}
    write_text(out / "report.html", render(run, summary, figures))


def _as_text(summary: Row, metrics: Sequence[str], left_out: Sequence[str]) -> str:
    """The results for the terminal: a row for each metric, and a column for each run, best first."""
    board = summary["leaderboard"]
    table = [["", *(row["arm"] for row in board)]]
    table += [[metric, *(_figure(row[metric]) for row in board)] for metric in metrics]
    table.append(["failed", *(f"{row['failed']:,}" for row in board)])
    names = listed(list(dict.fromkeys(metric.partition("@")[0] for metric in left_out)))
    before = [summary["scope"]]
    if len(board) > 1:
        before += [
            summary["verdict"],
            *(f"{found['claim']} {found['evidence']}" for found in summary["findings"]),
        ]
    if agents := summary.get("agents"):
        before.append(agents["headline"])
    after = [
        *(agents["notes"] if agents else ()),
        *(line for section in (tokens, solving) for line in _sentences(section.SECTION.blocks(summary))),
        *summary["cautions"],
        *(f"{found['what']} ({found['why']}): {found['count']:,}" for found in summary["incidents"]),
        f"Left out, as they need the files' text: {names}.",
    ]
    return "\n".join([*map(wrapped, before), "", text_table(table, whole=True), "", *map(wrapped, after)])


def _sentences(blocks: Iterable[Block]) -> Iterator[str]:
    for block in flattened(blocks, TERMINAL):
        yield from (
            block.items
            if isinstance(block, Bullets)
            else [block.text]
            if isinstance(block, Sentences)
            else []
        )


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.4f}"
