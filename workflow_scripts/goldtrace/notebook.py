"""`goldtrace.evaluate` and `goldtrace.load`: a run's results as pandas DataFrames.

`evaluate` is `goldtrace run` in a process of its own. So it shares the plan, the Snakefile and the output
folder with the command, and leaves the caller's signals, event loop and environment alone.
"""

import hashlib
import html
import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any

import cloudpickle
import pandas as pd

from goldtrace.cli.finished import unfinished
from goldtrace.errors import ERROR, EXIT_BAD_INPUT, InputError
from goldtrace.io import schemas
from goldtrace.io.atomic import replacing, write_text
from goldtrace.io.cache import default_cache
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import concatenate
from goldtrace.io.text import printable
from goldtrace.report.run_record import read_record
from goldtrace.workflow.folder import readable_version
from goldtrace.workflow.kept_runs import finished_runs, kept_runs, what_moved
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.loading import long_form, names_in, read_config

Location = str | os.PathLike[str]

_ORIGIN = "goldtrace.evaluate"
_CACHED_FUNCTION = type(lru_cache(len))
_LOADER = '''"""An arm that goldtrace.evaluate stored. It is safe to delete."""

import pickle
import sys
from pathlib import Path

sys.path += [entry for entry in {path!r} if entry not in sys.path]
rank = pickle.loads(Path(__file__).with_suffix(".pickle").read_bytes())


class Instance:
    def __new__(cls):
        return rank
'''


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """A finished run. It is read whole, so a later run into its folder does not change it."""

    folder: Path
    verdict: str
    cautions: list[str]
    leaderboard: pd.DataFrame
    comparisons: pd.DataFrame
    scores: pd.DataFrame
    tasks: pd.DataFrame
    gold: pd.DataFrame
    rankings: pd.DataFrame
    definitions: pd.DataFrame
    """Empty for a run that was made before functions were ranked, or that names none."""
    outcomes: pd.DataFrame
    _shown: list[tuple[str, pd.DataFrame]]
    """For each track, its verdict in words and its short table."""
    moved: str = ""
    """What moved since the run before, if `evaluate` has just replaced one."""

    def __repr__(self) -> str:
        parts = (f"{printable(text)}\n\n{table.to_string(index=False)}" for text, table in self._shown)
        return "\n\n".join([*parts, *map(printable, self._notes())])

    def _repr_html_(self) -> str:
        parts = (f"<p>{html.escape(text)}</p>{table.to_html(index=False)}" for text, table in self._shown)
        return "".join([*parts, *(f"<p>{html.escape(text)}</p>" for text in self._notes())])

    def _notes(self) -> list[str]:
        return list(filter(None, (self.moved, *self.cautions)))


def load(folder: Location = Config.out) -> Evaluation:
    """Read the output folder of `goldtrace run`, `goldtrace score` or `evaluate`."""
    out = Path(folder).expanduser().resolve()
    readable_version(out)
    runs, run = finished_runs(out), read_record(out)
    if runs and runs[-1] != out:
        raise InputError(f"{out}: its last run did not finish; run it again")
    if not (runs and run):
        raise unfinished(out)
    tracks, arms = run.summaries, [arm for own in run.arms.values() for arm in own]
    try:
        tables = {name: run.table(name) for name in ("comparisons", "scores", "tasks", "gold")}
        for name, schema in (("rankings", schemas.RANKINGS), ("outcomes", schemas.OUTCOMES)):
            tables[name] = concatenate((out / name / f"{arm}.parquet" for arm in arms), schema)
        ranked = (out / "definitions" / f"{arm}.parquet" for arm in arms)
        tables["definitions"] = concatenate(filter(Path.exists, ranked), schemas.DEFINITIONS)
    except FileNotFoundError as error:
        raise InputError(f"{error.filename}: is missing; load the whole folder that a run wrote") from None
    board = [
        {"arm": row["arm"]} | ({"track": name} if len(tracks) > 1 else {}) | row
        for name, track in tracks.items()
        for row in track["leaderboard"]
    ]
    return Evaluation(
        folder=out,
        verdict=" On documents: ".join(track["verdict"] for track in tracks.values()),
        cautions=[caution for track in tracks.values() for caution in track["cautions"]],
        leaderboard=pd.DataFrame(board),
        **{name: table.to_pandas(use_threads=False) for name, table in tables.items()},
        _shown=[
            (
                f"{track['verdict']} {track['scope']}",
                pd.DataFrame(track["table"][1:], columns=track["table"][0]),
            )
            for track in tracks.values()
        ],
    )


