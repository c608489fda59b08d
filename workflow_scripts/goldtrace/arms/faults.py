"""Call an arm's code on one task: the time limit, the timing, its faults, and which of them are retried.

Rankers, agents and answerers all run through `guarded`, so whatever an arm does, every task has an outcome.
"""

import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from goldtrace.arms.catalog import ArmModule
from goldtrace.io.disk import stop_if_full

T = TypeVar("T")

COULD_NOT_START = "could not start"
NOT_READY = "not ready"
NO_ANSWER = "neither answered nor abstained"
EMPTY_ANSWERS = ("returned nothing", "returned no file of the snapshot", NO_ANSWER)
"""The errors of an arm that worked, and missed."""

_MAX_ERROR_CHARS = 300


class Fault(Exception):
    """A failure of the current task whose message needs no traceback."""


class Refusal(Fault):
    """An error reply from a retriever that can still be asked again."""


class NotReady(Fault):
    """A retriever's index that does not yet show the snapshot, so the task is not run."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{NOT_READY}: {cause}")


class Overdue(BaseException):
    """The time limit ran out. Not an Exception, so that an arm's `except Exception` cannot swallow it."""


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """How one call of an arm's code ended."""

    value: T | None
    ms: float
    status: Literal["ok", "failed", "not_run"] = "ok"
    error: str | None = None


def guarded(call: Callable[[], T], timeout_s: float | None = None) -> Outcome[T]:
    """Time `call`, and turn a crash, an exit or a timeout into an outcome."""
    started = time.perf_counter()
    try:
        with nullcontext() if timeout_s is None else deadline(timeout_s):
            value = call()
    except (Exception, SystemExit, Overdue) as error:
        status: Literal["failed", "not_run"] = "not_run" if isinstance(error, NotReady) else "failed"
        return Outcome(None, ms_since(started), status, describe_error(error))
    return Outcome(value, ms_since(started))


def describe_error(error: BaseException) -> str:
    """The error as one short line. A full disk is not the arm's fault, and ends the job instead."""
    stop_if_full(error)
    if isinstance(error, Fault):
        text = str(error)
    else:
        traceback.print_exception(error)
        text = f"{'timeout' if isinstance(error, Overdue) else type(error).__name__}: {error}"
    return " ".join(text.split())[:_MAX_ERROR_CHARS].encode(errors="replace").decode()


def is_fault(status: str, error: str | None) -> bool:
    """Whether a task ended in a crash, a timeout, unreadable output or an unready index, and not a miss."""
    return status in ("failed", "not_run") and error not in EMPTY_ANSWERS


def needs_retry(arm: ArmModule, ends: Iterable[tuple[str, str | None]]) -> bool:
    """Whether the next run should redo a job whose tasks ended with these statuses and errors."""
    if arm.is_paid:  # a failed run was paid for, and is a result
        return any(status == "not_run" for status, _ in ends)
    return not arm.replays and any(is_fault(*end) for end in ends)


def ms_since(started: float) -> float:
    return (time.perf_counter() - started) * 1000


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise Overdue in the block after `seconds`. Other threads get no signals, and so no limit."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def expire(*_: object) -> None:
        raise Overdue(f"no answer within {seconds:g} s")

    previous = signal.signal(signal.SIGALRM, expire)
    outer_seconds, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
        signal.setitimer(signal.ITIMER_REAL, outer_seconds)  # a deadline around this one was only paused
