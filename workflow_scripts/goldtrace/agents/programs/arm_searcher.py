"""Any retriever arm, asked and answering as `goldtrace search` is, from a worker thread."""

import json
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from goldtrace.agents.protocol import Assignment, OnMain, Search
from goldtrace.arms.faults import Fault
from goldtrace.arms.protocol import Request
from goldtrace.arms.search import BUDGET, LIMIT, Found, Result, checked_request, snippets
from goldtrace.errors import InputError
from goldtrace.tasks.candidate import Want

SEARCHES = "searches.jsonl"
"""Beside a run's log: each search's arguments and results."""


@dataclass(frozen=True)
class ArmSearcher:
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
        want: Want = "source",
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
