"""The base of agents that are programs: their settings, their sandbox and their stored logs."""

import json
import math
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Gt, Le

from goldtrace.agents.programs import installed
from goldtrace.agents.programs.bridge import PYTHON, Service, mcp_service, relay_service
from goldtrace.agents.programs.sandbox import ROOT, AgentSandbox, Exit
from goldtrace.agents.programs.searches import (
    SEARCHES,
    ArmSearcher,
    RecordedSearch,
    ToolRelay,
    answers_as_before,
    called_searches,
    recorded_searches,
)
from goldtrace.agents.prompts import wording
from goldtrace.agents.protocol import AgentContext, ApiFailure, Assignment, OnMain
from goldtrace.agents.settings import PaidSettings
from goldtrace.agents.traces.attribution import attribute, not_understood
from goldtrace.agents.traces.reading import read_log
from goldtrace.agents.traces.records import UNREAD, Trace
from goldtrace.errors import InputError
from goldtrace.io.manifest import sha256

CLOSING = "End your answer with the paths of those files, one to a line, the most likely first."

_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy")
_CERTIFICATES = ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE")
_SHORTEST_SECRET = 8
_OWN_FAULT = re.compile(
    r"prompt is too long|request too large(?! for )|output token maximum|context[ _](window|length)"
    r"|content[ _](filter|policy)|invalid[ _]prompt|usage polic",
    re.IGNORECASE,
)
"""An API's refusals of the conversation itself, which are the agent's doing."""
_TRAILER = '\n{"type": "goldtrace", '
"""Starts a last line that a log has if its run ended badly or had no sandbox."""


@dataclass(frozen=True)
class ProgramSettings(PaidSettings):
    timeout_s: Annotated[float, Gt(0), Le(10**6)] = 900
    """A run that takes longer is ended, and scored as far as it got."""
    credentials: Sequence[str] = ()
    """Environment variables of which one must be set. They are passed on, and taken out of the log."""
    variables: Sequence[str] = ()
    """Other variables to pass on, if they are set. They are taken out of the log too."""
    readable: Sequence[str] = ()
    """Files and folders that the program needs in the sandbox, beside the system's and its own."""
    sandbox: bool = True
    """Run inside bubblewrap. Without it, the agent can read and change all that you can."""

    own_tools: bool = True
    """If `search` is an MCP arm, offer that server's own tools, and not goldtrace's `search`."""
    overlay: str | None = None
    """A folder whose files are laid over the checkout, such as AGENTS.md or skills."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "overlay", self.overlay and absolute_path(f"{self.overlay}/"))
        object.__setattr__(self, "readable", tuple(absolute_path(f"{path}/") for path in self.readable))


def absolute_path(program: str) -> str:
    """Make a path absolute, since jobs run in another folder. A bare name is left for PATH."""
    return str(Path(program).expanduser().absolute()) if "/" in program else program


def shared_identity(settings: ProgramSettings) -> dict[str, Any]:
    if settings.sandbox:
        installed.bubblewrap()
    if missing := [path for path in settings.readable if not Path(path).exists()]:
        raise InputError(f"an agent's `readable` has {missing[0]}, which does not exist; correct the path")
    laid = {path: sha256(file) for path, file in overlay_files(settings).items()}
    if settings.overlay and not laid:
        raise InputError(
            f"an agent's `overlay`, {settings.overlay}, is no folder with files; correct the path"
        )
    return {"prompt": wording(CLOSING), "timeout_s": settings.timeout_s} | ({"overlay": laid} if laid else {})


def overlay_files(settings: ProgramSettings) -> dict[str, Path]:
    """By their paths in the checkout."""
    files = sorted(Path(settings.overlay).rglob("*")) if settings.overlay else []
    paths = {file.relative_to(settings.overlay or "").as_posix(): file for file in files if file.is_file()}
    return {path: file for path, file in paths.items() if ".git" not in path.split("/")}


def format_usd(usd: float) -> str:
    """A share of the cap, as a program's argument."""
    return f"{max(math.floor(usd * 10**6), 1) / 10**6:f}"


def stored_trace(log: Path, log_format: str | None) -> Trace:
    """A program's stored log, before attribution. It ends as `not_run` if the API failed."""
    text, _, trailer = log.read_bytes().decode().partition(_TRAILER)
    facts = json.loads(f"{{{trailer}") if trailer else {}
    ending = facts.get("ending")
    with tempfile.TemporaryDirectory(prefix="goldtrace-log-") as folder:
        (own := Path(folder, "log")).write_text(text, "utf-8")
        try:
            trace = read_log(own, log_format)
        except InputError as error:
            if not ending:  # more likely a wrong `log_format` than the agent's failure
                raise InputError(str(error).replace(str(own), "the agent's log")) from None
            trace = Trace(end="failed")
    if trace.end == "not_run":
        trace.end = "failed" if _OWN_FAULT.search(trace.error or "") else "not_run"
    elif ending and trace.end != "turn_limit":
        trace.end = "cut_off" if trace.end == "cut_off" and trace.steps else "failed"
        trace.error = trace.error or ending
    trace.flags += ["no_sandbox"] * (not facts.get("sandboxed", True))
    return trace


