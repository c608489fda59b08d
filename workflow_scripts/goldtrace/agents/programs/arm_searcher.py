"""Any retriever arm, asked and answering as `goldtrace search` is, from a worker thread."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace

from goldtrace.agents.protocol import Assignment, OnMain, Search
from goldtrace.arms.faults import Fault
from goldtrace.arms.protocol import Request
from goldtrace.arms.results import Found, Result, snippets
from goldtrace.arms.searching import BUDGET, LIMIT, checked_request
from goldtrace.errors import InputError
from goldtrace.tasks import Want


@dataclass(frozen=True)
class ArmSearcher:
    ask: Search
    assignment: Assignment
    on_main: OnMain
    root: str
    """Where the agent sees the snapshot."""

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
        try:
            return self.on_main(lambda: self._found(replace(request, id=self.assignment.request.id), budget))
        except Fault:
            # Its cause is in the run's notes, and may name folders that the agent is not to know of.
            raise InputError("the search failed; try again, or use another tool") from None

    def _found(self, request: Request, budget: int) -> Found:
        snapshot = self.assignment.snapshot
        hits = self.ask(snapshot, request)[: request.limit]
        excerpts = snippets(hits, snapshot.text, request.text, budget)
        results = [
            Result(hit.path, hit.score or 0.0, list(hit.spans), excerpt, [])
            for hit, excerpt in zip(hits, excerpts, strict=True)
        ]
        return Found(results, 0.0, False)
