"""Any agent that is a command and writes a log in a known format. Its runs may cost money."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from goldtrace.agents.claude.plugin import server_config
from goldtrace.agents.programs import installed
from goldtrace.agents.programs.agent import (
    CLOSING,
    ProgramAgent,
    ProgramSettings,
    absolute_path,
    format_usd,
    shared_identity,
    stored_trace,
)
from goldtrace.agents.programs.bridge import bridged, client
from goldtrace.agents.programs.sandbox import STATE, Exit
from goldtrace.agents.programs.searches import RecordedSearch
from goldtrace.agents.prompts import task_prompt
from goldtrace.agents.protocol import (
    AgentContext,
    ApiFailure,
    Assignment,
    Limited,
    OnMain,
    RunBudget,
    known_cost,
)
from goldtrace.agents.settings import Prices
from goldtrace.agents.traces.reading import FORMATS
from goldtrace.agents.traces.records import Trace
from goldtrace.arms.external.settings import numbers_as_text
from goldtrace.arms.external.templates import PLACEHOLDER, arguments
from goldtrace.errors import InputError, nearest
from goldtrace.io.manifest import sha256

_REMEDY = "install it, or give its path in the arm's `agent`"
_SEARCH_PLACEHOLDERS = ("mcp_command", "mcp_config")
_PLACEHOLDERS = ("prompt", "prompt_file", "log", "checkout", "max_usd", *_SEARCH_PLACEHOLDERS)
_TEMPORARY_FAILURE = 75  # EX_TEMPFAIL
_CANNOT_RUN = (126, 127)
_LAST_CHARS, _MAX_CAUSE_CHARS = 2000, 200
_SCRIPT = re.compile(r"/.*\.(py|[cm]?[jt]s|sh|rb|pl)")
_NO_LIMIT_USD = 10**6
_API_FAILURE = (
    r"(?i)rate.?limit|overloaded|unauthorized|authentication|quota|usage limit|credit balance"
    r"|(invalid|incorrect).api.key|api.?(connection|timeout)|connection (error|refused|reset)"
    r"|\b(429|50[0234]|529)\b"
)


@numbers_as_text
@dataclass(frozen=True)
class Settings(Prices, ProgramSettings):
    agent: Sequence[str] = ()
    """The program and its arguments. Without `{prompt}` or `{prompt_file}`, it reads standard input."""
    log_format: str | None = None
    """The format of what it prints, or writes to `{log}`. By default it is detected."""
    version: Sequence[str] = ()
    """A command. Stored runs are not used once its output changes or, without it, the program's file."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Variables with fixed values. They are stored, so put no credential here."""
    api_failure: str = _API_FAILURE
    """A failed run whose last words match is the API's failure, and is tried again."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in ("agent", "version"):
            if words := getattr(self, key):
                object.__setattr__(self, key, _command(words))


def _command(words: Sequence[str]) -> tuple[str, ...]:
    """Split a lone word as a command line, unless it is a file's name with spaces in it."""
    is_line = len(words) == 1 and not Path(words[0]).is_file()
    program, *rest = (shlex.split(words[0]) or [""]) if is_line else words
    return absolute_path(program), *rest


def identity(settings: Settings) -> dict[str, Any]:
    _check(settings)
    program, version = installed.located(settings.agent[0], _REMEDY), None
    if settings.version:
        asked = installed.located(settings.version[0], "correct the arm's `version`")
        version = installed.version_of((str(asked), *settings.version[1:]))
    return shared_identity(settings) | {
        "agent": [program.name, *settings.agent[1:]],
        "version": version,
        "env": dict(settings.env),
        **({} if settings.version else {"content": _content(program, settings.agent[1:])}),
    }


def _content(program: Path, words: Sequence[str]) -> list[str]:
    """Hashes of the scripts among the arguments or, if there are none, of the program."""
    scripts = [Path(word) for word in words if _SCRIPT.fullmatch(word) and os.access(word, os.R_OK)]
    return [sha256(file) for file in list(filter(Path.is_file, scripts)) or [program]]


def _check(settings: Settings) -> None:
    if not settings.agent:
        raise InputError("an agent_command arm has no `agent`; give the program and its arguments")
    if settings.log_format and settings.log_format not in FORMATS:
        raise InputError(
            f"unknown log_format '{settings.log_format}'; {nearest(settings.log_format, FORMATS)}"
        )
    used = _placeholders(settings)
    if unknown := sorted(used.difference(_PLACEHOLDERS)):
        raise InputError(
            f"unknown placeholder '{unknown[0]}' in `agent`; {nearest(unknown[0], _PLACEHOLDERS)}"
        )
    if bool(settings.search) == used.isdisjoint(_SEARCH_PLACEHOLDERS):
        raise InputError("`search` reaches an agent by {mcp_config} or {mcp_command}; give both or neither")
    try:
        re.compile(settings.api_failure)
    except re.error as error:
        raise InputError(f"`api_failure` is no regular expression ({error}); correct it") from None


