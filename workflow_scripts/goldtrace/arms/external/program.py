"""A child process that can neither block its parent nor fill its memory."""

import os
import re
import select
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO

from goldtrace.arms.faults import Fault, Refusal

_CHUNK = 1 << 16
_KEPT_ERROR_BYTES = 4096
_POLL_SECONDS = 0.05
_NO_MATCH = 1  # as grep exits
# What Node.js, Java, Rust, Go and Python's exception groups print after the line that says what went wrong.
_AFTER_CAUSE = re.compile(
    r"\s+at \S|\s+\w+: .*[,'\]]$|\s+\d+: |\W*$|Node\.js v|Require stack:|- /"
    r"|\s+\.\.\. \d+ more|note: |stack backtrace:|goroutine \d|\t/|[\w./*()]+\(.*\)$|exit status \d"
)


def output_too_long(max_bytes: int) -> Fault:
    return Fault(f"more than {max_bytes / 2**20:g} MB of output")


class Program:
    """A retriever's child process. It sets no time limit, but `deadline` can interrupt every method."""

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        max_bytes: int,
        has_stdin: bool,
    ) -> None:
        # Without `has_stdin`, its standard input is no pipe, which ripgrep for one would search.
        try:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.PIPE if has_stdin else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                bufsize=0,
            )
        except OSError as error:
            raise Fault(f"cannot run {Path(command[0]).name}: {error.strerror}") from None
        assert self._process.stdout
        self.command = command
        self._output, self._max_bytes = self._process.stdout, max_bytes
        self._pending, self._errors = bytearray(), b""
        self._listener = threading.Thread(target=self._listen, args=[self._process.stderr], daemon=True)
        self._listener.start()
        self._unsent: SimpleQueue[bytes] = SimpleQueue()
        if has_stdin:
            threading.Thread(target=self._feed, args=[self._process.stdin], daemon=True).start()

    def send(self, data: bytes) -> None:
        """Queue `data` for standard input; empty `data` closes it.

        A thread writes it, since the program may first want its own output read.
        """
        self._unsent.put(data)

    def line(self) -> bytes:
        searched = 0
        while (end := self._pending.find(b"\n", searched)) < 0:
            searched = len(self._pending)
            if not self._read():
                raise Fault(self._ending())
        line, self._pending = bytes(self._pending[:end]), self._pending[end + 1 :]
        return line

    def discard_output(self) -> bool:
        """Drop what it has written so far, and say whether there was any."""
        while select.select([self._output], [], [], 0)[0] and self._read():
            pass
        discarded, self._pending = self._pending, bytearray()
        return bool(discarded.strip())

    def whole_output(self) -> str:
        """Wait for the process and return its output.

        Exit status 1 with nothing on standard error means that it found nothing.
        """
        try:
            while self._read():
                pass
            status = self._process.wait()
        except BaseException:
            self.stop()
            raise
        if status:
            ending = self._ending()
            if status != _NO_MATCH or self._errors.strip():
                self.stop()
                raise Refusal(ending)
        return self._pending.decode(errors="backslashreplace")

    def last_words(self) -> tuple[str, str]:
        """Once it is stopped: the output that no line has taken, and the end of its standard error."""
        self._listener.join(0.5)
        return self._pending.decode(errors="backslashreplace"), self._errors.decode(errors="replace")

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self.send(b"")

    def _read(self) -> bool:
        """Read more output. False at its end, without waiting for a daemon that inherited the pipe."""
        while True:
            has_ended = self._process.poll() is not None
            if select.select([self._output], [], [], 0 if has_ended else _POLL_SECONDS)[0]:
                self._pending += (chunk := self._output.read(_CHUNK))
                if len(self._pending) > self._max_bytes:
                    raise output_too_long(self._max_bytes)
                return bool(chunk)
            if has_ended:
                return False

    def _feed(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # if it has ended, reading will show that
            while left := memoryview(self._unsent.get()):
                while left:
                    left = left[pipe.write(left) :]

    def _listen(self, errors: IO[bytes]) -> None:
        with errors:
            while chunk := errors.read(_CHUNK):
                self._errors = (self._errors + chunk)[-_KEPT_ERROR_BYTES:]

    def _ending(self) -> str:
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its output"
        self._listener.join(0.5)
        how = f"exit status {status}" if status >= 0 else f"killed by signal {-status}"
        said = [line for line in self._errors.decode(errors="replace").splitlines() if line.strip()]
        causes = [line for line in said if not _AFTER_CAUSE.match(line)]
        return ": ".join((how, *(line.strip(" |") for line in (causes or said)[-1:])))
