"""An agent program's searches: answered by a retriever arm, recorded, and replayed to check stored runs."""

import json
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from goldtrace.agents.claude import hooks
from goldtrace.agents.claude.hooks import searched_for
from goldtrace.agents.programs.sandbox import ROOT
from goldtrace.agents.protocol import Assignment, OnMain, OwnTools, Search
from goldtrace.agents.traces.records import HOOK, Trace
from goldtrace.arms.faults import Fault
from goldtrace.arms.protocol import Request
from goldtrace.arms.search import BUDGET, LIMIT, Found, Result, SearchWant, checked_request, snippets
from goldtrace.errors import InputError

SEARCHES = "searches.jsonl"
"""Beside a run's log: each search's arguments and results."""

RecordedSearch = tuple[dict[str, Any], str | None]
"""A search's arguments, and its results as text: empty if there were none, and None if it failed."""

_ARGUMENTS = ("query", "body", "diff", "given", "want", "limit", "budget")
_NO_RESULTS = "No file to suggest."  # as the logs that have no file of searches say it


@dataclass(frozen=True)
class ArmSearcher:
    """A retriever arm with the interface of `goldtrace search`, for use from a worker thread."""

    ask: Search
    assignment: Assignment
    on_main: OnMain
    root: str
    """Where the agent sees the snapshot."""
    record: Callable[[str], None] = lambda line: None
    """Is given a line of `SEARCHES` for each search."""

    def files(self) -> int:
        return len(self.assignment.snapshot)

    def search(
        self,
        query: str = "",
        body: str | None = None,
        diff: str = "",
        given: Sequence[str] = (),
        want: SearchWant = "source",
        limit: int = LIMIT,
        budget: int = BUDGET,
    ) -> Found:
        paths = tuple(posixpath.relpath(posixpath.join(self.root, path), self.root) for path in given)
        request = checked_request(query, body, diff, paths, want, limit, budget)
        asked: dict[str, Any] = {"query": query, "body": body, "diff": diff, "given": paths}
        asked |= {"want": want, "limit": limit, "budget": budget}
        try:
            found = self.on_main(lambda: self._found(replace(request, id=self.assignment.request.id), budget))
        except Fault:
            self.record(json.dumps([asked, None]))
            # Its cause is in the run's notes, and may name folders that the agent is not to know of.
            raise InputError("the search failed; try again, or use another tool") from None
        self.record(json.dumps([asked, found.render() if found.results else ""]))
        return found

    def _found(self, request: Request, budget: int) -> Found:
        snapshot = self.assignment.snapshot
        hits = self.ask(snapshot, request)[: request.limit]
        excerpts = snippets(hits, snapshot.text, request.text, budget)
        results = [
            Result(hit.path, hit.score or 0.0, list(hit.spans), excerpt, [])
            for hit, excerpt in zip(hits, excerpts, strict=True)
        ]
        return Found(results, 0.0, False)


@dataclass(frozen=True)
class ToolRelay:
    """An MCP arm's own tools, for use from a worker thread."""

    tools: OwnTools
    assignment: Assignment
    on_main: OnMain
    root: str
    record: Callable[[str], None] = lambda line: None

    def offer(self) -> dict[str, Any]:
        return self.on_main(lambda: self.tools.offer(self.assignment.snapshot, self.root))

    def call(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        result = self.on_main(lambda: self.tools.relay(self.assignment.snapshot, tool, arguments, self.root))
        self.record(json.dumps([{"tool": tool, "arguments": arguments}, self._text(result)]))
        return result

    def listed(self) -> dict[str, Any]:
        """What is offered. It is recorded too, since other words for a tool make another run."""
        offered = self.offer()
        self.record(json.dumps([{"tool": None}, self._text(offered)]))
        return offered

    def answers_as_before(self, asked: Mapping[str, Any], before: str | None) -> bool:
        now = self.call(asked["tool"], asked["arguments"]) if asked["tool"] else self.offer()
        return self._text(now) == before

    def _text(self, result: Mapping[str, Any]) -> str:
        return json.dumps(result, sort_keys=True).replace(self.root, ROOT)


def recorded_searches(log: Path) -> list[RecordedSearch] | None:
    """The searches stored beside a log, or None for the first release's runs, which have none."""
    file = log.with_name(SEARCHES)
    return [tuple(json.loads(line)) for line in file.read_bytes().splitlines()] if file.is_file() else None


def called_searches(trace: Trace) -> Iterator[RecordedSearch]:
    """The calls to the search tool that a log shows."""
    for step in trace.steps:
        if step.is_retriever and step.action.endswith("__search"):
            arguments = {key: value for key, value in step.arguments.items() if key in _ARGUMENTS}
            yield arguments, None if "error" in step.warnings else step.output.replace(_NO_RESULTS, "")


def hooked_searches(trace: Trace) -> Iterator[RecordedSearch]:
    """The searches that the hook made for a log's greps. It said nothing where it found nothing."""
    opening = hooks.HANDED.partition("{")[0]
    parts = (step.output.partition("\n") for step in trace.steps if step.action == HOOK)
    handed = [(first.removeprefix(opening), rest) for first, _, rest in parts if first.startswith(opening)]
    greps = {searched_for(step.action, step.arguments) for step in trace.steps if not step.warnings}
    silent = [(query, "") for query in sorted(greps - {"", *dict(handed)})]
    for query, results in (*handed, *silent):
        yield {"query": query, "limit": hooks.RESULTS, "budget": hooks.BUDGET}, results


def answers_as_before(searcher: ArmSearcher, searches: list[RecordedSearch]) -> bool:
    for arguments, before in searches:
        try:
            found = searcher.search(**arguments)
        except (InputError, TypeError, AttributeError):  # a model may write arguments of any type
            if before is not None:
                return False
        else:
            if before is None or before.strip() != (found.render().strip() if found.results else ""):
                return False
    return True