def _placeholders(settings: Settings) -> set[str]:
    return {name for word in settings.agent for name in PLACEHOLDER.findall(word)}


class Arm(ProgramAgent):
    def __init__(self, settings: Settings, context: AgentContext) -> None:
        super().__init__(settings, context, settings.log_format)
        self._settings, self._used = settings, _placeholders(settings)
        self.limited: Limited = "by_run" if "max_usd" in self._used else "not"

    def perform(self, assignment: Assignment, log: Path, on_main: OnMain, budget: RunBudget) -> None:
        settings, prompt = self._settings, task_prompt(assignment, CLOSING)
        program = installed.located(settings.agent[0], _REMEDY)
        with self.sandbox(assignment, program) as sandbox:
            files = {"prompt_file": "prompt.txt", "log": "log.json", "mcp_config": "mcp.json"}
            values = {key: sandbox.inside(name) for key, name in files.items()}
            values |= {"prompt": prompt, "checkout": sandbox.root, "mcp_command": sandbox.inside("mcp")}
            values["max_usd"] = format_usd(budget.share or _NO_LIMIT_USD)
            sandbox.write("prompt.txt", prompt)
            if searcher := self.searcher(assignment, on_main, sandbox, log):
                sandbox.write("mcp.json", json.dumps(server_config(client(sandbox, "mcp"))))
                sandbox.write("mcp", f"#!/bin/sh\nexec {shlex.join(client(sandbox, 'mcp'))}\n")
                (sandbox.state / "mcp").chmod(0o755)
            command = [str(program), *arguments(settings.agent[1:], values)]
            stdin = prompt if self._used.isdisjoint(("prompt", "prompt_file")) else ""
            with bridged(sandbox, {"mcp": self.mcp_service(searcher)}) if searcher else nullcontext():
                done = self.run(sandbox, command, settings.env, stdin)
            text = self.redacted(sandbox.left("log.json")) if "log" in self._used else done.output
        self.keep(log, text, ending := self.ending(done))
        if done.status in _CANNOT_RUN or (done.status and done.errors.startswith("bwrap: ")):
            raise ApiFailure(
                f"the agent did not start ({ending}); list what it needs in `readable`", final=True
            )
        try:
            trace = self._priced(stored_trace(log, settings.log_format))
        except InputError:
            trace = Trace(end="failed")
        if trace.end != "not_run" and (cause := self._api_failure(done, trace)):
            raise ApiFailure(cause, known_cost(trace))

    def read(self, assignment: Assignment, log: Path) -> Trace:
        return self._priced(super().read(assignment, log))

    def searches_in(self, trace: Trace) -> list[RecordedSearch] | None:
        """The log's searches, or None if the program may have searched from its shell or unlogged."""
        if any(f"{STATE}/mcp" in step.input for step in trace.steps):
            return None
        searches = super().searches_in(trace)
        reader = FORMATS.get(self._settings.log_format or "")
        return searches if searches or (reader and reader.has_mcp_calls) else None

    def _priced(self, trace: Trace) -> Trace:
        trace.usd = self._settings.cost(trace.usage) if trace.usd is None else trace.usd
        return trace

    def _api_failure(self, done: Exit, trace: Trace) -> str | None:
        """The cause, if the program's last output blames the API for a run that did not end well."""
        if done.status == _TEMPORARY_FAILURE:
            return self.ending(done)
        is_empty = not (trace.steps or trace.final_text)
        if not (done.status or is_empty or trace.end in ("failed", "cut_off")):
            return None
        # A log or a tool's output may quote the task and the repository, whose words prove nothing.
        is_log = (
            done.output.lstrip().startswith(("{", "[{")) and '"error"' not in done.output[:_MAX_CAUSE_CHARS]
        )
        said = [
            done.errors[-_LAST_CHARS:],
            done.output.strip().rpartition("\n")[2] * (is_empty and not is_log),
        ]
        if not (done.status or is_empty):
            said[0] = said[0].strip().rpartition("\n")[2]
        if trace.end == "failed" and trace.error != self.ending(done):
            said.append(trace.error or "")
        for text in said:
            if found := list(re.finditer(self._settings.api_failure, text)):
                line = text[text.rfind("\n", 0, found[-1].start()) + 1 :].partition("\n")[0]
                return " ".join(line.split())[:_MAX_CAUSE_CHARS] or "the program blamed its API"
        return None
