"""A search as a person or an agent asks for it, whatever answers it."""

from collections.abc import Sequence
from typing import Protocol, get_args

from goldtrace.arms.protocol import Request
from goldtrace.arms.results import Found
from goldtrace.errors import InputError, nearest
from goldtrace.tasks import Want
from goldtrace.text.cutting import fitted_query

LIMIT, BUDGET = 10, 1000
DESCRIPTION = (
    "Find the files and lines of this repository that a task needs, best first. `query` is an issue, a "
    "question, a stack trace or a failing test's output; with `body`, it is only the title. For what else "
    "must change with some files, name them in `given` and set `want` to related, or to tests for their "
    "tests; `diff` defaults to their uncommitted changes. `limit` counts files, `budget` tokens of snippets."
)


class Searches(Protocol):
    def files(self) -> int: ...

    def search(
        self,
        query: str = "",
        body: str | None = None,
        diff: str = "",
        given: Sequence[str] = (),
        want: Want = "source",
        limit: int = LIMIT,
        budget: int = BUDGET,
    ) -> Found: ...


def checked_request(
    query: str, body: str | None, diff: str, given: tuple[str, ...], want: Want, limit: int, budget: int
) -> Request:
    """Without `body`, the lines of `query` after its first are the body."""
    if want not in get_args(Want):
        raise InputError(f"cannot want '{want}'; {nearest(want, get_args(Want))}")
    if limit < 1 or budget < 0:
        raise InputError("the limit must be 1 or more, and the budget 0 or more")
    if body is None:
        query, _, body = query.strip().partition("\n")
    request = Request("", *fitted_query(query, body, diff), given, want, limit)
    if not request.text.strip():
        raise InputError("nothing to search for; give a query or a file that you already have")
    return request
