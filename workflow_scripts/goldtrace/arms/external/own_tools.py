"""An MCP server's own tools, as an agent in a sandbox may call them.

The server runs outside the sandbox on a checkout of its own. So paths are translated both ways, and none that
leads out of the checkout is passed on.
"""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goldtrace.arms.external.templates import OF_REQUEST, PLACEHOLDER, TEXTS
from goldtrace.arms.faults import Refusal

Json = dict[str, Any]

_NAMES_A_PLACE = re.compile(r"path|dir|file|folder|repo|root|project|workspace|cwd|ur[il]", re.IGNORECASE)


def query_argument(arguments: Mapping[str, Any]) -> str:
    """Of a search tool's arguments in the config, the one that takes the query."""
    named = (name for name, value in arguments.items() if set(PLACEHOLDER.findall(str(value))) & set(TEXTS))
    return next(named, "query")


def fixed_arguments(arguments: Mapping[str, Any]) -> Json:
    """Those that say where the checkout or the index is, which is not for the agent to choose."""
    return {
        name: value
        for name, value in arguments.items()
        if (used := set(PLACEHOLDER.findall(str(value)))) and used.isdisjoint(OF_REQUEST)
    }


def is_offered(tool: Json) -> bool:
    """Whether a tool is safe to offer: every run on a snapshot shares the server's checkout."""
    return not tool.get("annotations", {}).get("destructiveHint")


def for_server(value: Any, name: str, seen_at: str, checkout: Path, home: Path) -> Any:
    """An argument, with the folder that the agent sees as the server's. `home` is where the server runs."""
    if isinstance(value, dict):
        return {key: for_server(item, key, seen_at, checkout, home) for key, item in value.items()}
    if isinstance(value, list):
        return [for_server(item, name, seen_at, checkout, home) for item in value]
    if not isinstance(value, str) or not _NAMES_A_PLACE.search(name):
        return value
    path = value.removeprefix("file://")
    if path in (".", "./", seen_at) or path.startswith(f"{seen_at}/"):
        path = str(checkout) + path.removeprefix(seen_at).removeprefix(".")
        value = "file://" * value.startswith("file://") + path
    is_inside = Path(os.path.realpath(checkout / path.replace("\0", ""))).is_relative_to(checkout.resolve())
    is_beside = not os.path.lexists(checkout / path) and os.path.lexists(home / path)
    if not is_inside or is_beside or re.match(r"~|\w+://|\w+@[\w.]+:", path):
        raise Refusal(f"{name} is not in this repository, which is at {seen_at}")
    return value


def for_agent(result: Json, seen_at: str, checkout: Path) -> Json:
    return dict(json.loads(json.dumps(result).replace(json.dumps(str(checkout))[1:-1], seen_at)))
