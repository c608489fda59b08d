"""Show a run's news and, on a terminal, a progress bar."""

import sys
from contextlib import suppress
from typing import Self

from rich import progress
from rich.console import Console
from rich.table import Column

from goldtrace.io.text import printable
from goldtrace.workflow.snakemake_internals import LogParser

_BAR_WIDTH = 20


class Progress:
    """A run's display: plain lines of news on standard output, and a temporary bar on standard error."""

    def __init__(self, log: LogParser) -> None:
        self._log, console = log, Console(stderr=True)
        self._bar = progress.Progress(
            progress.BarColumn(_BAR_WIDTH),
            progress.MofNCompleteColumn(),
            progress.TextColumn(
                "{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)
            ),
            console=console,
            expand=True,
            transient=True,
            redirect_stdout=False,
            auto_refresh=False,
            disable=not (sys.stderr.isatty() and console.is_interactive),
        )
        self._task = self._bar.add_task("", total=None)

    def read(self, line: str) -> None:
        if (news := self._log.read(line)) is not None:
            self._erase()
            with suppress(BrokenPipeError):  # a reader that has seen enough is no reason to stop the run
                print(printable(news), flush=True)
            self._bar.start()
        running = printable(", ".join(self._log.running.values()))
        done, total = self._log.done, self._log.total or None
        self._bar.update(self._task, completed=done, total=total, description=running, refresh=True)

    def _erase(self) -> None:
        if not self._bar.disable:  # some releases of rich print an empty line even then
            self._bar.stop()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()
