"""The output folder: which of its files are ours, which format it has, and who is writing to it."""

import fcntl
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from goldtrace.errors import InputError
from goldtrace.io.atomic import DRAFTS, write_text
from goldtrace.io.disk import writing_to
from goldtrace.io.manifest import FOLDER, Manifest, State, require_replaceable, results_manifest
from goldtrace.io.parquet import is_stamped
from goldtrace.io.version import FORMAT_VERSION, require_readable
from goldtrace.workflow.jobs.job import from_json, to_json
from goldtrace.workflow.jobs.report_spec import SUMMARIES, ReportSpec
from goldtrace.workflow.kept_runs import HISTORY, keep_run
from goldtrace.workflow.plan.plan import Plan
from goldtrace.workflow.snakemake_internals import LOG_START, STATE_FOLDER, lock_files

MARKER = ".goldtrace.json"
JOB_LOG_START = "# goldtrace job log"

PLAN_KEY = "goldtrace_plan"
"""A config with this key is a finished plan, which is how `goldtrace run` calls the Snakefile."""

RUNS_KEY = "scored_runs"
"""Only the provenance of `goldtrace score` has it."""

_TABLES = ("tasks", "gold", "rejects", "notes", "scores", "means", "comparisons", "timings")
_SUMMARIES = ("leaderboard.csv", "summary.md", "summary.json", "provenance.json")
COMMON_RESULTS = (*(f"{table}.parquet" for table in _TABLES), *_SUMMARIES)
"""What both `run` and `score` always write."""

_OF_EACH_ARM = ("rankings", "definitions", "outcomes")
RESULT_FOLDERS = (*_OF_EACH_ARM, "steps", "runs", "answers", "figures", "models", "work", HISTORY)
_FIGURES = ("forest", "recall", "bcy", "funnel")
_REPORT = re.compile(rf"report\.html|figures/({'|'.join(_FIGURES)}|found|budget_sweep)\.(svg|pdf)")
_COPY_S = 0.05  # how far apart the file times in a copied folder may lie
_LOG = "run.log"
_LOG_START = "# goldtrace run log\n"
_PLAN_START = b'{\n "goldtrace_plan"'
_NAMES_SHOWN = 3


