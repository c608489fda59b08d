"""Run a paid agent: several runs at once, none paid for twice, and all within the cap."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from goldtrace.agents.paid.ledger import Ledger, State
from goldtrace.agents.paid.runs import A, Halt, Order, RetrieverWatch, Run, Runs
from goldtrace.agents.paid.settings import SpendingSettings
from goldtrace.agents.paid.store import LogStore, task_key
from goldtrace.agents.paid.threads import Crew
from goldtrace.agents.protocol import AgentContext, ApiFailure, Assignment, PaidAgent
from goldtrace.agents.runner import Assigned
from goldtrace.arms.runner import describe_error
from goldtrace.tables.parquet import read_table
from goldtrace.traces.records import Trace

T = TypeVar("T")

_POLL_S = 0.1
_FAILURES_IN_A_ROW = 3  # runs that used up their retries, after which the rest are not tried


def run_paid(
    agent: PaidAgent[Assignment],
    spec: Mapping[str, Any],
    assigned: Iterable[Assigned],
    context: AgentContext | None = None,
) -> Iterator[tuple[Assigned, Trace]]:
    """On one repository. With `context`, no run is kept during which its retriever was down."""
    paid = spec["paid"]

    def order_of(task_id: str, assignment: Assignment) -> Order[Assignment]:
        commit, repeat = assignment.snapshot.commit, assignment.repeat
        task = task_key(vars(assignment.request), commit, paid["scopes"][spec["folder"]], repeat)
        return Order(task_id, assignment, repeat, task, [step.output for step in assignment.seed], commit)

    ids = {repo: read_table(Path(path))["task_id"].to_pylist() for repo, path in paid["requests"].items()}
    orders = (order_of(*item) for item in assigned)
    for order, trace in dispatch(agent, spec, orders, Runs(spec, ids), RetrieverWatch(context)):
        yield (order.task_id, order.assignment), trace


def dispatch(
    agent: PaidAgent[A],
    spec: Mapping[str, Any],
    orders: Iterable[Order[A]],
    runs: Runs,
    watch: RetrieverWatch,
) -> Iterator[tuple[Order[A], Trace]]:
    """A trace for each order, as they finish."""
    try:
        yield from _Dispatcher(agent, spec, runs, watch).results(orders)
    finally:
        agent.close()


class _Dispatcher(Generic[A]):
    """All but `agent.perform` happens in the main thread, so an interrupted job keeps no run half done."""

    def __init__(
        self, agent: PaidAgent[A], spec: Mapping[str, Any], runs: Runs, watch: RetrieverWatch
    ) -> None:
        self._agent, self._arm, self._runs, self._watch = agent, spec["arm"], runs, watch
        self._settings = SpendingSettings(**spec["paid"]["settings"])
        self._one_snapshot = spec["paid"]["one_snapshot_at_a_time"]
        folder = Path(spec["paid"]["logs"])
        self._store, self._ledger, self._crew = LogStore(folder), Ledger(folder), Crew()
        self._waiting: list[Run[A]] = []
        self._flying: list[Run[A]] = []
        self._done: list[tuple[Order[A], Trace]] = []
        self._halt, self._capped = Halt(spec), ""
        self._failures = 0

    def results(self, orders: Iterable[Order[A]]) -> Iterator[tuple[Order[A], Trace]]:
        for run in map(self._runs.of, orders):
            while not self._has_room_for(run):
                yield from self._step()
            self._waiting.append(run)
            yield from self._step()
        while self._waiting or self._flying:
            yield from self._step()

    def _has_room_for(self, run: Run[A]) -> bool:
        begun = [*self._waiting, *self._flying]
        if self._one_snapshot and any(other.order.commit != run.order.commit for other in begun):
            return False
        return len(begun) < self._settings.concurrency and all(other.attempts for other in self._waiting)

    def _step(self) -> Iterator[tuple[Order[A], Trace]]:
        taken = [run for run in self._waiting if self._take_up(run)]
        self._waiting = [run for run in self._waiting if run not in taken]
        self._crew.serve(0 if taken else _POLL_S)
        done, self._done = self._done, []
        yield from done

    def _take_up(self, run: Run[A]) -> bool:
        """Score it, refuse it or start it. False if it must wait."""
        if log := self._store.find(run.entry.key):
            trace = self._read(run, log)
            with self._ledger.locked():
                self._ledger.confirm(replace(run.entry, usd=trace.usd))
            return self._end(run, trace)
        if (
            cause := run.refusal
            or self._halt.cause
            or self._capped
            or self._watch.probe(run.order.assignment)
        ):
            return self._skip(run, cause)
        if time.monotonic() < run.not_before:
            return False
        with self._ledger.locked():
            if not self._claim(run):
                return False
        run.attempts += 1
        self._flying.append(run)
        log, on_main = self._store.draft(run.entry.key), partial(self._on_main, run)
        self._crew.start(
            partial(self._agent.perform, run.order.assignment, log, on_main), partial(self._land, run)
        )
        return True

    def _claim(self, run: Run[A]) -> bool:
        live, key = self._ledger.in_flight(), run.entry.key
        if (
            len(live) >= self._settings.concurrency
            or any(e.key == key for e in live)
            or self._store.find(key)
        ):
            return False
        entry = run.next_attempt(reserved=max(self._ledger.costs(run.entry.series), default=0))
        if cap := self._runs.cap:
            # Until a run has finished nothing says what one costs, so the first goes alone.
            if any(not self._ledger.costs(other.series) for other in live):
                return False
            if refusal := cap.refusal(self._ledger, entry, run.place):
                # Runs in flight may cost less than was set aside for them.
                self._capped = "" if live else f"spending cap: {refusal}"
                return False
        self._ledger.open(entry)
        run.entry = entry
        return True

    def _on_main(self, run: Run[A], function: Callable[[], T], /) -> T:
        return self._crew.on_main(partial(self._watch.during, run, function))

    def _land(self, run: Run[A], error: BaseException | None) -> None:
        self._flying.remove(run)
        if isinstance(error, ApiFailure):
            self._settle(run, "lost", error.usd)
            self._retry(run, error)
        elif error:
            self._settle(run, "lost", None)
            self._give_up(run, describe_error(error))
        elif run.refusal:
            self._settle(run, "lost", self._read(run, self._store.drafted(run.entry.key)).usd)
            self._skip(run, run.refusal)
        else:
            about = {"arm": self._arm, "task_id": run.order.task_id, "repeat": run.order.repeat}
            trace = self._read(run, self._store.keep(run.entry.key, about))
            is_unpriced = self._runs.cap and trace.usd is None and trace.end not in ("failed", "cut_off")
            self._settle(run, "unpriced" if is_unpriced else "kept", trace.usd)
            self._failures = 0
            self._end(run, trace)

    def _settle(self, run: Run[A], state: State, usd: float | None) -> None:
        self._store.discard(run.entry.key)
        with self._ledger.locked():
            self._ledger.settle(run.entry, state, usd)

    def _retry(self, run: Run[A], failure: ApiFailure) -> None:
        if failure.final or run.attempts > self._settings.retries:
            self._give_up(run, f"API failure: {' '.join(str(failure).split())}", failure.final)
            return
        pause = max(self._settings.backoff_s * 2 ** (run.attempts - 1), failure.retry_after_s or 0)
        run.not_before = time.monotonic() + pause
        self._waiting.insert(0, run)

    def _give_up(self, run: Run[A], cause: str, final: bool = False) -> None:
        self._failures += 1
        if final or self._failures >= _FAILURES_IN_A_ROW:
            self._halt.call(cause)
        self._skip(run, cause)

    def _read(self, run: Run[A], log: Path) -> Trace:
        try:
            return self._agent.read(run.order.assignment, log)
        except Exception as error:
            return Trace(end="not_run", error=f"log {run.entry.key} cannot be read: {describe_error(error)}")

    def _skip(self, run: Run[A], cause: str) -> bool:
        return self._end(run, Trace(end="not_run", error=cause))

    def _end(self, run: Run[A], trace: Trace) -> bool:
        self._done.append((run.order, trace))
        return True
