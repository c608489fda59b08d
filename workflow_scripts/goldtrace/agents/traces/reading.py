"""A log of any known format, as a trace. `attribution` then says which files its steps showed."""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from goldtrace.agents.traces.logs import (
    atif,
    claude_stream,
    claude_transcript,
    codex,
    mini_swe_agent,
    openhands,
    swe_agent,
)
from goldtrace.agents.traces.records import HOOK, Trace
from goldtrace.agents.traces.values import Record, objects
from goldtrace.errors import InputError, nearest
from goldtrace.io import text_files
from goldtrace.io.json_rows import json_log
from goldtrace.io.text import printable

_READERS = {
    module.__name__.rpartition(".")[2]: module
    for module in (claude_transcript, claude_stream, codex, swe_agent, mini_swe_agent, openhands, atif)
}
FORMATS = tuple(sorted(_READERS))

_ID_KEYS = ("instance_id", "sample_id")
_BLOCK_BYTES = 1 << 24


class NotALog(InputError):
    """The file is in none of the formats."""


def read_log(path: Path, format: str | None = None) -> Trace:
    """With `format` given, even an empty file is a log: one that was cut off at once."""
    first, *others = read_logs(path, format)
    if others:
        raise InputError(f"{path}: holds {len(others) + 1} runs; give a log of one")
    return first


def read_logs(path: Path, format: str | None = None) -> Iterator[Trace]:
    """One trace, or one for each line of a file that has a whole run on each."""
    if format is not None and format not in _READERS:
        raise InputError(f"unknown log format '{format}'; {nearest(format, FORMATS)}")
    records, is_cut, is_damaged = _records(path, _text(path))
    if not records and format:
        yield Trace(end="cut_off", flags=["cut_off"])
        return
    found = next((name for name, reader in _READERS.items() if records and reader.recognises(records)), None)
    if not (name := format or found):
        raise NotALog(f"{path}: is no log that goldtrace knows; give one of {', '.join(FORMATS)}")
    if found and found.partition("_")[0] != name.partition("_")[0]:
        raise InputError(f"{path}: is a log of {found}, not of {name}; correct the format, or leave it out")
    runs = [[record] for record in records] if _is_run(records[0]) else [records]
    traces = (_read(path, name, run, is_cut and run is runs[-1]) for run in runs)
    for run, trace in zip(runs, _if_understood(path, name, traces), strict=True):
        trace.task_id = next((str(one[key]) for one in run for key in _ID_KEYS if one.get(key)), None)
        if is_cut and run is runs[-1]:
            trace.end, trace.error = "cut_off", None
        trace.flags += ["cut_off"] * (trace.end == "cut_off") + ["damaged"] * is_damaged
        trace.flags += ["unread"] * bool(trace.unread)
        yield trace


def is_log(path: Path) -> bool:
    try:
        return bool(next(read_logs(path)))
    except InputError:
        return False


def _is_run(record: Record) -> bool:
    return any(isinstance(record.get(key), list) for key in ("history", "trajectory", "messages", "steps"))


def _read(path: Path, name: str, records: Sequence[Record], is_cut: bool) -> Trace:
    try:
        trace: Trace = _READERS[name].read(records)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: is not laid out as a log of {name} is ({error}); leave it out") from None
    events = [record for record in records if not _is_label(record)]
    unread = list(_READERS[name].unread(events)) if events else []
    # The last may only be what the cut left of an event.
    trace.unread = Counter(map(printable, unread[:-1] if is_cut else unread))
    return trace


def _is_label(record: Record) -> bool:
    """A line that is not the agent's: its task's id, or what goldtrace adds to a log that it stores."""
    return record.get("type") == "goldtrace" or (len(record) == 1 and next(iter(record)) in _ID_KEYS)


def _if_understood(path: Path, name: str, traces: Iterator[Trace]) -> Iterator[Trace]:
    """All of `traces`, unless each has only unknown events."""
    held = []
    for trace in traces:
        held.append(trace)
        has_calls = any(step.action != HOOK for step in trace.steps)
        if has_calls or trace.final_text or trace.error or not trace.unread:
            return chain(held, traces)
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
