"""`goldtrace plugin`: write a Claude Code plugin that serves the search and steers towards it."""

import argparse
import json
import shlex
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from goldtrace.agents.claude.plugin import MANIFEST, NAME, plugin_files
from goldtrace.errors import InputError
from goldtrace.io.manifest import Manifest

_HOOK_SECONDS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Write a plugin with `goldtrace mcp`, a start-up note, and a hook that denies a session's "
        "first two greps, naming the search to make instead."
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")


def execute(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    manifest = Manifest(folder, "plugin", "folder")
    was_plugin = manifest.records.is_dir() or _has_our_name(folder)
    if folder.exists() and not (folder.is_dir() and (was_plugin or not any(folder.iterdir()))):
        raise InputError(f"{folder} holds something else; name a new or empty folder")
    manifest.write(_files(sys.executable), partial(_is_for_another_python, folder))
    print(f"To use it: claude --plugin-dir {shlex.quote(str(folder.absolute()))}")
    return 0


def _files(python: str) -> dict[str, str]:
    # With -P, a folder called goldtrace in the user's repository is not what runs.
    own = [python, "-P", "-m", "goldtrace"]
    return plugin_files([*own, "hook", "--steer"], _HOOK_SECONDS, [*own, "mcp", "--text"])


def _is_for_another_python(folder: Path, path: Path) -> bool:
    """Whether the file is just what another installation of goldtrace writes."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        python = json.loads((folder / ".mcp.json").read_bytes())["mcpServers"][NAME]["command"]
        return path.read_bytes() == _files(python)[str(path.relative_to(folder))].encode()
    return False


def _has_our_name(folder: Path) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return bool(json.loads((folder / MANIFEST).read_bytes())["name"] == NAME)
    return False
