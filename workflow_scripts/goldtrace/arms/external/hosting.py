"""The base classes of arms whose retriever runs in another process: check out, start, wait, ask, restart."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from goldtrace.arms.external import cleanup, freshness
from goldtrace.arms.external.answers import Locator, Order, Reader, RetrieverReply
from goldtrace.arms.external.checkout import Checkout, Move
from goldtrace.arms.external.freshness import Gate, reported_size
from goldtrace.arms.external.program import Program
from goldtrace.arms.external.settings import Call, Hosted, Ready, typed
from goldtrace.arms.external.templates import filled, request_values
from goldtrace.arms.external.transports import json_reply, opened_workspace, stopping_on_fault
from goldtrace.arms.faults import COULD_NOT_START, Fault, NotReady, Overdue, deadline
from goldtrace.arms.harness import Harness
from goldtrace.arms.protocol import Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.io.git.repository import Repository
from goldtrace.io.ids import stable_id
from goldtrace.io.text import decode

S = TypeVar("S", bound=Hosted)

_SEARCH_KEYS = ("id", "query", "title", "body", "diff", "given", "want", "limit")
_WARM_UP_FILES = 10


class Renewal(IntEnum):
    """What it takes to make a retriever forget the snapshot before."""

    NOTHING = 0
    RESTART = 1
    WIPE = 2
    """A restart, with its state folder emptied and a new checkout."""


class HostedArm(ABC, Generic[S]):
    """An arm whose retriever runs in another process. A subclass says how to start and query it."""

    order: Order = "output"
    last_ms: float | None = None
    snapshot: Snapshot
    has_prose = False
    """Whether it answers in words, as for a model, so that words in place of results are an error."""
    is_remote = False
    """Whether it runs by itself, so that it cannot be restarted."""
    is_untold = False
    """Whether it keeps running, and nothing tells it that the checkout has moved."""
    shared: Sequence[Path] = ()
    """Folders that are the same for every version of the retriever, even inside its working copy."""

    def __init__(self, settings: S, context: Harness) -> None:
        assert context.site and context.site.builds
        self.settings, self.context, self.site = typed(settings), context, context.site
        self._ready = self.settings.ready or Ready()
        with ExitStack() as self._resources:
            checkout = self.claim(self._resources)
            self.workspace, self.tracker = opened_workspace(
                self.settings, self.site, self._resources, self.shared, checkout
            )
            self._repository = self._resources.enter_context(Repository(self.site.location))
            self._resources = self._resources.pop_all()
        self._checkout = Checkout(self._repository, self.workspace.checkout)
        self._commit: str | None = None
        self._move = Move([], [], {})
        self._is_running = self._is_prepared = False
        self._startup_fault: Fault | None = None
        self._startup_failures = 0
        self._renewal = Renewal.RESTART if self.settings.restart else Renewal.NOTHING
        self._fills_slowly = True
        """Whether its index may be incomplete when it first answers. Its first start shows that."""
        self._former_paths: set[str] = set()
        self._former_blobs: dict[str, set[str]] = {}
        self._stale: NotReady | None = None
        self._latest_gate: Gate | None = None

    def claim(self, resources: ExitStack) -> Path | None:
        """Lock what must not be shared with another job. Returns the checkout's folder, if it is set."""
        return None

    def start(self) -> None:
        """Start the retriever, if it is one that keeps running."""

    def stop(self) -> None:
        """Close what `start` opened."""

    def show(self, move: Move, is_first: bool) -> None:
        """Tell a running retriever that the checkout has moved."""

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        raise Fault(f"a command has no tool '{tool}'")

    @abstractmethod
    def search(self, values: Mapping[str, Any]) -> Any:
        """The raw answer to the request whose placeholders have these `values`."""

    def prepare(self, snapshot: Snapshot) -> None:
        if self._stale:
            raise self._stale
        is_new, self.snapshot = snapshot.commit != self._commit, snapshot
        if self._startup_fault and (not is_new or self._startup_failures >= self._ready.give_up_after):
            raise self._startup_fault
        if is_new:
            if self._renewal or self.is_untold:
                self._shut_down()
            self._move, self._commit = self._checkout.move_to(snapshot.commit), snapshot.commit
            self._former_paths.update(self._move.removed)
            for path, blob in self._move.before.items():
                self._former_blobs.setdefault(path, set()).add(blob)
            if self._renewal is Renewal.WIPE:
                self._wipe()
            self.workspace.values |= {"repo": self.site.repo, "commit": snapshot.commit}
            locate = self._locator(lambda path: snapshot.place(path) is not None)
            self._read = Reader(self.settings.results, locate, self.has_prose)
        if is_new or not self._is_prepared:
            try:
                self._get_ready(snapshot)
            except Fault as fault:
                self._startup_fault, self._startup_failures = fault, self._startup_failures + 1
                raise
            self._is_prepared, self._startup_fault, self._startup_failures = True, None, 0

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        while True:
            with stopping_on_fault(self.workspace, self._shut_down):
                reply = self._answer(request)
            if not (sign := self._sign_of_stale_index(reply)):
                break
            self._renew(sign)
        self.tracker.require_own_version()
        if self.order == "output" and reply.is_unsorted():
            self.context.note("answers_sorted", "their hits were not in the order of their scores")
        return reply.ranking(self.order)

    def require_served(self, snapshot: Snapshot, paths: Sequence[str]) -> None:
        """Raise `NotReady` unless the retriever finds the freshness gate's share of these files."""
        self.prepare(snapshot)
        known = (path for path in paths if snapshot.place(path) is not None)
        wanted = [found for path in known if (found := freshness.probe(snapshot, path, self._ready.depth))]
        gate = self._gate()
        try:
            with stopping_on_fault(self.workspace, self._shut_down), deadline(self._ready.timeout_s):
                gate.wait(wanted, "gold files of the dev split")
        except Overdue:
            raise NotReady(self.workspace.redacted(gate.waiting_for)) from None

    def hurry(self, timeout_s: float) -> None:
        """For a request outside a run: wait only this long to be ready, and have the gate sample no file."""
        self._ready = replace(self._ready, timeout_s=timeout_s, sample=0)

    def waiting(self) -> str | None:
        cause = self._latest_gate.waiting_for if self._latest_gate and self.settings.is_gated else ""
        return self.workspace.redacted(f"waiting: {cause}") if cause else None

    def close(self) -> None:
        with self._resources:
            self._shut_down()

    def _locator(self, has: Callable[[str], bool]) -> Locator:
        return Locator(has, (str(self.workspace.checkout), self.settings.results.root))

    def _sign_of_stale_index(self, reply: RetrieverReply) -> str | None:
        """What shows that an answer came from another snapshot, if anything does."""
        snapshot = self.snapshot
        if unknown := {found.path for found in reply.found if snapshot.place(found.path) is None}:
            # A service may have indexed any commit, and the others have seen only this job's.
            others = set(self.context.matrices.index.paths) if self.is_remote else self._former_paths
            for place in filter(None, map(self._locator(others.__contains__), sorted(unknown))):
                if not os.path.lexists(self.workspace.checkout / place.path):
                    return f"it returned {place.path}, a file of another snapshot"

        def earlier(path: str) -> str:
            blobs = self._former_blobs.get(path, ()) if snapshot.place(path) is not None else ()
            return "\n".join(decode(self._repository.read(blob) or b"") for blob in blobs)

        path = freshness.outdated_file(reply.found, snapshot, earlier)
        return path and f"it quoted {path} as an earlier snapshot had it"

    def _renew(self, sign: str) -> None:
        """Take the next remedy for a stale index, now and for each later snapshot, or else give up."""
        if self.is_remote or self._renewal is Renewal.WIPE:
            remedy = "set `index` to what updates it, or " + (
                "use --one-snapshot" if self.is_remote else "have it keep its index in {state}"
            )
            self._stale = NotReady(f"its index is stale ({sign}); {remedy}")
            raise self._stale
        self._renewal = Renewal(max(self._renewal, self.is_untold) + 1)
        self._shut_down()
        if self._renewal is Renewal.WIPE:
            self._wipe()
        remedy = "its index was removed" if self._renewal is Renewal.WIPE else "it was restarted"
        self.context.note("stale_index", f"{remedy} for each snapshot from then on")
        self.prepare(self.snapshot)

    def _wipe(self) -> None:
        for folder in (self.workspace.state, self.workspace.checkout):
            cleanup.empty(folder)
        self._checkout = Checkout(self._repository, self.workspace.checkout)
        self._checkout.move_to(self.snapshot.commit)

    def _get_ready(self, snapshot: Snapshot) -> None:
        gate, sample = self._gate(), self._sample(snapshot) if self.settings.is_gated else []
        self._latest_gate = gate
        gate.waiting_for, is_first = "it has not answered since it started", not self._is_running
        try:
            with stopping_on_fault(self.workspace, self._shut_down), deadline(self._ready.timeout_s):
                if is_first:
                    self.start()
                    self._is_running = True
                gate.waiting_for = "its index step has not ended"
                self.show(self._move, is_first)
                if self.settings.index:
                    self._perform(self.settings.index)
                if self.settings.is_gated:
                    self.context.note("probes_missed", "few enough to pass", len(gate.wait(sample)))
                elif self.is_untold:
                    self._warm_up(gate)
        except Overdue:
            if self.settings.is_gated:
                raise NotReady(self.workspace.redacted(gate.waiting_for)) from None
            raise Fault(f"{COULD_NOT_START}: no answer within {self._ready.timeout_s:g} s") from None
        except Fault as fault:
            self._shut_down()
            raise Fault(f"{COULD_NOT_START}: {fault}") from None

    def _warm_up(self, gate: Gate) -> None:
        """Search a new server, so that one which indexes at its first request does so in index time."""
        settings = replace(self._ready, sample=_WARM_UP_FILES if self._fills_slowly else 1)
        probes = freshness.sample(self.snapshot, settings, (), str)
        if self._fills_slowly:
            self._fills_slowly = gate.settle(probes)
        else:
            gate.look_for(probes)

    def _sample(self, snapshot: Snapshot) -> list[freshness.Probe]:
        def earlier(path: str) -> str:
            blob = self._move.before.get(path)
            return decode(self._repository.read(blob) or b"") if blob else ""

        return freshness.sample(snapshot, self._ready, set(self._move.written), earlier)

    def _gate(self) -> Gate:
        def size(status: Call) -> object:
            return reported_size(self._perform(status), status.size)

        return Gate(
            self._ready,
            partial(size, self.settings.status) if self.settings.status else None,
            lambda line: self._answer(Request(stable_id("probe", line), line, limit=self._ready.depth)).found,
        )

    def _answer(self, request: Request) -> RetrieverReply:
        values, started = self.workspace.values | request_values(request), time.perf_counter()
        try:
            self.workspace.transcript.reply = None
            answer = self.workspace.transcript.reply = self.search(values)
        finally:
            self.last_ms = (time.perf_counter() - started) * 1000  # reading the answer is not its time
        return self._read(answer)

    def _perform(self, call: Call) -> Any:
        if call.tool:
            return self.call(call.tool, filled(call.arguments, self.workspace.values))
        return self.workspace.start(call.command).whole_output()

    def _shut_down(self) -> None:
        self._is_running = self._is_prepared = False
        try:
            self.stop()
        finally:
            self.workspace.end_processes()


class JsonLinesArm(HostedArm[S]):
    """An arm whose retriever is one process, which answers each line of JSON with another."""

    order: Order = "score"
    _program: Program | None = None

    @abstractmethod
    def command(self) -> Sequence[str]: ...

    def start(self) -> None:
        self._program = self.workspace.start(self.command(), has_stdin=True)

    def stop(self) -> None:
        if self._program:
            self._program.stop()
        self._program = None

    def show(self, move: Move, is_first: bool) -> None:
        changes = {"changed": None, "removed": None}
        self.call("snapshot", changes if is_first else {"changed": move.written, "removed": move.removed})

    def search(self, values: Mapping[str, Any]) -> Any:
        return self.call("search", {key: values[key] for key in _SEARCH_KEYS})

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        assert self._program
        if self._program.discard_output():
            self.context.note("output_ignored", "nothing had been asked")
        return json_reply(self.workspace, self._program, tool, arguments)
