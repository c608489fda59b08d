"""Run a command within limits of time, memory and output, and end all that it started."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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
    started = weighed = time.monotonic()
    while process.poll() is None and len(output) <= limits.max_output_bytes:
        if (chunk := _read(pipe, _POLL_SECONDS)) == b"":
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        output += chunk or b""
        now = time.monotonic()
        if now - started > limits.timeout_s:
            return "test_timeout"
        if now - weighed >= _POLL_SECONDS:
            weighed = now
            if _private_bytes(process.pid) > limits.memory_mb * _MB:
                return "test_out_of_memory"
    return None


def _read(pipe: int, seconds: float) -> bytes | None:
    """None if nothing came in time, and empty once every writer has gone."""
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
