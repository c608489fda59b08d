"""An assistant that you already have: a file of its answers, a command, a process or an MCP tool."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goldtrace.agents.traces.records import Ref, Step, Trace
from goldtrace.answering.documents.library import Library
from goldtrace.answering.protocol import Answer, Attempt
from goldtrace.answering.replies import read_reply
from goldtrace.answering.stored_answers import StoredAnswers
from goldtrace.arms.external import transports
from goldtrace.arms.external.program import Program
from goldtrace.arms.external.settings import Call, Versioned, numbers_as_text, typed
from goldtrace.arms.external.templates import filled, request_values
from goldtrace.arms.external.workspace import Workspace
from goldtrace.arms.faults import COULD_NOT_START, guarded
from goldtrace.arms.harness import Site, request_id
from goldtrace.arms.protocol import Request

if TYPE_CHECKING:
    from goldtrace.arms.external.mcp_client import Connection

KINDS = ("answers", "command", "process", "mcp")
_START_S, _GIVE_UP_AFTER = 600, 3


@numbers_as_text
@dataclass(frozen=True)
class Settings(Versioned):
    answers: str = ""
    """A CSV or JSON lines file, with a question's `id` or `question`, its `answer` and any `sources`."""
    command: Sequence[str] = ()
    """A program that is run for each question, with placeholders such as `{query}`."""
    stdin: str | None = None
    """What to write to the command's standard input, with placeholders."""
    process: Sequence[str] = ()
    """A program that keeps running, and answers each line of JSON with another."""
    mcp: Sequence[str] = ()
    """The command that starts an MCP server, or its URL."""
    tool: str = "ask"
    """The server's tool."""
    arguments: Mapping[str, Any] = field(default_factory=lambda: {"question": "{query}"})
    """Its arguments, with placeholders. By default, `question` is `{query}`."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """For a URL: HTTP headers, with `${NAME}` for a variable of the environment."""
    index: Call | None = None
    """What makes it index the documents, before the first question."""


class Arm:
    """It has none of goldtrace's tools and no budget. A reply is one step."""

    def __init__(self, settings: Settings) -> None:
        self.settings = typed(settings)
        self.workspace: Workspace | None = None
        self._stored = StoredAnswers(Path(settings.answers)) if settings.answers else None
        self._program: Program | None = None
        self._connection: Connection | None = None

    @contextmanager
    def on(self, library: Library, folder: Path, site: Site) -> Iterator[None]:
        """Take questions on one corpus. A program runs in a copy of its documents."""
        self._library, self._is_running, self._failed_starts = library, False, list[str]()
        with ExitStack() as resources:
            if not self._stored:
                self.workspace, self._tracker = transports.opened_workspace(self.settings, site, resources)
                self.workspace.values |= {"repo": site.repo, "commit": ""}
                resources.callback(self._stop)
                for path in library.documents:
                    (self.workspace.checkout / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(folder / path, self.workspace.checkout / path)
            yield

    def attempt(self, task_id: str, question: str, timeout_s: float) -> Attempt:
        step = Step("ask", json.dumps({"question": question}))
        trace = Trace([step], turns=1)
        stored = self._stored.to(task_id, question) if self._stored else None
        if self._stored and not stored:
            return Attempt(Answer(), Trace(end="not_run", error="its file has no answer"), None)

        def ask() -> Answer:
            with (
                transports.stopping_on_fault(self.workspace, self._stop) if self.workspace else nullcontext()
            ):
                answer, unknown = read_reply(stored or self._reply(task_id, question), self._library)
            step.warnings = [f"cites {name:.200}, which is no one page of the corpus" for name in unknown]
            return answer

        ran = None if (error := self._start_error()) else guarded(ask, timeout_s)
        if not ran or ran.value is None:
            trace.end, trace.error = "failed", ran.error if ran else error
            return Attempt(Answer(), trace, None)
        cited = [self._library.by_id[name] for name in ran.value.citations]
        step.output, step.refs = (
            ran.value.text,
            [Ref(p.path, "read", p.start_line, p.end_line) for p in cited],
        )
        trace.answer, trace.abstain = list(dict.fromkeys(one.path for one in cited)), ran.value.abstained
        trace.ms = None if self._stored else ran.ms
        return Attempt(ran.value, trace, None)

    def _start_error(self) -> str | None:
        """Start it if it is not running, which is no part of a question's time."""
        if self._stored or self._is_running:
            return None
        if len(self._failed_starts) < _GIVE_UP_AFTER:
            if not (error := guarded(self._start, _START_S).error):
                self._is_running, self._failed_starts = True, []
                return None
            self._failed_starts.append(error)
        return f"{COULD_NOT_START}: {self._failed_starts[-1]}"

    def _start(self) -> None:
        settings, workspace = self.settings, self.workspace
        assert workspace
        with transports.stopping_on_fault(workspace, self._stop):
            if settings.process:
                self._program = workspace.start(settings.process, has_stdin=True)
            elif settings.mcp:
                self._connection = transports.connected(
                    workspace, settings.mcp, settings.headers, settings.tool
                )
            if settings.index and settings.index.tool:
                self._call(settings.index.tool, filled(settings.index.arguments, workspace.values))
            elif settings.index:
                workspace.start(settings.index.command).whole_output()

    def _reply(self, task_id: str, question: str) -> Any:
        settings, workspace = self.settings, self.workspace
        assert workspace
        values = workspace.values | request_values(Request(request_id(task_id), question))
        if settings.command:
            reply = transports.command_output(workspace, settings.command, settings.stdin, values)
        elif settings.mcp:
            reply = self._call(settings.tool, filled(settings.arguments, values))
        else:
            reply = self._call("ask", {"id": values["id"], "question": question})
        workspace.transcript.reply = reply
        self._tracker.require_own_version()
        return reply

    def _call(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        assert self.workspace
        if self._connection:
            return transports.tool_result(self.workspace, self._connection, tool, arguments)
        assert self._program
        self._program.discard_output()
        return transports.json_reply(self.workspace, self._program, tool, arguments)

    def _stop(self) -> None:
        assert self.workspace
        with ExitStack() as stack:
            stack.callback(self.workspace.end_processes)
            connection, program = self._connection, self._program
            self._connection, self._program, self._is_running = None, None, False
            if connection:
                connection.close()
            if program:
                program.stop()
