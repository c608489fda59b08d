"""A paid run before it starts: its key, its position among the tasks, and what may keep it from starting."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from goldtrace.agents.paid.allocation import Cap, chosen_tasks
from goldtrace.agents.paid.settings import PaidSpec
from goldtrace.agents.paid.spending import Charge
from goldtrace.agents.paid.store import LogStore, run_key
from goldtrace.agents.protocol import AgentContext, Assignment
from goldtrace.arms.faults import COULD_NOT_START, NOT_READY, Fault
from goldtrace.io.atomic import write_text
from goldtrace.io.retry import Retry

T = TypeVar("T")
A = TypeVar("A")
"""What the agent is given for one run."""
TaskIds = Mapping[str, Sequence[str]]
"""By repository, all the tasks that a pilot is drawn from and a cap is shared over."""


class RunRequest(NamedTuple, Generic[A]):
    """A run that a job asks for."""

    task_id: str
    assignment: A
    repeat: int
    task: str
    """A hash of the task's content and the repeat."""
    seed: Sequence[str] = ()
    commit: str = ""


@dataclass(eq=False)
class PaidRun(Generic[A]):
    """A requested run, with its scheduling state."""

    request: RunRequest[A]
    entry: Charge
    place: int
    """Its task's number among those of the repository that are to run, from 1."""
    refusal: str = ""
    attempts: int = 0
    not_before: float = 0
    earlier_keys: list[str] = field(default_factory=list)
    """Its keys under other versions of the retriever, as far as they are yet to be looked up."""

    def next_attempt(self) -> Charge:
        return Charge(self.entry.key, self.entry.series, self.entry.repo, self.entry.task)


class PaidRuns:
    """Gives one job's requests their keys. The requests must come in the order of their tasks."""

    def __init__(self, spec: PaidSpec, task_ids: TaskIds) -> None:
        settings = spec.settings
        self._series, self._repo, self._pilot = spec.series.current, spec.repo, settings.pilot
        chosen = chosen_tasks(task_ids, self._pilot)
        self._chosen, self._seen = chosen.get(self._repo, set()), set[str]()
        counts = {repo: len(tasks) for repo, tasks in chosen.items()}
        self.cap = None if settings.max_usd is None else Cap(settings.max_usd, spec.repeats, counts)
        store = LogStore(spec.logs)
        for ids in (spec.agent, spec.series):
            if ids.family != ids.current:  # it has a retriever
                store.add_versions(ids.family, ids.versions)
        self._agents = store.versions(spec.agent.family, spec.agent.versions)

    def of(self, request: RunRequest[A]) -> PaidRun[A]:
        key, *earlier = (run_key(agent, request.task, request.seed) for agent in self._agents)
        entry = Charge(key, self._series, self._repo, request.task)
        if self._pilot and request.task_id not in self._chosen:
            return PaidRun(
                request, entry, 0, f"pilot: not one of its {self._pilot} tasks", earlier_keys=earlier
            )
        self._seen.add(request.task_id)
        return PaidRun(request, entry, len(self._seen), earlier_keys=earlier)


class Halt:
    """A flag that stops an arm in all of its jobs, until the next plan reads a new retry file."""

    def __init__(self, retry: Retry) -> None:
        self._retry = retry
        self._file, self._stamp = retry.file.with_name("halt"), f"{retry.token} "

    @property
    def cause(self) -> str:
        written = self._file.read_text(encoding="utf-8") if self._file.is_file() else ""
        return written.removeprefix(self._stamp) if written.startswith(self._stamp) else ""

    def call(self, cause: str) -> None:
        self._retry.ask()
        write_text(self._file, self._stamp + cause.encode(errors="replace").decode())


class RetrieverWatch:
    """Detects a retriever's outages in the harness's notes. An agent sees only that a search failed."""

    def __init__(self, context: AgentContext | None) -> None:
        self._context = context
        self._commit = self._outage = ""

    def probe(self, assignment: object) -> str:
        """Try a free search, and say why the retriever cannot serve this snapshot, if it cannot."""
        if not (self._context and self._context.search and isinstance(assignment, Assignment)):
            return ""
        if assignment.snapshot.commit != self._commit:
            before = self._outages()
            with suppress(Fault):
                self._context.search(assignment.snapshot, assignment.request)
            self._commit, self._outage = assignment.snapshot.commit, self._since(before)
        return self._outage

    def during(self, run: PaidRun[Any], function: Callable[[], T]) -> T:
        before = self._outages()
        try:
            return function()
        finally:
            if outage := self._since(before):
                run.refusal, self._commit = outage, ""

    def _outages(self) -> Counter[str]:
        notes = self._context.harness.notes.items() if self._context else ()
        return Counter({why: n for (_, why), n in notes if why.startswith((COULD_NOT_START, NOT_READY))})

    def _since(self, before: Counter[str]) -> str:
        return next((f"retriever: {why}" for why in self._outages() - before), "")
