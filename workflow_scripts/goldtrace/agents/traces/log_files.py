"""The logs in a file or folder, and the tasks that they may belong to."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from goldtrace.agents.traces.reading import FORMATS, NotALog, read_logs
from goldtrace.agents.traces.records import Trace
from goldtrace.errors import InputError

NO_LOG = "no log of this task"

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj", ".log", ".txt", ".out", ".gz")
_NAME_ENDS = re.compile(r"\.|__|[-_](?:run|try|attempt|repeat|seed)[-_]?\d|$")


class Log(NamedTuple):
    file: Path
    place: int
    """Among the runs of its file."""
    names: list[str]
    """The ids that its task may have, likeliest first."""
    unread: Counter[str]


def log_files(path: Path) -> list[Path]:
    """Subagents' own transcripts are left out, as they would pass for repeats."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: no such file or folder; check the path")
    files = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[0] != "." and name != "subagents"]
        files += [Path(folder, name) for name in names if name[0] != "." and name.lower().endswith(_SUFFIXES)]
    return sorted(file for file in files if file.is_file())


class LogSet:
    """Keeps where each log is, and reads it again when it is wanted."""

    def __init__(self, path: Path) -> None:
        self.path, self.files = path, log_files(path)
        self.logs: list[Log] = []
        self.passed_over: list[tuple[str, list[str]]] = []
        """For each file that gave no log, why, and the ids that its task may have."""
        refusal: InputError | None = None
        self._traces = lru_cache(1)(lambda file: list(read_logs(file)))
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
        return list(dict.fromkeys(start for name in names for start in _starts(name)))


def _starts(name: str) -> Iterator[str]:
    """Longest first. A bare number is never taken off, since ids so often end in one."""
    return (name[: end.start()] for end in reversed(list(_NAME_ENDS.finditer(name))) if end.start())
