"""How an arm fails: faults whose message needs no traceback, and the time limit on its code."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

COULD_NOT_START = "could not start"
NOT_READY = "not ready"


class Fault(Exception):
    """Costs the task at hand."""


class Refusal(Fault):
    """The retriever answered with an error, and can be asked again."""


class NotReady(Fault):
    """The retriever's index does not show the snapshot, so the task is not put to it."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{NOT_READY}: {cause}")


class Overdue(BaseException):
    """Not an Exception, so that an arm's own `except Exception` cannot swallow it."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise Overdue in the block after `seconds`. Other threads get no signals, and so no limit."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def expire(*_: object) -> None:
        raise Overdue(f"no answer within {seconds:g} s")

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
