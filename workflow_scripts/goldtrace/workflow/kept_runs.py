"""Keep a small copy of each finished run in its folder's history/, so that a later run replaces nothing.

A copy has the same files as an output folder, only fewer. Copies are only ever added.
"""

import shutil
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.disk import writing_to
from goldtrace.io.manifest import FOLDER, sha256
from goldtrace.io.parquet import DamagedTable, is_stamped
from goldtrace.report.run_record import RunRecord, read_record
from goldtrace.workflow.plan.plan import content_id

HISTORY = "history"

_TABLES = ("tasks.parquet", "gold.parquet", "questions.parquet", "scores.parquet")
_KEPT = (*_TABLES, "leaderboard.csv", "summary.md", "summary.json", "provenance.json")
_DRAFT = ".goldtrace-draft"
_UNFINISHED = f"{FOLDER}/unfinished"
_TOLERANCE = 1e-6


def kept_runs(out: Path) -> list[Path]:
    """The folders of the kept runs, oldest first."""
    return [folder for folder in _numbered(out) if read_record(folder)]


def finished_runs(out: Path) -> list[Path]:
    """The folders of all of `out`'s finished runs, oldest first. The last is `out` if that is whole."""
    runs, record = kept_runs(out), read_record(out)
    if not (record and _is_whole(record, has_history=bool(runs))):
        return runs
    return [*runs[:-1], out] if runs and _is_same(record, read_record(runs[-1])) else [*runs, out]


def begin_run(out: Path) -> None:
    """Note that results are about to be replaced, so that a run which stops is not taken for a whole one."""
    with writing_to(out):
        (out / FOLDER).mkdir(exist_ok=True)  # a dry run finds its tasks in a folder that no one has claimed
        (out / _UNFINISHED).touch()


def end_run(out: Path, is_complete: bool = True) -> None:
    """Keep the run that has just succeeded. One that made only some results leaves the folder unfinished."""
    keep_run(out)
    if is_complete or out in finished_runs(out):
        (out / _UNFINISHED).unlink(missing_ok=True)


def keep_run(out: Path) -> None:
    """Copy the folder's run into the history, unless it is there or unfinished. The folder must be locked."""
    if len(finished_runs(out)) == len(kept_runs(out)):
        return
    number = max((int(folder.name) for folder in _numbered(out)), default=0) + 1
    with writing_to(draft := out / HISTORY / _DRAFT):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for name in _KEPT:
            if (out / name).is_file():
                shutil.copy2(out / name, draft / name)
        draft.rename(out / HISTORY / str(number))


def what_moved(out: Path, known: list[Path]) -> str:
    """A line or two on the run that has just ended, if it is new and had a run before it.

    `known` is what `kept_runs` gave before it began.
    """
    runs = kept_runs(out)
    if len(runs) < 2 or runs[-1] in known:
        return ""
    from goldtrace.report.movement import compare_runs, in_short  # here, since it loads pandas

    where = f"The run before is kept in {runs[-2].relative_to(out)}"
    try:
        moved = in_short(compare_runs(runs[-2], runs[-1]))
    except InputError as error:
        return f"{where}. It is not compared with this one, as {error}."
    return f"{where}. {moved} `goldtrace compare` on this folder says more."


def _numbered(out: Path) -> list[Path]:
    found = (path for path in (out / HISTORY).glob("*") if path.name.isascii() and path.name.isdigit())
    return sorted(found, key=lambda path: int(path.name))


def _is_same(one: RunRecord, other: RunRecord | None) -> bool:
    """Whether two runs had the same arms, settings, tasks and scores."""

    def identity(run: RunRecord) -> str:
        tables = [sha256(run.folder / name) for name in _TABLES if (run.folder / name).is_file()]
        return content_id(tables, run.provenance["config"], run.code, run.settings)

    return other is not None and identity(one) == identity(other)


def _is_whole(run: RunRecord, has_history: bool) -> bool:
    """Whether all of the folder's results are of one run."""
    out = run.folder
    tables = [out / name for name in _TABLES if (out / name).is_file()]
    if not all(map(is_stamped, tables)):
        return False
    if not (out / _UNFINISHED).exists():
        return has_history or _summary_fits_scores(run)  # the first release left no note of a stopped run
    # The provenance is written after every table.
    tables += [out / "rankings" / f"{arm}.parquet" for arms in run.arms.values() for arm in arms]
    last = (out / "provenance.json").stat().st_mtime_ns
    return all(table.is_file() and table.stat().st_mtime_ns <= last for table in tables)


def _summary_fits_scores(run: RunRecord) -> bool:
    """Whether the summary has the means and the count of tasks that the tables have."""
    try:
        tasks, _, scores = (run.table(name) for name in ("tasks", "gold", "scores"))
    except DamagedTable:
        return False
    means = scores.group_by(["arm", "metric"], use_threads=False).aggregate([("value", "mean")]).to_pylist()
    found = {(row["arm"], row["metric"]): row["value_mean"] for row in means}
    tracks = run.summaries.values()
    stated = (
        (row[track["primary_metric"]], found.get((row["arm"], track["primary_metric"])))
        for track in tracks
        for row in track["leaderboard"]
    )
    return tasks.num_rows == sum(track["tasks"] for track in tracks) and all(
        said == mean if None in (said, mean) else abs(said - mean) < _TOLERANCE for said, mean in stated
    )
