"""An agent's runs that were made elsewhere, read from its logs."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from goldtrace.agents.protocol import AgentContext, Assignment
from goldtrace.agents.settings import AgentSettings
from goldtrace.agents.traces.attribution import attribute, scorable
from goldtrace.agents.traces.reading import NO_LOG, Log, LogSet, own_reader
from goldtrace.agents.traces.records import UNREAD, Trace
from goldtrace.arms.harness import request_id
from goldtrace.arms.protocol import Request

REPLAYS = True


@dataclass(frozen=True)
class Settings(AgentSettings):
    logs: str = ""
    """A log, or a folder of them, in any format of docs/agents.md."""
    root: str | None = None
    """Where the repository was when the agent ran, if its logs do not tell."""
    reader: str | None = None
    """For a format of your own, `FILE.py:NAME` of a function from a log's path to its list of messages."""


class Arm:
    last_ms = None

    def __init__(self, settings: Settings, context: AgentContext) -> None:
        self._set, self._root = LogSet(Path(settings.logs), own_reader(settings.reader)), settings.root
        self._logs = defaultdict[str, list[Log]](list)
        for log in self._set.logs:
            for name in log.names:
                self._logs[request_id(name)].append(log)
        self._harness, self._passed_over = context.harness, defaultdict[str, list[str]](list)
        for why, names in self._set.passed_over:
            for name in names:
                self._passed_over[request_id(name)].append(why)

    def repeats(self, request: Request) -> int:
        return len(self._logs.get(request.id, ()))

    def attempt(self, assignment: Assignment) -> Trace:
        for why in self._passed_over.pop(assignment.request.id, ()):
            self._harness.note("logs_ignored", why)
        if not (logs := self._logs.get(assignment.request.id)):
            return Trace(end="not_run", error=NO_LOG)
        trace = self._set.read(logs[assignment.repeat])
        for kind, count in trace.unread.items():
            self._harness.note(UNREAD, kind, count)
        return scorable(attribute(trace, assignment.snapshot, self._root))
