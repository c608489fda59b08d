"""The shorthands in the config of an arm from outside, spelt out."""

import shlex
from collections.abc import Mapping
from typing import Any

from goldtrace.errors import InputError

OUTSIDE_RANKERS = ("python", "command", "process", "mcp", "run_file")
"""Each has a setting of its own name, and an arm that has that setting need not name the ranker."""


def outside_ranker(settings: Mapping[str, Any]) -> str | None:
    return next((ranker for ranker in OUTSIDE_RANKERS if ranker in settings), None)


def spelt_out(settings: Mapping[str, Any], origin: str, place: str) -> dict[str, Any]:
    """A command may be one line, and `index` or `status` just a command."""
    spelt = dict(settings)
    try:
        for key in {"command", "process", "mcp", "version"} & spelt.keys():
            spelt[key] = _words(spelt[key])
        for key in {"index", "status"} & spelt.keys():
            call = {"command": spelt[key]} if isinstance(spelt[key], str | list) else spelt[key]
            if isinstance(call, Mapping) and "command" in call:
                spelt[key] = {**call, "command": _words(call["command"])}
    except ValueError as error:
        raise InputError(
            f"{origin}: a command in {place} cannot be read ({error}); write it as a list"
        ) from None
    if isinstance(arguments := spelt.get("arguments"), Mapping):
        spelt["arguments"] = {key: _unbraced(value) for key, value in arguments.items()}
    return spelt


def _words(command: Any) -> Any:
    if isinstance(command, str):
        return shlex.split(command.replace("\N{NO-BREAK SPACE}", " "))
    return list(map(_unbraced, command)) if isinstance(command, list) else command


def _unbraced(value: Any) -> Any:
    """Without quotes, `{query}` is a mapping to YAML."""
    is_placeholder = isinstance(value, Mapping) and list(value.values()) == [None]
    return f"{{{next(iter(value))}}}" if is_placeholder else value
