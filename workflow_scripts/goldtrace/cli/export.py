"""`goldtrace export`: a run's tasks, gold or rankings in another tool's layout."""

import argparse
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from goldtrace.cli.finished import on_code, unfinished
from goldtrace.errors import InputError, nearest
from goldtrace.index.reader import Index
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.revisions import require_repository
from goldtrace.io.manifest import Manifest
from goldtrace.io.parquet import Row, group_rows, read_rows
from goldtrace.report.wording import counted
from goldtrace.tasks.formats.arb import sample_lines
from goldtrace.tasks.formats.beir import write_dataset
from goldtrace.tasks.formats.trec import qrels_lines, run_lines
from goldtrace.tasks.frozen import is_part_of_set
from goldtrace.workflow.folder import PLAN_KEY, readable_version
from goldtrace.workflow.plan.locations import from_source
from goldtrace.workflow.plan.sources import slug


def export_beir(
    run: Path, tasks: Sequence[Row], gold: Sequence[Row], target: Path, source: str | None
) -> int:
    """Write a BEIR data set for each snapshot, and count them. One corpus would show a task its future."""
    by_repo, gold_by_task = group_rows(tasks, "repo"), group_rows(gold, "task_id")
    places = {repo: (_index_folder(run, repo), _location(run, repo, source)) for repo in by_repo}
    count = len({(task["repo"], task["base_commit"]) for task in tasks})
    for repo, (index_folder, location) in places.items():
        with Repository(location) as repository:
            index = Index(index_folder, repository)
            for commit, members in group_rows(by_repo[repo], "base_commit").items():
                files = ((str(index.paths[row]), index.text(row)) for row in index.files(commit).tolist())
                folder = target if count == 1 else target / f"{slug(repo)}-{commit[:12]}"
                try:
                    write_dataset(folder, files, members, gold_by_task)
                except LookupError:
                    raise InputError(
                        f"{location}: lacks files of {repo} at {commit[:12]}; correct --source"
                    ) from None
    return count


def _index_folder(run: Path, repo: str) -> Path:
    folder = run / "work" / "repos" / slug(repo) / "index"
    if not (folder / "snapshots.parquet").is_file():
        raise InputError(
            f"{run}: has no index of {repo}, which BEIR's corpus needs; use `goldtrace run` first"
        )
    return folder


def _location(run: Path, repo: str, source: str | None) -> Path:
    if source:
        folder = from_source(repo, source).folder
    else:
        try:
            plan = json.loads((run / "logs" / "plan.json").read_bytes())[PLAN_KEY]
            entry = plan["repos"][slug(repo)]
            folder = Path(entry.get("index", entry)["location"])  # the first release had it under "index"
        except (OSError, ValueError, KeyError):
            folder = None
    if folder is None or not folder.is_dir():
        raise InputError(
            f"where is the clone of {repo}? Give its folder, or a pattern of folders, with --source"
        )
    require_repository(folder, str(folder))
    return folder


