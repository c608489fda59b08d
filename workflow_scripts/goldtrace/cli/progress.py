"""Show a run's news and, on a terminal, a progress bar."""

import shutil
import sys
from contextlib import suppress
from typing import Self

from goldtrace.io.text import printable
from goldtrace.workflow.snakemake_internals import LogParser

_BAR_WIDTH = 20


class Progress:
    def __init__(self, log: LogParser) -> None:
        self._log, self._shown = log, ""
        self._draw()

    def read(self, line: str) -> None:
        if (news := self._log.read(line)) is not None:
            self._say(news)
        self._draw()

    def _say(self, text: str) -> None:
        self._erase()
        with suppress(BrokenPipeError):  # a reader that has seen enough is no reason to stop the run
            print(printable(text), flush=True)

    def _draw(self) -> None:
        filled = _BAR_WIDTH * self._log.done // max(self._log.total, 1)
        count = f" {self._log.done}/{self._log.total}" if self._log.total else ""
        line = f"[{'#' * filled:-<{_BAR_WIDTH}}]{count} {', '.join(self._log.running.values())}"
        if sys.stderr.isatty() and line != self._shown:
            self._shown = line
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{line[:width]}\x1b[K", end="", file=sys.stderr, flush=True)

    def _erase(self) -> None:
        self._shown = ""
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()
