"""Run a paid agent: several runs at once, none paid for twice, and all within the cap."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from goldtrace.agents.paid.allocation import NO_COST, LoggedBudget
from goldtrace.agents.paid.runs import A, Halt, PaidRun, PaidRuns, RetrieverWatch, RunRequest, TaskIds
from goldtrace.agents.paid.settings import PaidSpec
from goldtrace.agents.paid.spending import SpendingLog, State
from goldtrace.agents.paid.store import LogStore, task_key
from goldtrace.agents.protocol import AgentContext, ApiFailure, Assignment, CannotPay, PaidAgent, known_cost
from goldtrace.agents.runner import Assigned
from goldtrace.agents.traces.records import Trace
from goldtrace.arms.faults import describe_error
from goldtrace.io.atomic import write_text
from goldtrace.io.parquet import read_table

T = TypeVar("T")

_POLL_S = 0.1
_SHARE_PRECISION = 1e-6  # a program is told its limit in whole millionths of a dollar
_FAILURES_IN_A_ROW = 3  # runs that used up their retries, after which the rest are not tried


def run_paid(
    agent: PaidAgent[Assignment],
    spec: PaidSpec,
    assigned: Iterable[Assigned],
    context: AgentContext,
) -> Iterator[tuple[Assigned, Trace]]:
    """Run a paid agent on one repository. No run is kept while its retriever is down."""

    def request_of(task_id: str, assignment: Assignment) -> RunRequest[Assignment]:
        commit, repeat = assignment.snapshot.commit, assignment.repeat
        task = task_key(vars(assignment.request), commit, spec.scopes[spec.repo], repeat)
        return RunRequest(
            task_id, assignment, repeat, task, [step.output for step in assignment.seed], commit
        )

    ids = {repo: read_table(Path(path))["task_id"].to_pylist() for repo, path in spec.requests.items()}
    requests = (request_of(*item) for item in assigned)
    for request, trace in Dispatcher(agent, spec, ids, context).results(requests):
        yield (request.task_id, request.assignment), trace


class _Unreadable(Trace):
    """The trace of an unreadable log, which is kept since a setting may be at fault."""


def _api_failure_in(trace: Trace) -> ApiFailure | None:
    if trace.end != "not_run" or isinstance(trace, _Unreadable):
        return None
    return ApiFailure(trace.error or "the log gives no cause", known_cost(trace))


class Dispatcher(Generic[A]):
    """The scheduler of one job's paid runs.

    All but `agent.perform` happens in the main thread, so an interrupted job keeps no run half done.
    """

    def __init__(
        self, agent: PaidAgent[A], spec: PaidSpec, task_ids: TaskIds, context: AgentContext | None = None
    ) -> None:
        self._agent, self._spec, self._settings = agent, spec, spec.settings
        self._runs, self._watch = PaidRuns(spec, task_ids), RetrieverWatch(context)
        self._store, self._spending, self._workers = LogStore(spec.logs), SpendingLog(spec.logs), Workers()
        self._waiting: list[PaidRun[A]] = []
        self._running: list[PaidRun[A]] = []
        self._done: list[tuple[RunRequest[A], Trace]] = []
        self._halt, self._capped = Halt(spec.retry), ""
        self._failures = 0

    def results(self, requests: Iterable[RunRequest[A]]) -> Iterator[tuple[RunRequest[A], Trace]]:
        """Yield a trace for each request, as they finish, and close the agent."""
        with closing(self._agent):
            for run in map(self._runs.of, requests):
                while not self._has_room_for(run):
                    yield from self._step()
                self._waiting.append(run)
                yield from self._step()
            while self._waiting or self._running:
                yield from self._step()

    def _has_room_for(self, run: PaidRun[A]) -> bool:
        begun = [*self._waiting, *self._running]
        is_elsewhere = any(other.request.commit != run.request.commit for other in begun)
        if self._spec.one_snapshot_at_a_time and is_elsewhere:
            return False
        return len(begun) < self._settings.concurrency and all(other.attempts for other in self._waiting)

    def _step(self) -> Iterator[tuple[RunRequest[A], Trace]]:
        advanced = [run for run in self._waiting if self._advance(run)]
        self._waiting = [run for run in self._waiting if run not in advanced]
        self._workers.serve(0 if advanced else _POLL_S)
        done, self._done = self._done, []
        yield from done

    def _advance(self, run: PaidRun[A]) -> bool:
        """Score, refuse or start a waiting run. False if it must go on waiting."""
        if trace := self._stored(run):
            return self._end(run, trace)
        if (
            cause := run.refusal
            or self._halt.cause
            or self._capped
            or self._watch.probe(run.request.assignment)
        ):
            return self._skip(run, cause)
        if time.monotonic() < run.not_before:
            return False
        with self._spending.locked():
            if not (budget := self._claim(run)):
                return False
        run.attempts += 1
        self._running.append(run)
        log, on_main = self._store.draft(run.entry.key), partial(self._on_main, run)
        self._workers.start(
            partial(self._agent.perform, run.request.assignment, log, on_main, budget),
            partial(self._finish, run, budget),
        )
        return True

    def _stored(self, run: PaidRun[A]) -> Trace | None:
        """The run's stored trace, also from a retriever version whose search results were the same."""
        keys, run.earlier_keys = [run.entry.key, *run.earlier_keys], []
        for key in keys:
            if not (log := self._store.find(key)):
                continue
            trace = self._read(run, log)
            if _api_failure_in(trace):
                self._store.set_aside(key)
            elif trace.end == "not_run" or self._searches_match(run, key, log):
                with self._spending.locked():
                    self._spending.confirm(replace(run.next_attempt(), key=key, usd=trace.usd))
                return trace
            elif key == run.entry.key and not run.refusal:
                self._store.set_aside(key)
        return None

    def _searches_match(self, run: PaidRun[A], key: str, log: Path) -> bool:
        if self._spec.replayed:
            is_known = Path(self._spec.replayed, f"{run.entry.key}-{key}").exists()
        else:
            is_known = key == run.entry.key or self._spending.has_kept(key, run.entry.series)
        replay = partial(self._agent.searches_match, run.request.assignment, log)
        if matches := is_known or self._watch.during(run, replay):
            self._note_replayed(run, key)
        return matches

    def _note_replayed(self, run: PaidRun[A], key: str) -> None:
        if self._spec.replayed and not (mark := Path(self._spec.replayed, f"{run.entry.key}-{key}")).exists():
            write_text(mark, "")

    def _claim(self, run: PaidRun[A]) -> LoggedBudget | None:
        live, key = self._spending.in_flight(), run.entry.key
        if (
            len(live) >= self._settings.concurrency
            or any(e.key == key for e in live)
            or self._store.find(key)
        ):
            return None
        entry, limited, share = run.next_attempt(), self._agent.limited, None
        reserved = 0 if limited == "by_request" else self._spending.highest_cost(entry.series)
        if cap := self._runs.cap:
            # Until a run has finished nothing says what one costs, so the first goes alone.
            if any(not self._spending.costs(other.series) for other in live):
                return None
            if refusal := cap.refusal(self._spending, entry, run.place):
                # Runs in flight may cost less than was set aside for them.
                self._capped = "" if live else f"spending cap: {refusal}"
                return None
            if limited == "by_run":
                share, reserved = cap.share(self._spending, entry.series, self._settings.concurrency)
            # A run that could pass the cap starts only when no other is in flight.
            if live and (limited == "not" or reserved < 2 * (share or 0)):
                return None
        self._spending.open(entry := replace(entry, reserved=reserved))
        return LoggedBudget(self._spending, entry, self._settings.max_usd, share, self._workers.on_main)

    def _on_main(self, run: PaidRun[A], function: Callable[[], T], /) -> T:
        return self._workers.on_main(partial(self._watch.during, run, function))

    def _finish(self, run: PaidRun[A], budget: LoggedBudget, error: BaseException | None) -> None:
        self._running.remove(run)
        trace = Trace() if error else self._read(run, self._store.drafted(run.entry.key))
        if isinstance(error := error or _api_failure_in(trace), ApiFailure):
            self._settle(budget, "lost", error.usd)
            self._retry(run, error)
        elif isinstance(error, CannotPay):
            self._settle(budget, "lost", None)
            self._capped = f"spending cap: {error}"
            self._skip(run, self._capped)
        elif error:
            self._settle(budget, "lost", None)
            self._give_up(run, describe_error(error))
        elif run.refusal:
            self._settle(budget, "lost", trace.usd)
            self._skip(run, run.refusal)
        elif budget.share and (trace.usd or 0) >= budget.share - _SHARE_PRECISION and trace.end != "answered":
            self._settle(budget, "lost", trace.usd)
            self._waiting.insert(0, run)  # the cap may have room for a larger share
        else:
            about = {"arm": self._spec.arm, "task_id": run.request.task_id, "repeat": run.request.repeat}
            self._store.keep(run.entry.key, about)
            self._note_replayed(run, run.entry.key)
            is_unpriced = self._runs.cap and trace.usd is None and trace.end not in ("failed", "cut_off")
            self._settle(budget, "unpriced" if is_unpriced else "kept", trace.usd)
            self._failures = 0
            self._end(run, trace)

    def _settle(self, budget: LoggedBudget, state: State, usd: float | None) -> None:
        """Enter an attempt's final cost in the spending log. `usd` is the cost that the run reported."""
        entry = budget.entry
        if self._agent.limited == "by_request":
            entry = replace(entry, reserved=0, doubtful=entry.doubtful + entry.reserved)
            if state != "lost" and usd is None:  # a part of its cost must not pass for the whole
                entry = replace(entry, usd=None, doubtful=entry.doubtful + (entry.usd or 0))
            usd = entry.usd
        is_unknown = usd is None and state != "unpriced" and not self._spending.costs(entry.series)
        if self._runs.cap and self._agent.limited == "not" and is_unknown:
            self._halt.call(f"spending cap: {NO_COST}")
        self._store.discard(entry.key)
        with self._spending.locked():
            self._spending.settle(entry, state, usd)

    def _retry(self, run: PaidRun[A], failure: ApiFailure) -> None:
        if failure.final or run.attempts > self._settings.retries:
            self._give_up(run, f"API failure: {' '.join(str(failure).split())}", failure.final)
            return
        pause = max(self._settings.backoff_s * 2 ** (run.attempts - 1), failure.retry_after_s or 0)
        run.not_before = time.monotonic() + pause
        self._waiting.insert(0, run)

    def _give_up(self, run: PaidRun[A], cause: str, final: bool = False) -> None:
        self._failures += 1
        if final or self._failures >= _FAILURES_IN_A_ROW:
            self._halt.call(cause)
        self._skip(run, cause)

    def _read(self, run: PaidRun[A], log: Path) -> Trace:
        try:
            return self._agent.read(run.request.assignment, log)
        except Exception as error:
            cause = f"log {log.parent.name} cannot be read: {describe_error(error)}"
            return _Unreadable(end="not_run", error=cause)

    def _skip(self, run: PaidRun[A], cause: str) -> bool:
        return self._end(run, Trace(end="not_run", error=cause))

    def _end(self, run: PaidRun[A], trace: Trace) -> bool:
        self._done.append((run.request, trace))
        return True


class Workers:
    """Worker threads that can hand calls back to the main thread.

    They are daemons, so that an interrupted job need not wait for a slow reply.
    """

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def start(self, work: Callable[[], None], then: Callable[[BaseException | None], None]) -> None:
        """Run `work` in a thread, and then `then` in the main thread, with what `work` raised."""

        def run() -> None:
            try:
                work()
            except BaseException as error:
                self._calls.put(partial(then, error))
            else:
                self._calls.put(partial(then, None))

        threading.Thread(target=run, daemon=True).start()

    def on_main(self, function: Callable[[], T], /) -> T:
        future: Future[T] = Future()

        def call() -> None:
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

        self._calls.put(call)
        return future.result()

    def serve(self, wait_s: float) -> None:
        """Run the threads' pending calls in the main thread, waiting up to `wait_s` for the first."""
        with suppress(Empty):
            self._calls.get(timeout=wait_s)()
        for _ in range(self._calls.qsize()):
            self._calls.get()()
