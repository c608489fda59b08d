"""Run a test command on a throwaway checkout, in the sandbox and within limits of time, memory and output."""

import os
import re
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from goldtrace.io.sandbox import CHECKOUT, bind_mounts, sandboxed, system_mounts

TOOL_CACHES = ("__pycache__", ".cache", ".vite")

_OWN_SETTINGS = {"hosts": "127.0.0.1 localhost\n::1 localhost\n", "passwd": "tester:x:1000:1000::/:/bin/sh\n"}
_INSIDE = {"checkout": CHECKOUT, "home": "/sandbox/home", "build": "/sandbox/build", "tmp": "/tmp"}
# A path may also follow a colour code, an ellipsis or a quoted line end.
_PATH_START = r"(?:file://|(?<![\w./-])|(?<=\dm|\\[nt])|(?<=\.\.\.))(?:\.\./)*?"
_ENVIRONMENT = {
    "HOME": "{home}",
    "TMPDIR": "{tmp}",
    "USER": "tester",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
}

_POLL_SECONDS = 0.2
_DRAIN_SECONDS = 2
_MB = 1 << 20
# Only writable memory counts against `ulimit -d`, so runtimes that reserve address space still start.
_WITHIN_LIMITS = 'ulimit -c 0; ulimit -d "$0" 2>/dev/null; exec "$@"'


class Limits(NamedTuple):
    timeout_s: int
    memory_mb: int
    max_output_bytes: int


class CommandResult(NamedTuple):
    status: int
    output: str
    """Standard output and error together."""
    stopped: str | None = None
    """The limit that ended the run, as a reason for dropping the change."""


@dataclass(frozen=True)
class Toolchain:
    """The tools and folders of this machine that a test run sees. It is plain JSON in the plan."""

    bubblewrap: str | None
    folders: Sequence[str]
    """Readable at their own paths, beside the system's."""
    environment: Mapping[str, str]
    links: Mapping[str, str]
    stamp: str
    """Changes when something is installed in `folders`."""


@dataclass(frozen=True)
class CommandRunner:
    toolchain: Toolchain
    limits: Limits
    build: Path
    """Compilers' caches: the one folder that runs share."""

    def run(self, command: Sequence[str], fill: Callable[[Path], object] | None = None) -> CommandResult:
        """Run `command` in a checkout that `fill` writes. The output names no folder of this machine."""
        with tempfile.TemporaryDirectory(prefix="goldtrace-run-", ignore_cleanup_errors=True) as name:
            scratch = Path(name).resolve()
            on_host = {place: scratch / place for place in _INSIDE} | {"build": self.build}
            for folder in on_host.values():
                folder.mkdir(exist_ok=True)
            if fill:
                fill(on_host["checkout"])
            self._link(scratch)
            places = {place: str(folder) for place, folder in on_host.items()}
            if bubblewrap := self.toolchain.bubblewrap:
                command = sandboxed(bubblewrap, self._mounts(scratch, places), command, network=False)
                places = _INSIDE
            result = run_limited(command, self._environment(places), on_host["checkout"], self.limits)
        return result._replace(output=self._without_places(result.output, places))

    def _link(self, scratch: Path) -> None:
        """Link dependencies in entry by entry, so that tools can still write their own caches beside them."""
        for place, folder in self.toolchain.links.items():
            target = scratch / place
            # What the commit has in that place stays, and no link of its own leads the write elsewhere.
            if Path(os.path.realpath(target)) == target:
                with suppress(FileExistsError, NotADirectoryError):
                    target.mkdir(parents=True)
                    for entry in Path(folder).iterdir():
                        if not entry.name.startswith(TOOL_CACHES):
                            (target / entry.name).symlink_to(entry)

    def _environment(self, places: Mapping[str, str]) -> dict[str, str]:
        marker = re.compile(rf"\{{({'|'.join(places)})\}}")
        variables = {**_ENVIRONMENT, **self.toolchain.environment}
        return {name: marker.sub(lambda found: places[found[1]], value) for name, value in variables.items()}

    def _mounts(self, scratch: Path, on_host: Mapping[str, str]) -> list[str]:
        for name, text in _OWN_SETTINGS.items():
            (scratch / name).write_text(text)
        return [
            *system_mounts(network=False),
            *bind_mounts({f"/etc/{name}": scratch / name for name in _OWN_SETTINGS}),
            *bind_mounts({inside: on_host[place] for place, inside in _INSIDE.items()}, writable=True),
            *bind_mounts({folder: folder for folder in self.toolchain.folders}),
            *("--remount-ro", "/"),
        ]

    def _without_places(self, output: str, places: Mapping[str, str]) -> str:
        """`output` with paths in the checkout made relative to it, and other folders replaced by labels."""
        checkout = places["checkout"]
        tools = {
            Path(name) for folder in self.toolchain.folders for name in (folder, os.path.realpath(folder))
        }
        # Output that wraps or shortens a path leaves only the start of it whole.
        above = {parent for folder in tools for parent in folder.parents[:-2]}
        above |= {Path.home()} & {parent for folder in tools for parent in folder.parents}
        labels = {str(folder): "<toolchain>" for folder in tools | above}
        labels |= {folder: f"<{place}>" for place, folder in places.items()}
        labels |= {os.path.relpath(folder, checkout): label for folder, label in labels.items()}
        labels = {path: label for path, label in labels.items() if path.strip("./")}
        labels[f"{checkout}/"] = ""
        choices = "|".join(
            re.escape(path) + ("" if path.endswith("/") else r"(?![\w-])")
            for path in sorted(labels, key=len, reverse=True)
        )
        return re.sub(rf"{_PATH_START}({choices})", lambda found: labels[found[1]], output)


