"""The workspace of a retriever's processes: their folders, their environment, and their cleanup."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from goldtrace.arms.external import cleanup
from goldtrace.arms.external.program import Program
from goldtrace.arms.external.templates import VARIABLE, arguments, filled
from goldtrace.arms.external.tracking import Tracker
from goldtrace.arms.faults import Fault

_SOURCE_ROOT = Path(__file__).parents[3]
_LAUNCH = (
    "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)
_LAUNCHER = [sys.executable, "-P", "-c", _LAUNCH, str(_SOURCE_ROOT)]
_SHORTEST_SECRET = 6


def own_module(name: str) -> list[str]:
    """The command that runs a module of this very copy of goldtrace, whatever is on the path."""
    return [*_LAUNCHER, name]


def search_path() -> str:
    """PATH with goldtrace's own environment last, so that `python` and `goldtrace` are always found."""
    return os.pathsep.join((os.getenv("PATH", os.defpath), str(Path(sys.executable).parent)))


def anchored(command: Sequence[str], home: Path) -> list[str]:
    """Make a command's program and script absolute if they are in `home`, as it runs in the checkout."""
    words = list(command)
    script = next((at for at, word in enumerate(words) if at and not word.startswith("-")), None)
    if "/" in words[0] and not words[0].startswith("{"):
        words[0] = str(home / Path(words[0]).expanduser())
    if script and os.path.isfile(home / words[script]):  # noqa: PTH113 (never raises for a long name)
        words[script] = str(home / words[script])
    return words


@dataclass
class Transcript:
    """The latest exchange with a retriever, which `goldtrace try` shows. Nothing in it is redacted."""

    program: Program | None = None
    sent: Any = None
    """A message, a tool call, or a command's standard input."""
    reply: Any = None
    tools: Mapping[str, Any] = field(default_factory=dict)
    """An MCP server's tools, each with the JSON schema of its arguments."""


class Workspace:
    """A scratch folder with a checkout, in which a retriever's processes are started.

    It lies outside the results, so no gold and no clone is next to the checkout.
    """

    def __init__(
        self,
        home: Path,
        variables: Mapping[str, str],
        max_bytes: int,
        checkout: Path | None = None,
        tracker: Tracker | None = None,
    ) -> None:
        self.home, self.max_bytes, self._tracker = home, max_bytes, tracker
        self._scratch = Path(tempfile.mkdtemp(prefix="goldtrace-arm-")).resolve()
        self.checkout, self.state = checkout or self._scratch / "checkout", self._scratch / "state"
        self.query_file = self._scratch / "query.txt"
        self._mark = f"GOLDTRACE_ARM_{secrets.token_hex(8)}"
        self._cleaner = subprocess.Popen(
            [*own_module(cleanup.__name__), self._mark, self._scratch, *filter(None, [checkout])],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.state.mkdir()
        self.checkout.mkdir(parents=True, exist_ok=True)
        if tracker:
            tracker.install(self._scratch, self.checkout)
        self.values: dict[str, Any] = {
            "home": str(home),
            "checkout": str(self.checkout),
            "state": str(self.state),
            "python": sys.executable,
        }
        """What placeholders stand for, apart from those of a request."""
        self._secrets: dict[str, str] = {}
        self._variables = variables
        self.transcript = Transcript()

    def expanded(self, template: str) -> str:
        """Fill in placeholders and `${NAME}`. The variables' values are kept out of messages."""

        def value(found: re.Match[str]) -> str:
            if (secret := os.getenv(found[1])) is None:
                raise Fault(f"the variable {found[1]} is not set")
            if len(secret) >= _SHORTEST_SECRET:
                self._secrets[secret] = found[0]
            return secret

        return VARIABLE.sub(value, str(filled(template, self.values)))

    def start(
        self, command: Sequence[str], values: Mapping[str, Any] | None = None, has_stdin: bool = False
    ) -> Program:
        environment = os.environ | {"PATH": search_path(), "PWD": str(self.checkout), self._mark: "1"}
        own = {name: self.expanded(value) for name, value in self._variables.items()}
        words, environment = anchored(command, self.home), environment | own
        if self._tracker:
            environment = self._tracker.environment(environment, own)
            if words[: len(_LAUNCHER)] != _LAUNCHER:
                words, environment = self._tracker.command(words, environment)
        words = arguments(words, self.values | dict(values or {}))
        self.transcript.program = Program(words, self.checkout, environment, self.max_bytes, has_stdin)
        return self.transcript.program

    def redacted(self, message: str) -> str:
        """Remove credentials, and folder names that differ from run to run, from a message."""
        for text, name in (*self._secrets.items(), (str(self.checkout), "."), (str(self._scratch), "..")):
            message = message.replace(text, name)
        return message

    def end_processes(self) -> None:
        cleanup.end_marked(self._mark)

    def close(self) -> None:
        self._cleaner.communicate()
