"""Claude Code, headless, with or without a retriever. Its runs cost money."""

import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from goldtrace.agents.claude.failures import api_failure
from goldtrace.agents.claude.hooks import hand_results, steer
from goldtrace.agents.claude.plugin import SEARCH_TOOL, plugin_files
from goldtrace.agents.claude.setups import ENVIRONMENT, OPTIONS, SETUPS, Letter
from goldtrace.agents.programs import installed
from goldtrace.agents.programs.agent import (
    CLOSING,
    ProgramAgent,
    ProgramSettings,
    as_limit,
    in_full,
    shared_identity,
)
from goldtrace.agents.programs.bridge import Service, bridged, client, hook_service, mcp_service
from goldtrace.agents.programs.replay import Searched, called_searches, hooked_searches
from goldtrace.agents.programs.sandbox import AgentSandbox
from goldtrace.agents.prompts import task_prompt
from goldtrace.agents.protocol import AgentContext, Assignment, Limited, OnMain, RunBudget
from goldtrace.agents.settings import Count
from goldtrace.agents.traces.records import Trace
from goldtrace.arms.search import Searches

_REMEDY = "install it with `npm install -g @anthropic-ai/claude-code`, or set the arm's `program`"
# Whole blocks repeat what these hold, and a key that is split between two could not be scrubbed.
_FRAGMENT = re.compile(r'^\{"type":"stream_event","event":\{"type":"content_block_delta".*\n?', re.MULTILINE)
_CONNECTION = ("ANTHROPIC_BASE_URL", "CLAUDE_CODE_MAX_RETRIES")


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
        object.__setattr__(self, "program", in_full(self.program))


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


def credentials(settings: Settings) -> Sequence[str]:
    return settings.credentials


class Arm(ProgramAgent):
    limited: Limited = "by_run"

    def __init__(self, settings: Settings, context: AgentContext) -> None:
        super().__init__(settings, context, "claude_stream")
        self._settings, self._setup = settings, SETUPS[settings.setup]

    def perform(self, assignment: Assignment, log: Path, on_main: OnMain, purse: RunBudget) -> None:
        settings, program = self._settings, installed.located(self._settings.program, _REMEDY)
        variables = ENVIRONMENT | {name: os.environ[name] for name in _CONNECTION if os.getenv(name)}
        with self.cell(assignment, program) as cell:
            command = [
                str(program),
                *OPTIONS,
                f"--model={settings.model}",
                f"--max-turns={settings.max_turns}",
                *([f"--max-budget-usd={as_limit(purse.share)}"] if purse.share else []),
            ]
            command += self._setup.options(partial(client, cell), cell.inside("plugin"), settings.timeout_s)
            searcher = self.searcher(assignment, on_main, cell, log)
            with bridged(cell, self._services(cell, searcher)) if searcher else nullcontext():
                done = self.run(cell, command, variables, task_prompt(assignment, CLOSING))
        self.keep(log, _FRAGMENT.sub("", done.output), self.ending(done))
        if failure := api_failure(done.output, self.ending(done)):
            raise failure

    def searches_in(self, trace: Trace) -> list[Searched] | None:
        return [*called_searches(trace), *(hooked_searches(trace) if self._setup.hook else ())]

    def _services(self, cell: AgentSandbox, searcher: Searches) -> dict[str, Service]:
        """Only those of its set-up."""
        services = {}
        if self._setup.server:
            services["mcp"] = mcp_service(searcher)
        if self._setup.hook:
            services["hook"] = hook_service(partial(hand_results, searcher=searcher))
        if self._setup.plugin:
            services["plugin"] = hook_service(
                partial(steer, tool=SEARCH_TOOL, tallies=cell.private / "denied")
            )
            for name, text in plugin_files(client(cell, "plugin"), self._settings.timeout_s).items():
                cell.write(f"plugin/{name}", text)
        return services
