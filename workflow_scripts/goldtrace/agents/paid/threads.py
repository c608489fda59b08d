"""Threads that hand work back to the main thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

T = TypeVar("T")


class Crew:
    """The threads are daemons, so that an interrupted job need not wait for a slow reply."""

    def __init__(self) -> None:
        self._errands: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def start(self, work: Callable[[], None], then: Callable[[BaseException | None], None]) -> None:
        """`then` is called in the main thread, with what `work` raised."""

        def run() -> None:
            try:
                work()
            except BaseException as error:
                self._errands.put(partial(then, error))
            else:
                self._errands.put(partial(then, None))

        threading.Thread(target=run, daemon=True).start()

    def on_main(self, function: Callable[[], T], /) -> T:
        future: Future[T] = Future()

        def errand() -> None:
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

        self._errands.put(errand)
        return future.result()

    def serve(self, wait_s: float) -> None:
        """In the main thread: do what the threads have asked for, waiting that long for the first."""
        with suppress(Empty):
            self._errands.get(timeout=wait_s)()
        for _ in range(self._errands.qsize()):
            self._errands.get()()
