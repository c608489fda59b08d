"""Reading agents' logs: find them, recognise their format, and turn each into a trace.

`attribution` then works out which files the trace's steps showed.
"""

import gzip
import importlib
import json
import os
import pkgutil
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from goldtrace.agents.traces import logs
from goldtrace.agents.traces.records import HOOK, Trace
from goldtrace.agents.traces.values import LogFormat, Record, objects
from goldtrace.arms.external.targets import Target
from goldtrace.errors import InputError, nearest
from goldtrace.io import text_files
from goldtrace.io.json_rows import json_log
from goldtrace.io.text import printable

FORMATS: dict[str, LogFormat] = {
    module.name: importlib.import_module(f"{logs.__name__}.{module.name}").FORMAT
    for module in pkgutil.iter_modules(logs.__path__)
}
NO_LOG = "no log of this task"

_RUN_KEYS = [reader.run_key for reader in FORMATS.values() if reader.run_key]
_ARCHIVES = {reader.archive: name for name, reader in FORMATS.items() if reader.archive}
_SUFFIXES = (
    *_ARCHIVES,
    *(".json", ".jsonl", ".ndjson", ".log", ".txt", ".out", ".gz"),
    *(suffix for reader in FORMATS.values() for suffix in reader.suffixes),
)
_NAME_ENDS = re.compile(r"\.|__|[-_](?:run|try|attempt|repeat|seed)[-_]?\d|$")
_ID_KEYS = ("instance_id", "sample_id")
_BLOCK_BYTES = 1 << 24


OwnReader = Callable[[Path], Any]
"""A user's function from a file to its list of messages, or to None if the file is no log of theirs."""


class NotALog(InputError):
    """The file is in none of the formats."""


def read_log(path: Path, format: str | None = None) -> Trace:
    """Read a log of one run. With `format` given, an empty file is a log that was cut off at once."""
    first, *others = read_logs(path, format)
    if others:
        raise InputError(f"{path}: holds {len(others) + 1} runs; give a log of one")
    return first


def read_logs(path: Path, format: str | None = None, own: OwnReader | None = None) -> Iterator[Trace]:
    """Read a log's runs: usually one, but a file may have a whole run on each line."""
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown log format '{format}'; {nearest(format, FORMATS)}")
    records, is_cut, is_damaged = list[Record](), False, False
    found: str | None
    if own and (messages := _own_messages(own, path)) is not None:
        records, found = messages, "messages"
    elif not (found := _ARCHIVES.get(path.suffix)):
        records, is_cut, is_damaged = _records(path, _text(path))
        if not records and format:
            yield Trace(end="cut_off", flags=["cut_off"])
            return
        in_order = sorted(FORMATS, key=lambda name: FORMATS[name].order)
        found = next((name for name in in_order if records and FORMATS[name].recognises(records)), None)
    if not (name := format or found):
        raise NotALog(f"{path}: is no log that goldtrace knows; give one of {', '.join(FORMATS)}")
    if found and (FORMATS[found].family or found) != (FORMATS[name].family or name):
        raise InputError(f"{path}: is a log of {found}, not of {name}; correct the format, or leave it out")
    runs: Iterable[list[Record]]
    if split := FORMATS[name].runs:
        runs = split(path, records, lambda file: _records(file, _text(file))[0])
    else:
        runs = [[record] for record in records] if _is_run(records[0]) else [records]
    # Looking one run ahead tells which is the last, without holding them all.
    ahead = pairwise(chain(runs, [list[Record]()]))
    traces = (_read(path, name, run, is_cut and not following) for run, following in ahead)
    for trace in _if_understood(path, name, traces):
        trace.flags += ["cut_off"] * (trace.end == "cut_off") + ["damaged"] * is_damaged
        trace.flags += ["unread"] * bool(trace.unread)
        yield trace


def own_reader(written: str | None) -> OwnReader | None:
    """Load a user's reader, which is written as a Python arm is."""
    if not written:
        return None
    try:
        function: OwnReader = Target.parse(written, Path.cwd(), "read").load({})
    except Exception as error:
        cause = f"{type(error).__name__}: {error!s:.200}"
        raise InputError(
            f"the reader {written} cannot be loaded ({cause}); give it as FILE.py:NAME"
        ) from None
    return function


def _own_messages(own: OwnReader, path: Path) -> list[Record] | None:
    try:
        given = own(path)
        records = [given] if isinstance(given, dict) else given and json.loads(json.dumps(list(given)))
    except Exception as error:
        raise InputError(
            f"{path}: the reader failed ({type(error).__name__}: {error!s:.200}); mend it"
        ) from None
    if records and objects(records) != records:
        raise InputError(f"{path}: the reader gave no list of messages; return a dict for each")
    return records or None


def is_log(path: Path, own: OwnReader | None = None) -> bool:
    try:
        return bool(next(read_logs(path, own=own)))
    except InputError:
        return False


class Log(NamedTuple):
    """Where one run's log is."""

    file: Path
    place: int
    """Its position among the runs of its file."""
    names: list[str]
    """The ids that its task may have, likeliest first."""
    unread: Counter[str]


