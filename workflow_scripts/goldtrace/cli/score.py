"""`goldtrace score`: judge rankings and agents' logs that were made elsewhere. No repository is opened."""

import argparse
import hashlib
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from goldtrace import __version__
from goldtrace.arms.settings import RunSettings
from goldtrace.cli.scoring.folder import check_score_folder, write_scored
from goldtrace.cli.scoring.inputs import RunFile, listed_tasks, named_runs
from goldtrace.cli.scoring.logs import Logs
from goldtrace.cli.scoring.paths import match_paths
from goldtrace.cli.scoring.words import closing_words
from goldtrace.errors import InputError, nearest
from goldtrace.io.parquet import Row, group_rows
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.score.catalog import directions, module_names
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare_code
from goldtrace.score.directions import run_directions
from goldtrace.score.external import arm_tables, gold_table, task_table
from goldtrace.score.selective import selective_scores
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.stage import score
from goldtrace.score.traces import score_traces, trace_directions
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.formats.task_files import read_samples
from goldtrace.tasks.frozen import record_scoring
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.folder import RUNS_KEY
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config

_TRACE_METRIC = "log_tokens_to_gold"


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
    add("--ids", metavar="FILE", help="score only the tasks listed here, one id a line")
    add("--given", choices=("drop", "keep"), default="drop", help="files given with a query (default: drop)")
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
        check_score_folder(out)
    signs = run_directions(ScoreSettings(), with_traces=False)
    kept = directions(ScoreSettings(), with_text=False)
    left_out = [metric for metric in directions(ScoreSettings()) if metric not in kept]
    of_traces = trace_directions(ScoreSettings())
    _check_metric(arguments.metric, signs.keys() | of_traces, left_out)

    files = [Path(name).expanduser() for name in arguments.tasks]
    every = [sample.candidate for sample in read_samples(files, to_run=False)]
    runs = named_runs(arguments.runs, [task.task_id for task in every])
    every = match_paths(every, {name: run for name, run in runs.items() if isinstance(run, RunFile)})
    tasks = listed_tasks(every, Path(arguments.ids).expanduser()) if arguments.ids else every
    agents = [name for name, run in runs.items() if isinstance(run, Logs)]
    config = _config(arguments, runs, agents)
    signs |= of_traces if agents else {}
    records = {name: _record(run, every, tasks) for name, run in runs.items()}
    hashes = sorted(record["sha256"] for record in records.values())
    for name in arguments.tasks:
        record_scoring(Path(name).expanduser(), {task.task_id for task in tasks}, list(runs), hashes)
    tables = _tables(tasks, runs, config, signs)
    provenance = _provenance(config, tables["tasks"], runs) | {
        RUNS_KEY: records,
        **({"agents": agents} if agents else {}),
        "ids": arguments.ids,
        "metrics_left_out": left_out,
    }
    with tempfile.TemporaryDirectory() as scratch:
        facts, metrics = write_scored(out or Path(scratch), tables, provenance, signs, bool(out))
    if len(agents) == len(runs):  # an answer of a file or two says the same at every cutoff
        metrics = [name for name in metrics if name in (config.compare.primary_metric, "mrr", *of_traces)]
    print(closing_words(facts, metrics, left_out) + (f"\n\nTables and summaries: {out}" if out else ""))
    return 0


def _check_metric(metric: str | None, known: set[str], left_out: Sequence[str]) -> None:
    if metric in left_out:
        raise InputError(f"{metric} needs the files' text; choose another, or use `goldtrace run`")
    if metric is not None and metric not in known:
        raise InputError(f"unknown metric '{metric}'; {nearest(metric, known.difference(left_out))}")


def _config(
    arguments: argparse.Namespace, runs: Mapping[str, RunFile | Logs], agents: Sequence[str]
) -> Config:
    """That of a run which could have made these."""
    baseline = arguments.baseline or next(iter(runs))
    if baseline not in runs:
        raise InputError(f"no run is called '{baseline}'; {nearest(baseline, runs)}")
    metric = arguments.metric or (_TRACE_METRIC if len(agents) == len(runs) else "mrr")
    if metric in trace_directions(ScoreSettings()) and baseline not in agents:
        raise InputError(f"only agents have '{metric}'; give --logs, and make them the --baseline")
    first_agent = baseline if baseline in agents else next(iter(agents), None)
    answers = (answer for run in runs.values() if isinstance(run, RunFile) for answer in run.answers.values())
    depth = max([RunSettings().depth if agents else 1, *(len(answer.hits) for answer in answers)])
    return Config(
        tasks=tuple(arguments.tasks),
        arms={name: {} for name in runs},
        run=RunSettings(depth=depth, given=arguments.given),
        compare=CompareSettings(baseline=baseline, primary_metric=metric, agent_baseline=first_agent),
    )


def _tables(
    tasks: Sequence[Candidate],
    runs: Mapping[str, RunFile | Logs],
    config: Config,
    signs: Mapping[str, int],
) -> dict[str, pa.Table]:
    tables = {"tasks": task_table(tasks), "gold": gold_table(tasks)}
    # Only a repository could say which of the tasks that name no split are the older half.
    rows = [task | {"split": task["split"] or "unstated"} for task in tables["tasks"].to_pylist()]
    gold, parts = tables["gold"], []
    for name, run in runs.items():
        if isinstance(run, Logs):
            steps, made, rankings, outcomes = run.tables(name, tasks, config.run.given == "keep")
            tables |= {f"steps/{name}": steps, f"runs/{name}": made}
            parts.append(score_traces(gold, steps, made, config.score))
        else:
            rankings, outcomes = arm_tables(name, run.answers, tasks, config.run.given == "keep")
        tables |= {f"rankings/{name}": rankings, f"outcomes/{name}": outcomes}
        parts.append(score(tables["tasks"], gold, rankings, outcomes, None, config.score))
        parts += [selective_scores(rows, gold, rankings, outcomes)]
    scores = pa.concat_tables(parts)
    compared = compare_code(rows, scores, list(runs), signs, config.compare, planned=list(runs))
    return tables | {"scores": scores} | compared._asdict()


def _provenance(config: Config, tasks: pa.Table, runs: Mapping[str, RunFile | Logs]) -> Row:
    by_repo = group_rows(tasks.select(["repo"]).to_pylist(), "repo")
    return {
        "format_version": FORMAT_VERSION,
        "goldtrace": __version__,
        "config": {key: value for key, value in as_plain(config).items() if key not in ("out", "cache")},
        "arms": list(runs),
        "descriptions": {name: _description(run) for name, run in runs.items()},
        "repositories": [
            {"name": name, "revision": None, "imported": len(rows), "sample": False}
            for name, rows in sorted(by_repo.items())
        ],
        "code": {"score": fingerprint(__name__, *module_names())},
    }


def _description(run: RunFile | Logs) -> str:
    if isinstance(run, Logs):
        return f"An agent's logs, read from {run.found.path.resolve().name}."
    return f"Rankings read from {run.file.name}."


def _record(run: RunFile | Logs, every: Sequence[Candidate], chosen: Sequence[Candidate]) -> Row:
    if isinstance(run, Logs):
        return {
            "file": str(run.found.path),
            "sha256": run.digest(),
            "ignored": run.ignored(chosen),
            "unread": run.unread(chosen),
        }
    known, counted = ({task.task_id for task in tasks} & run.answers.keys() for tasks in (every, chosen))
    return {
        "file": str(run.file),
        "sha256": hashlib.sha256(run.file.read_bytes()).hexdigest(),
        "ignored": {"no such task": len(run.answers) - len(known), "not in --ids": len(known - counted)},
    }