def check_folder(out: Path) -> None:
    """Refuse a folder that cannot be written, has a newer format, or is another workflow's."""
    nearest = next(path for path in (out, *out.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest}: not a folder that can be written to; choose another --out")
    if os.path.lexists(out / HISTORY) and not (out / HISTORY).is_dir():
        raise InputError(f"{out / HISTORY}: is not a folder; move it, or choose another --out")
    if not readable_version(out) and not results_manifest(out).records.is_dir():
        for name in (STATE_FOLDER, MARKER):
            if os.path.lexists(out / name):
                raise InputError(
                    f"{out}: holds a '{name}' that goldtrace did not write; choose another --out"
                )


def check_outputs(out: Path, names: Iterable[str], inputs: Iterable[str] = ()) -> None:
    """Refuse to write `names` over someone else's file, or over one of the command's own `inputs`."""
    manifest, names = results_manifest(out), list(names)
    manifest.check(names, lambda path: not manifest.records.is_dir() and _predates_manifest(out, path))
    read = {Path(name).expanduser().resolve() for name in inputs}
    for name in names if read else ():
        if (out / name).resolve() in read:
            raise InputError(f"{out / name}: is both an input and an output; choose another --out")


def check_run(plan: Plan) -> None:
    """Check a run's results before its folder is touched. `Wiring.guard` checks each job's own files."""
    out, arms, names = plan.out, plan.values("merge_arm", "arm"), list[str]()
    if plan.target == "train":
        names += [f"models/{model}.npz" for model in plan.values("fit", "model")]
    else:
        names += [
            *COMMON_RESULTS,
            "ablations.parquet",
            "overlap.parquet",
            "report.html",
            "work/funnel.parquet",
        ]
        names += [f"{table}/{arm}.parquet" for table in _OF_EACH_ARM for arm in arms]
        figures = _FIGURES if arms else ()
        names += [f"figures/{figure}.{suffix}" for figure in figures for suffix in ("svg", "pdf")]
    check_outputs(out, names, plan.spec(ReportSpec, "summarise").provenance["config"].get("tasks") or ())
    _logs(out).check([_LOG, "plan.json"], _starts_as_log)


def output_is_whole(out: Path, name: str, is_folder: bool) -> bool:
    """Whether a job's output is as the job left it. It is refused if Snakemake may not delete it."""
    manifest, names = results_manifest(out), [name]
    if is_folder:
        paths = (path for path in (out / name).rglob("*") if path.is_symlink() or not path.is_dir())
        names = [str(path.relative_to(out)) for path in paths]
        if not any(map(manifest.has, names)):  # its job records its files at the end, and did not get there
            return not any((out / name).stat().st_size for name in names)
    doubtful = [
        name
        for name in names
        if (out / name).is_symlink() or not (out / name).is_file() or manifest.state(name) != State.WHOLE
    ]
    check_outputs(out, doubtful)
    return not any(map(manifest.has, doubtful))


def check_job_log(out: Path, name: str) -> None:
    """Refuse someone else's file at a job's log. Snakemake deletes that, and ours is known by its start."""

    def is_ours(path: Path) -> bool:
        with path.open("rb") as file:
            return JOB_LOG_START.encode().startswith(file.read(len(JOB_LOG_START)))

    require_replaceable(out / name, is_ours, "--out")


def save_plan(plan: Plan, out: Path) -> Path:
    """Write the plan as a config file for Snakemake."""
    _logs(out).write({"plan.json": json.dumps({PLAN_KEY: to_json(plan)}, indent=1)}, _starts_as_log)
    return out / "logs" / "plan.json"


def load_plan(file: Path) -> Plan:
    plan: Plan = from_json(Plan, json.loads(file.read_bytes())[PLAN_KEY])
    return plan


@contextmanager
def run_log(out: Path) -> Iterator[IO[str]]:
    """Snakemake's log. It has no record while it grows, so after a kill it is known by how it starts."""
    logs = _logs(out)
    logs.folder.mkdir(exist_ok=True)
    (logs.folder / _LOG).unlink(missing_ok=True)
    logs.forget(_LOG)
    try:
        with (logs.folder / _LOG).open("w", encoding="utf-8", buffering=1) as log:
            log.write(_LOG_START)
            yield log
    finally:
        logs.record(_LOG)


def provenance_in(out: Path) -> dict[str, Any]:
    try:
        recorded = json.loads((out / "provenance.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return recorded if isinstance(recorded, dict) and "format_version" in recorded else {}


def readable_version(out: Path) -> int:
    """The folder's format version, or 0 if it states none. A newer one is refused."""
    version = max(_version_in(out / MARKER), _version_in(out / "provenance.json"))
    require_readable(version, out)
    return version


def lock_folder(out: Path) -> IO[str]:
    """Lock the folder for as long as the returned file is open, in this process or a child."""
    out.mkdir(parents=True, exist_ok=True)
    lock = (out / ".goldtrace.lock").open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise InputError(
            f"{out}: another run is writing here; wait for it, or choose another --out"
        ) from None
    return lock


def claim_folder(out: Path) -> IO[str]:
    """Lock a run's folder, clear what a dead run left, and keep the last run if it is not yet kept."""
    lock = lock_folder(out)
    with writing_to(out):
        if not results_manifest(out).records.is_dir():
            _start_manifest(out)
        if not _version_in(out / MARKER):
            write_text(out / MARKER, json.dumps({"format_version": FORMAT_VERSION}) + "\n")
        _clear_leftovers(out)
        keep_run(out)
    warn_of_damage(out)
    return lock


def warn_of_damage(out: Path) -> None:
    """Name the outputs that are cut short. None is deleted here: its job is rerun when next needed."""
    manifest = results_manifest(out)
    damaged = [
        name
        for name, size in manifest.sizes()
        if (out / name).is_file() and (out / name).stat().st_size < size
        if manifest.state(name) == State.DAMAGED
    ]
    if damaged:
        shown = ", ".join(sorted(damaged, key=lambda name: (name.count("/"), name))[:_NAMES_SHOWN])
        more = f" and {len(damaged) - _NAMES_SHOWN:,} more" if len(damaged) > _NAMES_SHOWN else ""
        print(f"{out}: damaged, and made again when next needed: {shown}{more}", file=sys.stderr, flush=True)


def _clear_leftovers(out: Path) -> None:
    """Remove a dead run's temporary files and locks. With the folder's own lock held, any other is stale."""
    if locks := lock_files(out):
        nested = ((out / name).rglob(DRAFTS) for name in (FOLDER, *RESULT_FOLDERS, "cache", "logs"))
        for path in chain(out.glob(DRAFTS), *nested, locks):
            path.unlink(missing_ok=True)


def _start_manifest(out: Path) -> None:
    """Create the manifest in one step, with the results that the folder already holds."""
    draft = Manifest(out, "draft", keeps_heads=True)
    draft.records.mkdir(parents=True, exist_ok=True)
    if readable_version(out):
        for path in (*out.iterdir(), *(path for name in RESULT_FOLDERS for path in (out / name).rglob("*"))):
            if path.is_relative_to(out / HISTORY):  # never replaced or made again, so it needs no record
                continue
            if path.is_file() and not path.is_symlink() and _predates_manifest(out, path):
                draft.record(str(path.relative_to(out)))
    draft.records.rename(results_manifest(out).records)


def _predates_manifest(out: Path, path: Path) -> bool:
    """Whether a file is ours, in a folder with no manifest: an earlier release's, or a copy without it."""
    name = str(path.relative_to(out))
    if (size := out / STATE_FOLDER / "sizes" / f"{name}.size").is_file():
        return size.read_bytes() == b"%d\n" % path.stat().st_size
    if path.suffix == ".parquet":
        return bool(readable_version(out)) and is_stamped(path)
    if not (provenance := provenance_in(out)):
        return False
    if RUNS_KEY in provenance:  # `score` recorded no sizes, but wrote its provenance last
        last = max(file.stat().st_mtime for file in (out / "provenance.json", *out.glob("*.parquet")))
        if path.stat().st_mtime > last + _COPY_S:
            return False
    if _REPORT.fullmatch(name):
        return RUNS_KEY not in provenance or "agents" in provenance
    return name in _SUMMARIES or (name in SUMMARIES.values() and "questions" in provenance)


def _logs(out: Path) -> Manifest:
    return Manifest(out / "logs", "run", keeps_heads=True)


def _starts_as_log(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(4096)
    is_ours = _LOG_START.encode().startswith(head[: len(_LOG_START)])
    return is_ours or head.startswith(_PLAN_START) or bool(LOG_START.match(head))


def _version_in(path: Path) -> int:
    try:
        return int(json.loads(path.read_bytes())["format_version"])
    except (OSError, ValueError, KeyError, TypeError):
        return 0
