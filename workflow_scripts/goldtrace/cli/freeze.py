"""`goldtrace freeze`: fix a run's tasks, their splits and the plan of the comparison."""

import argparse
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from goldtrace.cli.finished import Finished, on_code, read_finished
from goldtrace.errors import InputError, nearest
from goldtrace.io.parquet import Row
from goldtrace.score.catalog import run_directions
from goldtrace.score.roles import recorded_roles, view_of_all
from goldtrace.score.settings import ScoreSettings
from goldtrace.tasks.audit import read_marks
from goldtrace.tasks.formats.arb import sample_lines
from goldtrace.tasks.frozen import split_by_quota, write_set
from goldtrace.tasks.reasons import DROPPED_IN_AUDIT
from goldtrace.workflow.folder import RUNS_KEY
from goldtrace.workflow.plan.agents import agent_baseline
from goldtrace.workflow.plan.arms import VARIES, line_up
from goldtrace.workflow.plan.frozen import PLANNED_SECTIONS
from goldtrace.workflow.plan.loading import names_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Freeze a run's tasks and splits, with a hash, beside the plan of the comparison."
    add = parser.add_argument
    add("folder", nargs="?", default="results", metavar="DIR", help="the run to freeze (default: results)")
    add(
        "--to",
        required=True,
        metavar="SET",
        help="the folder to make; run it with `goldtrace run --frozen SET`",
    )
    add("--dev", type=int, metavar="N", help="dev tasks from each repository (default: the run's split)")
    add("--test", type=int, metavar="N", help="test tasks from each repository (default: the run's split)")
    add("--arms", metavar="A,B", help="the arms to be compared (default: the run's)")
    add("--baseline", metavar="A", help="the baseline (default: the run's)")
    add("--metric", metavar="NAME", help="the primary metric (default: the run's)")
    add("--audit", metavar="FILE", help="a sheet from `goldtrace audit`; tasks marked drop are excluded")


def execute(arguments: argparse.Namespace) -> int:
    run = read_finished(Path(arguments.folder))
    run = run._replace(tasks=on_code(run.tasks, Path(arguments.folder)))
    if RUNS_KEY in run.provenance:
        raise InputError(
            f"{arguments.folder}: was only scored, not verified; freeze a folder of `goldtrace run`"
        )
    comparison = _comparison(run.provenance, arguments)
    exclusions = _audited_out(run, Path(arguments.audit)) if arguments.audit else []
    excluded = {exclusion["task_id"] for exclusion in exclusions}
    tasks = _split(
        [task for task in run.tasks if task["task_id"] not in excluded], arguments.dev, arguments.test
    )
    if not tasks:
        raise InputError("no task is left to freeze; raise --dev and --test, or drop fewer in the audit")
    counts = Counter((task["repo"], task["split"]) for task in tasks)
    repos = [
        repo for repo in run.provenance["repositories"] if any(name == repo["name"] for name, _ in counts)
    ]
    plan = {
        "frozen_on": datetime.now(UTC).date().isoformat(),
        **comparison,
        "score": comparison["score"] | {"roles": view_of_all(tasks, recorded_roles(comparison["score"]))},
        "quotas": {"dev": arguments.dev, "test": arguments.test},
        "repositories": {
            repo["name"]: {key: repo[key] for key in ("revision", "paths", "sample")}
            | {split: counts[repo["name"], split] for split in ("dev", "test")}
            for repo in repos
        },
        "exclusions": exclusions + [reject for reject in run.rejects if reject["reason"] == DROPPED_IN_AUDIT],
    }
    locations = {repo["name"]: repo["location"] for repo in repos}
    digest = write_set(Path(arguments.to), sample_lines(tasks, run.gold), plan, locations)
    for name, repo in plan["repositories"].items():
        print(f"{name}: {repo['dev']:,} dev, {repo['test']:,} test")
    over = len(run.tasks) - len(excluded) - len(tasks)
    print(
        f"Froze {len(tasks):,} tasks as {digest[:12]}; {len(excluded):,} excluded, {over:,} over the quotas."
    )
    print(f"Run its dev split with: goldtrace run --frozen {arguments.to}")
    return 0


def _comparison(provenance: Row, arguments: argparse.Namespace) -> Row:
    config = provenance["config"]
    chosen = names_in(arguments.arms) if arguments.arms else provenance["arms"]
    variants = config["compare"].get("variants", {})
    defined = {
        name: settings | ({VARIES: variants[name]} if variants.get(name) in config["arms"] else {})
        for name, settings in config["arms"].items()
    }
    lineup = line_up(defined, chosen, arguments.baseline or config["compare"]["baseline"], "the run")
    kept = {name: arm for name, arm in variants.items() if {name, arm} <= lineup.arms.keys()}
    metric = arguments.metric or config["compare"]["primary_metric"]
    known = run_directions(ScoreSettings(**config["score"]), lineup.arms[lineup.baseline].track == "agent")
    if metric not in known:
        raise InputError(f"unknown metric '{metric}'; {nearest(metric, known)}")
    earlier = config["compare"].get("agent_baseline")
    first_agent = agent_baseline(lineup, earlier, kept, inherited=earlier)
    return {section: config[section] for section in PLANNED_SECTIONS} | {
        "compare": config["compare"]
        | {"baseline": lineup.baseline, "primary_metric": metric, "variants": kept}
        | {"agent_baseline": first_agent},
        "compared": lineup.reported,
        "arms": {name: {"ranker": arm.ranker, **arm.settings} for name, arm in lineup.arms.items()},
    }


def _audited_out(run: Finished, sheet: Path) -> list[Row]:
    ids = {task["task_id"].lower(): task["task_id"] for task in run.tasks}
    applied = run.provenance.get("audited_out", [])
    marks = [mark for mark in read_marks(sheet) if mark.drop and mark.task_id not in applied]
    if strays := [mark for mark in marks if mark.task_id not in ids]:
        raise InputError(
            f"{sheet}:{strays[0].line}: the run has no task '{strays[0].task_id}'; use its own sheet"
        )
    return [{"task_id": ids[mark.task_id], "reason": DROPPED_IN_AUDIT, "note": mark.note} for mark in marks]


def _split(tasks: list[Row], dev: int | None, test: int | None) -> list[Row]:
    if dev is None and test is None:
        return tasks
    if dev is None or test is None or min(dev, test) < 0 or dev + test == 0:
        raise InputError("--dev and --test go together; give both, as counts of tasks from each repository")
    splits = split_by_quota(tasks, dev, test)
    return [task | {"split": splits[task["task_id"]]} for task in tasks if task["task_id"] in splits]
