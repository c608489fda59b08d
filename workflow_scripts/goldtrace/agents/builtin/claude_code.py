"""Claude Code, headless, with or without a retriever. Its runs cost money."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from goldtrace.agents.claude import hooks
from goldtrace.agents.claude.hooks import hand_results, steer
from goldtrace.agents.claude.plugin import NAME, SEARCH_TOOL, hook_settings, plugin_files, server_config
from goldtrace.agents.programs import installed
from goldtrace.agents.programs.agent import (
    CLOSING,
    ProgramAgent,
    ProgramSettings,
    absolute_path,
    format_usd,
    overlay_files,
    shared_identity,
)
from goldtrace.agents.programs.bridge import Service, bridged, client, hook_service
from goldtrace.agents.programs.sandbox import AgentSandbox
from goldtrace.agents.programs.searches import ArmSearcher, RecordedSearch, called_searches, hooked_searches
from goldtrace.agents.prompts import task_prompt
from goldtrace.agents.protocol import AgentContext, ApiFailure, Assignment, Limited, OnMain, RunBudget
from goldtrace.agents.settings import Count
from goldtrace.agents.traces.records import Trace
from goldtrace.arms.search import DESCRIPTION

Letter = Literal["A", "B", "F", "H", "P"]

_TOOLS = "Read,Grep,Glob,Bash"
_INSTRUCTION = "To find code, call {tool} first, before Grep, Glob or Bash."
_MEMORY = "CLAUDE_CODE_DISABLE_CLAUDE_MDS"
OPTIONS = (
    *("--print", "--output-format", "stream-json", "--verbose"),
    *("--include-partial-messages", "--include-hook-events"),
    *("--tools", _TOOLS, "--allowedTools", f"{_TOOLS},mcp__{NAME}", "--permission-mode", "dontAsk"),
    *("--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
)
ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    _MEMORY: "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "DISABLE_AUTOUPDATER": "1",
}

_REMEDY = "install it with `npm install -g @anthropic-ai/claude-code`, or set the arm's `program`"
# Whole blocks repeat what these hold, and a key that is split between two could not be scrubbed.
_FRAGMENT = re.compile(r'^\{"type":"stream_event","event":\{"type":"content_block_delta".*\n?', re.MULTILINE)
_CONNECTION = ("ANTHROPIC_BASE_URL", "CLAUDE_CODE_MAX_RETRIES")

_FATAL_STATUSES = (401, 402, 403, 404)
_FATAL_ERRORS = ("authentication_failed", "billing_error", "model_not_found")
_OWN_FAULT = re.compile(r"prompt is too long|request too large|output token maximum|context window", re.I)
_MAX_CAUSE_CHARS = 200


class Setup(NamedTuple):
    """How a retriever is offered to Claude Code."""

    server: bool = False
    instruction: bool = False
    hook: bool = False
    plugin: bool = False

    def options(
        self, client: Callable[[str], Sequence[str]], plugin: str, timeout_s: float, tool: str
    ) -> list[str]:
        """Claude Code's options for this set-up. `client` gives the command for a service of the bridge."""
        options = []
        if self.server:
            options += ["--mcp-config", json.dumps(server_config(client("mcp")))]
        if self.instruction:
            options += ["--append-system-prompt", _INSTRUCTION.format(tool=tool)]
        if self.hook:
            options += ["--settings", json.dumps(hook_settings(client("hook"), timeout_s))]
        if self.plugin:
            options += ["--plugin-dir", plugin]
        return options

    def wording(self) -> list[object]:
        """The text that it shows the model, so that a stored run is not taken for one with other words."""
        return [
            *[DESCRIPTION] * self.server,
            *[_INSTRUCTION.format(tool=SEARCH_TOOL)] * self.instruction,
            *[hooks.HANDED, hooks.RESULTS, hooks.BUDGET] * self.hook,
            *[hooks.NOTE, hooks.DENIAL, hooks.DENIALS] * self.plugin,
        ]


SETUPS: dict[Letter, Setup] = {
    "A": Setup(),
    "B": Setup(server=True),
    "F": Setup(server=True, instruction=True),
    "H": Setup(hook=True),
    "P": Setup(server=True, plugin=True),
}


@dataclass(frozen=True)
class Settings(ProgramSettings):
    setup: Letter = "A"
    """A: its own tools. B: and the retriever's. F: told to use those first. H: a hook. P: a plugin."""
    search: str | None = None
    """The arm that answers the agent's searches: `learned` unless one is named, and none in set-up A."""
    model: str = "sonnet"
    """A model's name or alias."""
    max_turns: Count = 15
    """How many turns a run may take."""
    program: str = "claude"
    """The command-line program, by name or path."""
    credentials: Sequence[str] = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
    """Environment variables of which one must be set. They are passed on, and taken out of the log."""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "search", None if self.setup == "A" else self.search or "learned")
        object.__setattr__(self, "program", absolute_path(self.program))
        object.__setattr__(self, "own_tools", self.own_tools and SETUPS[self.setup].server)