class _Export:
    """The export of one run. Each format has a method, which returns a phrase for what it wrote."""

    def __init__(self, folder: Path, arguments: argparse.Namespace) -> None:
        readable_version(folder)
        self._folder, self._arguments = folder, arguments
        self._tasks = [
            task
            for task in on_code(self._table("tasks"), self._folder)
            if arguments.split in ("all", task["split"])
        ]
        if not self._tasks:
            raise InputError(f"{folder}: has no task in the {arguments.split} split; leave out --split")
        self._gold = self._of_tasks("gold")
        self._judged = [task for task in self._tasks if not task["no_gold"]]

    def arb(self) -> str:
        self._write_file(sample_lines(self._tasks, self._gold))
        return counted(len(self._tasks), "task")

    def qrels(self) -> str:
        self._write_file(qrels_lines(self._gold))
        return f"the qrels of {self._judged_tasks()}"

    def run(self) -> str:
        arm, *others = self._arms()
        if others:
            raise InputError(f"a run file holds one arm; name it with --arm: {', '.join([arm, *others])}")
        self._write_file(run_lines(self._of_tasks(f"rankings/{arm}")))
        return f"the rankings of {arm}"

    def trec(self) -> str:
        target, arms = self._target_folder(), self._arms()
        texts = {f"{arm}.run": "".join(run_lines(self._of_tasks(f"rankings/{arm}"))) for arm in arms}
        Manifest(target, "export", "--to").write({"qrels.txt": "".join(qrels_lines(self._gold)), **texts})
        return f"{counted(len(arms), 'run')} and the qrels of {self._judged_tasks()}"

    def beir(self) -> str:
        target, tasks = self._target_folder(), self._judged_tasks()
        if target.is_dir() and any(target.iterdir()):
            raise InputError(
                f"{target}: is not empty, and old data sets would pass for new; give another --to"
            )
        count = export_beir(self._folder, self._judged, self._gold, target, self._arguments.source)
        return f"{counted(count, 'data set')}, one for each snapshot, with {tasks}"

    def _table(self, name: str) -> list[Row]:
        try:
            return read_rows(self._folder / f"{name}.parquet")
        except (FileNotFoundError, NotADirectoryError):
            raise unfinished(self._folder) from None

    def _of_tasks(self, name: str) -> list[Row]:
        chosen = {task["task_id"] for task in self._tasks}
        return [row for row in self._table(name) if row["task_id"] in chosen]

    def _arms(self) -> list[str]:
        """The arms of the latest run: rankings/ can also hold an earlier one's."""
        try:
            arms: list[str] = json.loads((self._folder / "provenance.json").read_bytes())["arms"]
        except (FileNotFoundError, ValueError, KeyError):
            raise unfinished(self._folder) from None
        if (arm := self._arguments.arm) and arm not in arms:
            raise InputError(f"{self._folder}: has no arm '{arm}'; {nearest(arm, arms)}")
        return [arm] if arm else arms

    def _judged_tasks(self) -> str:
        left_out = len(self._tasks) - len(self._judged)
        return counted(len(self._judged), "task") + (
            f" ({left_out:,} with no gold left out)" * bool(left_out)
        )

    def _write_file(self, lines: Iterable[str]) -> None:
        if not self._arguments.to:
            sys.stdout.writelines(lines)
            return
        target = Path(self._arguments.to).expanduser()
        if target.is_dir() or target.suffix == ".parquet":
            raise InputError(f"{target}: not a place for lines of text; give --to a name such as tasks.jsonl")
        if is_part_of_set(target):
            raise InputError(
                f"{target}: belongs to a frozen set, which is never overwritten; give another --to"
            )
        Manifest(target.parent, "export", "--to").write({target.name: "".join(lines)})

    def _target_folder(self) -> Path:
        target = Path(self._arguments.to or "").expanduser()
        if not self._arguments.to or target.is_file():
            raise InputError(f"--format {self._arguments.format} writes several files; give --to a folder")
        return target


_FORMATS = {
    "arb": (_Export.arb, "tasks as Agent Retrieval Bench's JSON lines (the default)"),
    "qrels": (_Export.qrels, "gold as TREC qrels"),
    "run": (_Export.run, "one arm's rankings as a TREC run"),
    "trec": (_Export.trec, "a folder with the qrels and every arm's run"),
    "beir": (_Export.beir, "a folder with a BEIR data set for each snapshot"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write a run's tasks, gold or rankings in a standard format."
    add = parser.add_argument
    add("folder", nargs="?", metavar="DIR", help="the run's output folder (default: results)")
    add("--out", metavar="DIR", help="the same, spelt as for `goldtrace run`")
    add("--to", metavar="PATH", help="the file (default: standard output) or the folder to write")
    meanings = "; ".join(f"{name}: {meaning}" for name, (_, meaning) in _FORMATS.items())
    add("--format", type=str.lower, choices=_FORMATS, default="arb", help=meanings)
    add("--split", choices=("dev", "test", "all"), default="all", help="the split to write (default: all)")
    add("--arm", metavar="A", help="for run and trec: the arm whose rankings to write")
    add(
        "--source",
        metavar="PATTERN",
        help="for beir: where the clones are (default: where the run found them)",
    )


def execute(arguments: argparse.Namespace) -> int:
    if arguments.folder and arguments.out:
        raise InputError(
            "DIR and --out both name the run's folder; give one, and name the file to write with --to"
        )
    write, _ = _FORMATS[arguments.format]
    written = write(_Export(Path(arguments.folder or arguments.out or "results").expanduser(), arguments))
    if arguments.to:
        print(f"Wrote {written} to {arguments.to}")
    return 0