def evaluate(
    repos: Location | Iterable[Location | Mapping[str, Any]] = (),
    arms: Any = None,
    *,
    baseline: str | None = None,
    config: Location | None = None,
    cores: int | None = None,
    **settings: Any,
) -> Evaluation:
    """Run `arms` on the tasks of `repos`, as `goldtrace run` does, and return the results.

    `arms` is a list of names and functions, or a mapping from names to settings or functions. Any other key
    of the config is a keyword, such as `tasks="tasks.jsonl"`, `out="results"` or `mine={"per_kind": 20}`.
    These are laid over the YAML file `config`. Wrong input raises `goldtrace.InputError`, and a run that
    stops raises `RuntimeError`.
    """
    data = long_form(read_config(Path(config).expanduser())) if config else {}
    options = [] if cores is None else [f"--cores={cores}"]
    options += [] if baseline is None else [f"--baseline={baseline}"]
    if repos := [repos] if isinstance(repos, str | os.PathLike | Mapping) else list(repos):
        data["repos"] = repos
    for key, value in settings.items():
        is_section = isinstance(value, Mapping) and isinstance(data.get(key), Mapping)
        data[key] = {**data[key], **value} if is_section else value
    store = Path(str(data.get("cache") or default_cache()), "notebook").expanduser().absolute()
    if arms is not None:
        chosen = _arms(arms, store)
        options.append(f"--arms={','.join(chosen)}")
        if defined := {name: own for name, own in chosen.items() if own is not None}:
            data["arms"] = {**(data.get("arms") or {}), **defined}
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "config.yaml")
        write_text(file, json.dumps(data, default=_plain, ensure_ascii=False))
        out = Path(str(data.get("out", Config.out))).expanduser().resolve()
        kept_before = kept_runs(out)
        _run(file, options, store)
    return replace(load(out), moved=what_moved(out, kept_before))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    if isinstance(value, os.PathLike | date):
        return str(value)
    if isinstance(value, Mapping | range):
        return dict(value) if isinstance(value, Mapping) else list(value)
    raise InputError(f"{_ORIGIN}: {value!r:.60} cannot be a setting; give text, numbers, lists or mappings")


def _arms(arms: Any, store: Path) -> dict[str, Any]:
    """The config's mapping of arms, in which None stands for an arm that is only named."""
    if isinstance(arms, str):
        arms = names_in(arms)
    chosen: dict[str, Any] = {}
    for entry in arms if isinstance(arms, Iterable) and not isinstance(arms, Mapping) else [arms]:
        if not isinstance(entry, Mapping):
            name = entry if isinstance(entry, str) else getattr(entry, "__name__", "")
            if not (isinstance(entry, str) or name.isidentifier()):
                raise InputError(f"{_ORIGIN}: the arm {entry!r:.60} has no name; write arms={{'mine': ...}}")
            entry = {name: None if isinstance(entry, str) else entry}
        for name, own in entry.items():
            if name in chosen:
                raise InputError(f"{_ORIGIN}: two arms are called '{name}'; rename one")
            if _is_code(own):
                own = {"python": own}
            if isinstance(own, Mapping) and _is_code(own.get("python")):
                own = {**own, "python": _target(name, own["python"], store)}
            chosen[str(name)] = own
    return chosen


def _is_code(value: Any) -> bool:
    return callable(value) or (hasattr(value, "rank") and not isinstance(value, Mapping))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: Any) -> Any:
        # A cached function is stored as just its name, which only this process knows.
        if isinstance(obj, _CACHED_FUNCTION) and obj.__module__ == "__main__":
            raise TypeError(f"it uses the cached function {obj.__wrapped__.__name__}")
        return super().reducer_override(obj)


def _target(name: str, code: Any, store: Path) -> str:
    """An arm's `python` setting for a function, class or object of the caller's."""
    module = sys.modules.get(getattr(code, "__module__", None) or "")
    file, own_name = str(getattr(module, "__file__", "")), getattr(code, "__qualname__", "")
    is_plain_file = module and module.__name__ != "__main__" and not module.__package__
    if is_plain_file and file.endswith(".py") and getattr(module, own_name, None) is code:
        return f"{Path(file).absolute()}:{own_name}"
    # Whatever a cell defines is stored with every value that it refers to, so a change to any is a new arm.
    try:
        _Pickler(stored := io.BytesIO()).dump(code)
    except Exception as error:
        raise InputError(
            f"arm '{name}' cannot be sent to the process that runs it ({error}); "
            "create that object inside the arm, or move the arm to a .py file and import it"
        ) from None
    loader = _LOADER.format(path=[str(Path(entry).absolute()) for entry in sys.path])
    digest = hashlib.sha256(stored.getvalue()).hexdigest()[:16]
    loader += f"\n\n# {digest}\n"
    script = store / f"arm_{stable_id(loader)}.py"
    if not script.exists():
        with replacing(script.with_suffix(".pickle")) as temporary:
            temporary.write_bytes(stored.getvalue())
        write_text(script, loader)
    is_instance = hasattr(code, "rank") and not isinstance(code, type)
    return f"{script}:{'Instance' if is_instance else 'rank'}"


def _run(config: Path, options: list[str], store: Path) -> None:
    """Run `goldtrace run`, print its news, and raise its error."""
    command = [sys.executable, "-P", "-m", "goldtrace", "run", f"--config={config}", *options]
    error, last, is_closing = "", "", False
    with subprocess.Popen(
        command,
        env=os.environ | {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            for line in process.stdout or ():
                last = line.strip() or last
                # The closing screen starts with an empty line, and is what the result shows of itself.
                is_closing |= not line.strip()
                if line.startswith(ERROR):
                    error = last.removeprefix(ERROR)
                elif not is_closing:
                    print(line, end="", flush=True)
        except BaseException:
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
    if process.returncode == EXIT_BAD_INPUT and error:
        if (option := shlex.join(["--config", str(config)])) in error:  # it suggests a command to run next
            text = config.read_text("utf-8")
            write_text(kept := store / f"config_{stable_id(text)}.yaml", text)
            error = error.replace(option, shlex.join(["--config", str(kept)]))
        raise InputError(re.sub(rf"{re.escape(str(config))}(:\d+)?", _ORIGIN, error))
    if process.returncode:
        raise RuntimeError(error or f"goldtrace run ended with status {process.returncode}: {last}")
