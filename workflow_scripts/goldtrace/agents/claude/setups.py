"""The five set-ups, as Claude Code's options."""

import json
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from goldtrace.agents.claude import hooks
from goldtrace.agents.claude.plugin import NAME, SEARCH_TOOL, hook_settings, server_config
from goldtrace.arms.search import DESCRIPTION

Letter = Literal["A", "B", "F", "H", "P"]

TOOLS = "Read,Grep,Glob,Bash"
INSTRUCTION = f"To find code, call {SEARCH_TOOL} first, before Grep, Glob or Bash."
OPTIONS = (
    *("--print", "--output-format", "stream-json", "--verbose"),
    *("--include-partial-messages", "--include-hook-events"),
    *("--tools", TOOLS, "--allowedTools", f"{TOOLS},mcp__{NAME}", "--permission-mode", "dontAsk"),
    *("--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
)
ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "DISABLE_AUTOUPDATER": "1",
}


class Setup(NamedTuple):
    server: bool = False
    instruction: bool = False
    hook: bool = False
    plugin: bool = False

    def options(self, client: Callable[[str], Sequence[str]], plugin: str, timeout_s: float) -> list[str]:
        """`client` gives the command that reaches a service of the bridge."""
        options = []
        if self.server:
            options += ["--mcp-config", json.dumps(server_config(client("mcp")))]
        if self.instruction:
            options += ["--append-system-prompt", INSTRUCTION]
        if self.hook:
            options += ["--settings", json.dumps(hook_settings(client("hook"), timeout_s))]
        if self.plugin:
            options += ["--plugin-dir", plugin]
        return options

    def wording(self) -> list[object]:
        """What it tells the model, so that a stored run is not taken for one with other words."""
        return [
            *[DESCRIPTION] * self.server,
            *[INSTRUCTION] * self.instruction,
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