def parts_of(file: Path) -> list[Path]:
    """The other files that are read with a log."""
    return [own for reader in FORMATS.values() for own in reader.parts(file)]


def log_files(path: Path, any_suffix: bool = False) -> list[Path]:
    """The files at or under `path` that may be logs. Their parts are left out, or they would be repeats."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: no such file or folder; check the path")
    files = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[0] != "." and name != "subagents"]
        named = (name for name in names if any_suffix or name.lower().endswith(_SUFFIXES))
        files += [Path(folder, name) for name in named if name[0] != "."]
    return sorted(filter(Path.is_file, set(files).difference(*map(parts_of, files))))


class LogSet:
    """The logs in a file or folder. It keeps where each is, and reads it again on demand."""

    def __init__(self, path: Path, own: OwnReader | None = None) -> None:
        self.path, self.files = path, log_files(path, any_suffix=bool(own))
        self.logs: list[Log] = []
        self.passed_over: list[tuple[str, list[str]]] = []
        """For each file that gave no log, why, and the ids that its task may have."""
        refusal: InputError | None = None
        self._traces = lru_cache(1)(lambda file: list(read_logs(file, own=own)))
        for file in self.files:
            try:
                traces = self._traces(file)
            except InputError as error:
                if file == path:
                    raise
                is_other = isinstance(error, NotALog)
                self.passed_over.append(("not a log" if is_other else "unreadable", self._names(file)))
                refusal = refusal or (None if is_other else error)
                continue
            for place, trace in enumerate(traces):
                names = [trace.task_id] if trace.task_id else self._names(file)
                self.logs.append(Log(file, place, names, trace.unread))
        if not self.logs:
            raise refusal or NotALog(
                f"{path}: holds no log that goldtrace knows; give logs of {', '.join(FORMATS)}"
            )

    def read(self, log: Log) -> Trace:
        return deepcopy(self._traces(log.file)[log.place])

    def _names(self, file: Path) -> list[str]:
        top = self.path if self.path != file else file.absolute().parent
        folders = file.relative_to(top).parts[:-1] if self.path != file else ()
        names = (file.name, *reversed(folders), top.resolve().name)
        return list(dict.fromkeys(start for name in names for start in _id_prefixes(name)))


def _id_prefixes(name: str) -> Iterator[str]:
    """The prefixes of a name that may be a task's id, longest first. A bare number stays: ids end in one."""
    return (name[: end.start()] for end in reversed(list(_NAME_ENDS.finditer(name))) if end.start())


def _is_run(record: Record) -> bool:
    return any(isinstance(record.get(key), list) for key in _RUN_KEYS)


def _read(path: Path, name: str, records: Sequence[Record], is_cut: bool) -> Trace:
    try:
        trace = FORMATS[name].read(records)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: is not laid out as a log of {name} is ({error}); leave it out") from None
    events = [record for record in records if not _is_label(record)]
    unread = list(FORMATS[name].unread(events)) if events else []
    # The last may only be what the cut left of an event.
    trace.unread = Counter(map(printable, unread[:-1] if is_cut else unread))
    trace.task_id = next((str(one[key]) for one in records for key in _ID_KEYS if one.get(key)), None)
    if is_cut:
        trace.end, trace.error = "cut_off", None
    trace.is_from_log = True
    return trace


def _is_label(record: Record) -> bool:
    """Whether a line is not the agent's, but a task's id or what goldtrace adds to a log that it stores."""
    return record.get("type") == "goldtrace" or (len(record) == 1 and next(iter(record)) in _ID_KEYS)


def _if_understood(path: Path, name: str, traces: Iterator[Trace]) -> Iterator[Trace]:
    """Pass the traces on, or refuse the file if every one has only unknown events."""
    held = []
    for trace in traces:
        held.append(trace)
        has_calls = any(step.action != HOOK for step in trace.steps)
        if has_calls or trace.final_text or trace.error or not trace.unread:
            return chain(held, traces)
    if not held:
        raise NotALog(f"{path}: holds no run; give a log of one")
    raise InputError(
        f"{path}: has no step or answer that goldtrace can read as {name}, but unknown events such as "
        f"'{held[0].unread.most_common(1)[0][0]}'; check the format and the agent's version"
    )


def _text(path: Path) -> str:
    if path.suffix != ".gz" or not path.is_file():
        return text_files.read_text(path)
    try:
        with gzip.open(path) as file:
            data = bytearray()
            while block := file.read(_BLOCK_BYTES):
                data += block
                text_files.require_size(path, len(data))
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path}: cannot be unpacked; unpack what there is of it with zcat") from None
    return text_files.as_text(bytes(data), path)


def _records(path: Path, text: str) -> tuple[list[Record], bool, bool]:
    """The JSON objects, whether the last is cut short, and whether an earlier one is."""

    def flat(values: list[object]) -> list[Record]:
        return [one for value in values for one in objects(value if isinstance(value, list) else [value])]

    log = json_log(path, text)
    records = flat(log.values)
    # Part of a whole run is worth reading, and part of one event is not.
    if not records or _is_run(records[0]):
        records += flat([log.cut])
    return records, log.cut is not None, log.is_damaged
