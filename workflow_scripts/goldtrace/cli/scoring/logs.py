"""Agents' logs for `goldtrace score`: matched to tasks, and attributed with no repository at hand."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from goldtrace.agents.traces.attribution import KnownPaths, attribute
from goldtrace.agents.traces.log_files import NO_LOG, Log, LogSet
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.tables import Recorder, Tables
from goldtrace.errors import InputError
from goldtrace.tasks.candidate import Candidate


class Logs(NamedTuple):
    found: LogSet
    by_task: dict[str, list[Log]]

    def digest(self) -> str:
        digest = hashlib.sha256()
        for file in dict.fromkeys(log.file for log in self.found.logs):
            digest.update(file.read_bytes())
        return digest.hexdigest()

    def ignored(self, chosen: Sequence[Candidate]) -> dict[str, int]:
        matched = sum(map(len, self.by_task.values()))
        counted = sum(len(self.by_task.get(task.task_id, ())) for task in chosen)
        counts = Counter({"no such task": len(self.found.logs) - matched, "not in --ids": matched - counted})
        return dict(counts + Counter(why for why, _ in self.found.passed_over))

    def unread(self, chosen: Sequence[Candidate]) -> dict[str, int]:
        logs = (log for task in chosen for log in self.by_task.get(task.task_id, ()))
        return dict(sum((log.unread for log in logs), Counter[str]()).most_common())

    def tables(self, arm: str, tasks: Sequence[Candidate], keep_given: bool) -> Tables:
        recorder = Recorder(arm)
        for task in tasks:
            known, dropped = KnownPaths([*task.gold, *task.given]), () if keep_given else task.given
            for repeat, log in enumerate(self.by_task.get(task.task_id, ())):
                recorder.add(task.task_id, repeat, attribute(self.found.read(log), known), dropped)
            if task.task_id not in self.by_task:
                recorder.add(task.task_id, 0, Trace(end="not_run", error=NO_LOG))
        return recorder.tables([task.task_id for task in tasks])


def matched_logs(path: Path, known: Sequence[str]) -> Logs:
    logs, ids = Logs(LogSet(path), {}), set(known)
    for log in logs.found.logs:
        # A lone task and a lone log that names none leave no doubt.
        is_lone = len(known) == len(logs.found.logs) == 1 and not logs.found.read(log).task_id
        if task_id := next((name for name in (*log.names, *known[:is_lone]) if name in ids), None):
            logs.by_task.setdefault(task_id, []).append(log)
    if not logs.by_task:
        raise InputError(
            f"{path}: no log is of a task ({logs.found.logs[0].names[0]!r:.80} is no id such as "
            f"{known[0]!r:.80}); name each log or its folder after its task, or check --tasks"
        )
    return logs
