"""`goldtrace sessions`: make tasks of a user's own agent logs, and replay their prompts to the retrievers."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from goldtrace.agents.sessions.bases import Bases
from goldtrace.agents.sessions.finding import homes, is_inside, likely_logs, working_trees
from goldtrace.agents.sessions.stage import Sessions, fullest_first
from goldtrace.agents.sessions.store import check_store, write_store
from goldtrace.agents.settings import Prices
from goldtrace.agents.traces.reading import FORMATS, log_files, own_reader
from goldtrace.cli.run import run_config
from goldtrace.errors import InputError
from goldtrace.io.atomic import write_text
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.git.repository import Repository
from goldtrace.report.sections.tokens import overview_in_words
from goldtrace.report.terminal import wrapped
from goldtrace.report.wording import counted
from goldtrace.tasks import episodes
from goldtrace.tasks.reasons import explain_no_tasks
from goldtrace.workflow.folder import COMMON_RESULTS, check_folder, check_outputs, claim_folder
from goldtrace.workflow.plan.arms import line_up
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.loading import long_form, make_config, names_in, read_config
from goldtrace.workflow.plan.sources import Source, one_source

OUT, ARM = "results/sessions", "agent"
RETRIEVERS = ("bm25", "learned", "search")
_CAUSES_SHOWN = 3
_NO_EDITS = "no request edited a file of this repository; check --repo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Show where your agent's tokens went, and which search would have saved them."
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="logs, or folders of them (default: where agents keep them)")
    add("--repo", metavar="PATH", default=".", help="the repository that they worked on (default: this one)")
    add("--out", metavar="DIR", help=f"the output folder (default: {OUT})")
    add("--arms", metavar="A,B", help=f"the retrievers to replay to (default: {','.join(RETRIEVERS)})")
    add("--config", metavar="FILE", help="a YAML config, as for arms of your own")
    add("--prices", metavar="IN,OUT,CACHED", help="dollars for a million tokens, for logs that hold no cost")
    add("--reader", metavar="FILE.py:NAME", help="your function from a log's path to its list of messages")
    add("--cores", type=int, metavar="N", help="how many cores to use (default: all)")
    parser.set_defaults(profile=None, sdm=None, dry_run=False)


def execute(arguments: argparse.Namespace) -> int:
    origin, prices = arguments.config or "the options", _prices(arguments.prices)
    data = long_form(read_config(Path(arguments.config).expanduser())) if arguments.config else {}
    chosen = names_in(arguments.arms) if arguments.arms else list(data.get("arms") or RETRIEVERS)
    out = arguments.out or data.get("out") or OUT
    config = make_config({"arms": {name: {} for name in RETRIEVERS}} | data | {"out": out}, origin)
    line_up(config.arms, chosen, config.compare.baseline, origin)  # to refuse a wrong name before any work
    source, out = one_source(_top_of(arguments.repo), config), Path(config.out).expanduser().resolve()
    check_folder(out)
    check_outputs(out, COMMON_RESULTS)
    check_store(folder := out / "episodes")

    paths = [Path(name).expanduser() for name in arguments.paths]
    with sessions_of(source, paths, prices, arguments.reader) as sessions:
        if not sessions.tasks:
            print(wrapped(overview_in_words(sessions.overview())))
            reasons = Counter(row["reason"] for row in sessions.rejects)
            raise InputError(f"no task is left {explain_no_tasks(reasons)}" if reasons else _NO_EDITS)
        with claim_folder(out):
            write_store(folder, sessions)
            if not os.path.lexists(
                ignore := out / ".gitignore"
            ):  # prompts are not for committing by accident
                write_text(ignore, "*\n")
    return run_config(replaying(config, source, folder), origin, [*chosen, ARM], arguments)


@contextmanager
def sessions_of(
    source: Source, paths: list[Path], prices: Prices, reader: str | None = None
) -> Iterator[Sessions]:
    """Read the logs at `paths`, or else find the repository's own, and say what was left out."""
    own, trees = own_reader(reader), working_trees(source.folder)
    files = [file for path in paths for file in log_files(path, bool(own))] if paths else likely_logs(trees)
    with Repository(source.folder) as repository:
        sessions = Sessions(source.name, Bases(repository, str(source.head)), trees, prices)
        sessions.read(
            fullest_first(files), own, lambda one: bool(paths) or not one.root or is_inside(one.root, trees)
        )
        causes = [
            f"{cause} ({counted(count, 'log')})" for cause, count in (+sessions.passed_over).most_common()
        ]
        if not sessions.counts["requests"]:
            places = ", ".join(map(str, paths or homes().values()))
            remedy = f"give logs of {', '.join(FORMATS)}" if paths else "give their folder as PATH"
            raise InputError(causes[0] if causes else f"no session on {source.name} is in {places}; {remedy}")
        more = [f"and {len(causes) - _CAUSES_SHOWN:,} more"] * (len(causes) > _CAUSES_SHOWN)
        for cause in (*causes[:_CAUSES_SHOWN], *more):
            print(f"Left out: {cause}", file=sys.stderr)
        yield sessions


def replaying(config: Config, source: Source, folder: Path) -> Config:
    """The config that runs just the episodes' tasks, with their agent as an arm."""
    if ARM in config.arms:
        raise InputError(f"the arm '{ARM}' is that of the sessions; give yours another name")
    return replace(
        config,
        repos=[replace(source.entry, name=source.name)],
        tasks=[str(folder / episodes.TASKS)],
        mine=replace(config.mine, per_kind=0),
        arms={**config.arms, ARM: {"ranker": "sessions", "episodes": str(folder)}},
    )


def _top_of(repo: str) -> str:
    """The repository, also when the command is given in one of its folders."""
    try:
        return user_git(Path(repo).expanduser(), "rev-parse", "--show-toplevel")
    except (GitError, OSError):
        return repo


def _prices(written: str | None) -> Prices:
    try:
        prices = [float(price.strip(" $")) for price in written.split(",")] if written else []
    except ValueError:
        prices = [-1]
    if written and not (2 <= len(prices) <= 3 and all(0 <= price < 10**6 for price in prices)):
        raise InputError(f"--prices is {written!r:.60}; give dollars for a million tokens, as in 3,15,0.30")
    return Prices(*prices)
