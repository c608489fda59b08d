"""Report how far a job has got, in lines that `goldtrace run` turns into its display."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Self, TypeVar

T = TypeVar("T")

TICK = re.compile(r"goldtrace progress: (?P<job>[^\t]+)\t(?P<state>.*)")

_SECONDS = 2.0
_JOB = ContextVar[str]("job")


class Ticker:
    """Counts a job's items. A thread prints each new state, so a job that ends soon prints nothing."""

    def __init__(self, job: str, total: int, noun: str = "tasks") -> None:
        """`job` is the message of the job's rule. Inside another ticker's block, it is that one's."""
        self._job, self._total, self._noun = _JOB.get(job), total, noun
        self._done, self._first, self._first_at, self._last_at = 0, 0, 0.0, 0.0
        self._ended = threading.Event()
        self.detail: Callable[[], str] = str
        """Says what the job is waiting for, or what is going wrong."""

    def each(self, items: Iterable[T]) -> Iterator[T]:
        """The items, each counted as done when the next is asked for."""
        for item in items:
            yield item
            self.count(1)

    def count(self, items: int) -> None:
        self._last_at = time.monotonic()
        if not self._done:
            self._first_at, self._first = self._last_at, items
        self._done += items

    def state(self) -> str:
        parts = [f"{self._done:,}/{self._total:,} {self._noun}"]
        # What was done first is left out of the rate: it paid for loading and indexing.
        if self._first < self._done < self._total:
            each = (self._last_at - self._first_at) / (self._done - self._first)
            parts.append(f"{duration(each * (self._total - self._done))} left")
        return " ".join(", ".join(filter(None, [*parts, self.detail()])).split())

    def __enter__(self) -> Self:
        self._entered = _JOB.set(self._job)
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        _JOB.reset(self._entered)

    def _tick(self) -> None:
        said = None
        while not self._ended.wait(_SECONDS):
            if (state := self.state()) != said:
                sys.stdout.write(f"goldtrace progress: {self._job}\t{state}\n")
                sys.stdout.flush()
                said = state


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
