"""The files that make Claude Code run a hook, a server or a plugin."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

NAME = "goldtrace"
SEARCH_TOOL = f"mcp__{NAME}__search"
PLUGIN_SEARCH_TOOL = f"mcp__plugin_{NAME}_{NAME}__search"
"""Its name when the plugin itself brings the server."""
MANIFEST = ".claude-plugin/plugin.json"


def hook_settings(command: Sequence[str], timeout_s: float) -> dict[str, Any]:
    return {"hooks": {"PreToolUse": [{"matcher": "Grep|Glob|Bash", **_running(command, timeout_s)}]}}


def plugin_files(command: Sequence[str], timeout_s: float, server: Sequence[str] = ()) -> dict[str, str]:
    """The plugin's files, by path in its folder."""
    running = _running(command, timeout_s)
    files: dict[str, Any] = {
        MANIFEST: {"name": NAME, "description": "Ranked code search, to be tried before grep."},
        "hooks/hooks.json": {
            "hooks": {"SessionStart": [running], "PreToolUse": [{"matcher": "Grep|Bash", **running}]}
        },
    }
    if server:
        files[".mcp.json"] = server_config(server)
    return {path: json.dumps(content, indent=2) + "\n" for path, content in files.items()}


def server_config(command: Sequence[str]) -> dict[str, Any]:
    return {"mcpServers": {NAME: {"command": command[0], "args": list(command[1:])}}}


def _running(command: Sequence[str], timeout_s: float) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": shlex.join(command), "timeout": timeout_s}]}