def _options(overlay: Collection[str]) -> tuple[list[str], dict[str, str]]:
    """The options and the environment. With an overlay, the project's instructions and skills are loaded."""
    if not overlay:
        return list(OPTIONS), ENVIRONMENT
    changes = {"": "project"}
    if any(path.startswith(".claude/skills/") for path in overlay):
        changes |= {word: f"{word},Skill" for word in OPTIONS if word.startswith(_TOOLS)}
        changes["--disable-slash-commands"] = ""
    options = [new for word in OPTIONS if (new := changes.get(word, word))]
    return options, {name: value for name, value in ENVIRONMENT.items() if name != _MEMORY}


def identity(settings: Settings) -> dict[str, Any]:
    program = installed.located(settings.program, _REMEDY)
    return shared_identity(settings) | {
        "version": installed.version_of((str(program), "--version"), *ENVIRONMENT.items()),
        "model": settings.model,
        "max_turns": settings.max_turns,
        "setup": settings.setup,
        "options": [*OPTIONS, *ENVIRONMENT],
        "steering": SETUPS[settings.setup].wording(),
    }


class Arm(ProgramAgent):
    limited: Limited = "by_run"
    instruction_files = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")

    def __init__(self, settings: Settings, context: AgentContext) -> None:
        super().__init__(settings, context, "claude_stream")
        self._settings, self._setup = settings, SETUPS[settings.setup]
        tool, self._argument = self._own_tools.search_call if self._own_tools else ("search", "query")
        self._tool = f"mcp__{NAME}__{tool}"

    def perform(self, assignment: Assignment, log: Path, on_main: OnMain, budget: RunBudget) -> None:
        settings, program = self._settings, installed.located(self._settings.program, _REMEDY)
        options, variables = _options(overlay := overlay_files(settings))
        variables = variables | {name: os.environ[name] for name in _CONNECTION if os.getenv(name)}
        with self.sandbox(assignment, program) as sandbox:
            if "AGENTS.md" in overlay and "CLAUDE.md" not in overlay:
                (sandbox.checkout / "CLAUDE.md").write_text("@AGENTS.md\n")
            command = [
                str(program),
                *options,
                f"--model={settings.model}",
                f"--max-turns={settings.max_turns}",
                *([f"--max-budget-usd={format_usd(budget.share)}"] if budget.share else []),
            ]
            command += self._setup.options(
                partial(client, sandbox), sandbox.inside("plugin"), settings.timeout_s, self._tool
            )
            searcher = self.searcher(assignment, on_main, sandbox, log)
            with bridged(sandbox, self._services(sandbox, searcher)) if searcher else nullcontext():
                done = self.run(sandbox, command, variables, task_prompt(assignment, CLOSING))
        self.keep(log, _FRAGMENT.sub("", done.output), self.ending(done))
        if failure := api_failure(done.output, self.ending(done)):
            raise failure

    def searches_in(self, trace: Trace) -> list[RecordedSearch] | None:
        return [*called_searches(trace), *(hooked_searches(trace) if self._setup.hook else ())]

    def _services(self, sandbox: AgentSandbox, searcher: ArmSearcher) -> dict[str, Service]:
        """The bridge's services that this set-up needs."""
        services = {}
        if self._setup.server:
            services["mcp"] = self.mcp_service(searcher)
        if self._setup.hook:
            services["hook"] = hook_service(partial(hand_results, searcher=searcher))
        if self._setup.plugin:
            services["plugin"] = hook_service(
                partial(steer, tool=self._tool, tallies=sandbox.private / "denied", argument=self._argument)
            )
            for name, text in plugin_files(client(sandbox, "plugin"), self._settings.timeout_s).items():
                sandbox.write(f"plugin/{name}", text)
        return services


def api_failure(stream: str, ending: str | None) -> ApiFailure | None:
    """The failure in Claude Code's stream that is no fault of the agent's, if there is one.

    `ending` says how the program ended, if badly.
    """
    events = list(_events(stream))
    start = next((event for event in events if event.get("subtype") == "init"), None)
    result: dict[str, Any] = next((event for event in reversed(events) if event.get("type") == "result"), {})
    # Without a result, nothing says what the replies so far have cost.
    usd = result.get("total_cost_usd", None if any(e.get("type") == "assistant" for e in events) else 0)
    if start is None:
        return ApiFailure(f"Claude Code did not start: {ending or 'it printed nothing'}", usd)
    if any(server.get("status") != "connected" for server in start.get("mcp_servers", ())):
        return ApiFailure("Claude Code could not reach the retriever's server", usd)
    last = next(event for event in reversed(events) if event.get("subtype") != "status")
    if not result and last.get("subtype") == "api_retry":
        return ApiFailure(f"the API was still failing when the run ended: {last.get('error')}", usd)
    said = str(result.get("result") or "")
    if not (result.get("is_error") and result.get("subtype") == "success") or _OWN_FAULT.search(said):
        return None
    is_final = result.get("api_error_status") in _FATAL_STATUSES or any(
        event.get("type") == "assistant" and event.get("error") in _FATAL_ERRORS for event in events
    )
    return ApiFailure(" ".join(said.split())[:_MAX_CAUSE_CHARS], usd, final=is_final)


def _events(stream: str) -> Iterator[dict[str, Any]]:
    for line in stream.split("\n"):
        with suppress(ValueError):
            if isinstance(event := json.loads(line), dict):
                yield event
