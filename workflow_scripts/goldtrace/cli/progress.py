"""Show a run's news, and how far its jobs have got: live on a terminal, or else in a rare line."""

import sys
import threading
import time
from contextlib import suppress
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from goldtrace.io.text import printable
from goldtrace.io.ticker import duration
from goldtrace.workflow.snakemake_internals import LogParser

_BAR_WIDTH = 20
_JOBS_SHOWN = 6
_REFRESH_SECONDS = 0.5
_SILENT_SECONDS = 30.0


class Progress:
    """A run's display: plain lines of news on standard output, and a temporary bar on standard error."""

    def __init__(self, log: LogParser) -> None:
        self._log, console = log, Console(stderr=True)
        self._live: Live | None = None
        if sys.stderr.isatty() and console.is_interactive:
            self._live = Live(
                console=console,
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
        self._since: dict[str, float] = {}
        self._spoke = time.monotonic()
        self._lock, self._ended = threading.RLock(), threading.Event()

    def read(self, line: str) -> None:
        with self._lock:
            if (news := self._log.read(line)) is not None:
                self.tell(news)
            self._since = {job: self._since.get(job, time.monotonic()) for job in self._log.running.values()}

    def begin(self, work: str) -> None:
        """Show work that this process does itself, until other work begins or a job prints a line."""
        with self._lock:
            self._since = {work: time.monotonic()}

    def tell(self, news: str) -> None:
        with self._lock:
            if self._live:
                self._live.update("", refresh=True)
                self._live.stop()
            with suppress(BrokenPipeError):  # a reader that has seen enough is no reason to stop the run
                print(printable(news), flush=True)
            self._spoke = time.monotonic()
            if self._live:
                self._live.start()

    def refresh(self) -> None:
        with self._lock:
            if self._ended.is_set():
                return
            steps, jobs = f"{self._log.done}/{self._log.total} jobs done", self._jobs()
            if self._live:
                self._live.update(self._display(steps, jobs), refresh=True)
            elif jobs and time.monotonic() - self._spoke >= _SILENT_SECONDS:
                self.tell("; ".join([steps] * bool(self._log.total) + jobs))

    def _jobs(self) -> list[str]:
        """A line for each job under way, the oldest first."""
        lines = []
        for job, since in self._since.items():
            state = self._log.states.get(job)
            lines.append(f"{job} ({duration(time.monotonic() - since)})" + f": {state}" * bool(state))
        return lines[:_JOBS_SHOWN] + [f"and {len(lines) - _JOBS_SHOWN} more"] * (len(lines) > _JOBS_SHOWN)

    def _display(self, steps: str, jobs: list[str]) -> RenderableType:
        bar = Table.grid(padding=(0, 1))
        if self._log.total:
            bar.add_row(ProgressBar(self._log.total, self._log.done, _BAR_WIDTH), Text(steps))
        return Group(bar, *(Text(printable(f"  {job}"), no_wrap=True, overflow="ellipsis") for job in jobs))

    def _keep_refreshing(self) -> None:
        while not self._ended.wait(_REFRESH_SECONDS):
            self.refresh()

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        threading.Thread(target=self._keep_refreshing, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._ended.set()
            if self._live:
                self._live.stop()