class ProgramAgent:
    """A paid agent that runs a program in a sandbox."""

    instruction_files: Sequence[str] = ()
    """The names of a snapshot's files that the program loads only when it is made to load an overlay."""

    def __init__(self, settings: ProgramSettings, context: AgentContext, log_format: str | None) -> None:
        self._own_tools = context.own_tools if settings.own_tools else None
        self._shared, self._context, self._format = settings, context, log_format
        self._sandboxes: set[AgentSandbox] = set()
        self._is_closed = False
        names = (*settings.credentials, *settings.variables, *_PROXIES, *_CERTIFICATES)
        self._passed = {name: os.environ[name] for name in names if os.getenv(name)}

    @contextmanager
    def sandbox(self, assignment: Assignment, program: Path) -> Iterator[AgentSandbox]:
        readable = [*installed.needs(program), *map(Path, self._shared.readable)]
        readable += [Path(self._passed[name]).absolute() for name in _CERTIFICATES if name in self._passed]
        hidden = [*self._context.hidden, *installed.unneeded_libraries(Path(PYTHON), readable)]
        if self._context.search:
            readable += installed.needs(Path(PYTHON))
        sandbox = AgentSandbox(self._bubblewrap(), readable, hidden)
        self._sandboxes.add(sandbox)
        try:
            assert self._context.harness.site
            overlay = overlay_files(self._shared)
            left_out = self.instruction_files if overlay else ()
            sandbox.fill(self._context.harness.site.location, assignment.snapshot.commit, overlay, left_out)
            yield sandbox
        finally:
            self._sandboxes.discard(sandbox)
            sandbox.close()

    def searcher(
        self, assignment: Assignment, on_main: OnMain, sandbox: AgentSandbox, log: Path
    ) -> ArmSearcher | None:
        """The run's searcher, if it has a retriever. It records its searches beside `log`."""
        if not (ask := self._context.search):
            return None
        (searches := log.with_name(SEARCHES)).write_bytes(b"")

        def record(line: str) -> None:
            with searches.open("ab") as file:
                file.write(f"{self.redacted(line)}\n".encode())

        return ArmSearcher(ask, assignment, on_main, sandbox.root, record)

    def mcp_service(self, searcher: ArmSearcher) -> Service:
        if not self._own_tools:
            return mcp_service(searcher)
        run = searcher.assignment, searcher.on_main, searcher.root, searcher.record
        return relay_service(ToolRelay(self._own_tools, *run))

    def searches_match(self, assignment: Assignment, log: Path) -> bool:
        if not (ask := self._context.search):
            return True
        if (searches := recorded_searches(log)) is None:
            searches = self.searches_in(stored_trace(log, self._format))
        searcher = ArmSearcher(ask, assignment, lambda function: function(), ROOT)
        if self._own_tools and any("tool" in asked for asked, _ in searches or ()):
            relay = ToolRelay(self._own_tools, assignment, searcher.on_main, ROOT)
            return all(relay.answers_as_before(*search) for search in searches or ())
        return searches is not None and answers_as_before(searcher, searches)

    def searches_in(self, trace: Trace) -> list[RecordedSearch] | None:
        """The searches that a log shows, or None if it may not show them all."""
        return None if trace.unread else list(called_searches(trace))

    def run(
        self, sandbox: AgentSandbox, command: Sequence[str], variables: Mapping[str, str], stdin: str
    ) -> Exit:
        program = Path(command[0])
        environment = {"PATH": installed.path_for(program), **variables, **self._passed}
        words = [str(installed.entry_point(program)), *command[1:]]
        done = None if self._is_closed else sandbox.run(words, environment, stdin, self._shared.timeout_s)
        if done is None or self._is_closed:
            raise ApiFailure("the run was stopped", None)
        return Exit(done.status, self.redacted(done.output), self.redacted(done.errors))

    def redacted(self, text: str) -> str:
        for name, value in sorted(self._passed.items(), key=lambda item: -len(item[1])):
            is_secret = name in (*self._shared.credentials, *self._shared.variables) or "@" in value
            if is_secret and len(value) >= _SHORTEST_SECRET:
                for spelling in (value, json.dumps(value)[1:-1]):
                    text = text.replace(spelling, f"${{{name}}}")
        return text

    def ending(self, done: Exit) -> str | None:
        if done.status is None:
            return f"no answer within {self._shared.timeout_s:g} s"
        said = done.errors.strip().rpartition("\n")[2][:200]
        return ": ".join(filter(None, (f"exit status {done.status}", said))) if done.status else None

    def keep(self, log: Path, text: str, ending: str | None) -> None:
        if ending or not self._bubblewrap():
            facts = json.dumps({"ending": ending, "sandboxed": bool(self._bubblewrap())})
            text = text.removesuffix("\n") + _TRAILER + facts[1:] + "\n"
        log.write_text(text, "utf-8")

    def read(self, assignment: Assignment, log: Path) -> Trace:
        trace = attribute(stored_trace(log, self._format), assignment.snapshot, ROOT, self._context.hidden)
        for kind, count in trace.unread.items():
            self._context.harness.note(UNREAD, kind, count)
        if trace.end != "not_run" and (cause := not_understood(trace)):
            raise InputError(cause)  # which keeps the log, where a run that was not made is paid for again
        if "no_sandbox" in trace.flags:
            self._context.harness.note("agent_runs_without_a_sandbox", "the sandbox was turned off")
        return trace

    def close(self) -> None:
        self._is_closed = True
        for sandbox in list(self._sandboxes):
            sandbox.end_processes()

    def _bubblewrap(self) -> str | None:
        return installed.bubblewrap() if self._shared.sandbox else None