def run_limited(
    command: Sequence[str], environment: Mapping[str, str], cwd: Path, limits: Limits
) -> CommandResult:
    output = bytearray()
    with subprocess.Popen(
        ["/bin/sh", "-c", _WITHIN_LIMITS, str(limits.memory_mb * 1024), *command],
        env=environment,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdout
        pipe = process.stdout.fileno()
        try:
            stopped = _watch(process, pipe, output, limits)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        while len(output) <= limits.max_output_bytes and (chunk := _read(pipe, _DRAIN_SECONDS)):
            output += chunk
    if len(output) > limits.max_output_bytes:
        stopped = stopped or "test_output_too_long"
    return CommandResult(
        process.returncode, output[: limits.max_output_bytes].decode(errors="replace"), stopped
    )


def _watch(process: subprocess.Popen[bytes], pipe: int, output: bytearray, limits: Limits) -> str | None:
    """Collect output until the command ends or passes a limit."""
    started = measured = time.monotonic()
    while process.poll() is None and len(output) <= limits.max_output_bytes:
        if (chunk := _read(pipe, _POLL_SECONDS)) == b"":
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        output += chunk or b""
        now = time.monotonic()
        if now - started > limits.timeout_s:
            return "test_timeout"
        if now - measured >= _POLL_SECONDS:
            measured = now
            if _private_bytes(process.pid) > limits.memory_mb * _MB:
                return "test_out_of_memory"
    return None


def _read(pipe: int, seconds: float) -> bytes | None:
    """The next output of a pipe: None if nothing came in time, and empty once every writer has gone."""
    return os.read(pipe, 1 << 16) if select.select([pipe], [], [], seconds)[0] else None


def _private_bytes(root: int) -> int:
    """The resident memory of a process and its descendants, less mapped files; 0 without Linux's /proc."""
    pages, pending = 0, [str(root)]
    while pending:
        folder = Path("/proc", pending.pop())
        with suppress(OSError):  # it has just ended
            _, resident, shared, *_ = (folder / "statm").read_text().split()
            pages += int(resident) - int(shared)
            for thread in (folder / "task").iterdir():
                pending += (thread / "children").read_text().split()
    return pages * os.sysconf("SC_PAGE_SIZE")
