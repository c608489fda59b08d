"""Interactive search, for people and agents: the request, the results and how they are printed."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from goldtrace.arms.protocol import Hit, Request
from goldtrace.errors import InputError, nearest
from goldtrace.index.tokens import count_tokens
from goldtrace.index.words import terms, terms_of, words
from goldtrace.io.text import printable, split_lines
from goldtrace.tasks.candidate import Want
from goldtrace.tasks.queries import fitted_query

_MAX_LINES, _MAX_LINE_CHARS = 16, 200
_SHARES = 3  # a snippet takes at most one in this many of the budget's tokens
_LEAST_TOKENS = 40

SearchWant = Literal["any", "source", "tests", "related", "docs", "config"]

LIMIT, BUDGET = 10, 1000
# Paid runs are kept under these words, so a change to them costs users money.
DESCRIPTION = (
    "Find the files and lines of this repository that a task needs, best first. `query` is an issue, a "
    "question, a stack trace or a failing test's output; with `body`, it is only the title. For what else "
    "must change with some files, name them in `given` and set `want` to related, or to tests for their "
    "tests; `diff` defaults to their uncommitted changes. `limit` counts files, `budget` tokens of snippets."
)
EVERYDAY_DESCRIPTION = (
    f"{DESCRIPTION} A bare name gives its definition. Docs and config files are among the results where they "
    "fit; set `want` to docs or config for only those, or to source for code first."
)


@dataclass(frozen=True)
class Result:
    path: str
    score: float
    spans: list[tuple[int, int]]
    """Inclusive line ranges, best first."""
    snippet: str
    """Numbered lines of the first span; empty past the budget."""
    reasons: list[str]


@dataclass(frozen=True)
class Found:
    results: list[Result]
    confidence: float
    """The model's chance that a right file is among the first five."""
    unsure: bool
    withheld: int = 0
    """How many of the folder's files were not searched, because they hold secrets."""

    def render(self, shown: Callable[[str], str] = str) -> str:
        """The results as text. `shown` gives each path as it is to be printed."""
        lines = [f"Unsure (confidence {self.confidence:.2f}): these may be wrong."] if self.unsure else []
        if not self.results:
            lines = ["No file matches the query."]
        for result in self.results:
            line = result.snippet.partition(":")[0] or (result.spans[0][0] if result.spans else 1)
            why = f"  ({'; '.join(result.reasons)})" if result.reasons else ""
            lines.append(printable(f"{shown(result.path)}:{line}{why}"))
            lines += [f"  {row}" for row in result.snippet.split("\n") if row]
        if self.withheld:
            lines.append(withheld_line(self.withheld))
        return "\n".join(lines)


def withheld_line(count: int) -> str:
    return f"Withheld: {'1 file that holds' if count == 1 else f'{count:,} files that hold'} secrets."


def snippets(
    hits: Sequence[Hit],
    text_of: Callable[[str], str],
    query: str,
    budget: int,
    from_top: Collection[str] = (),
) -> list[str]:
    """A snippet for each hit, in order, until `budget` tokens are spent.

    That of a path in `from_top` begins with its span, and any other near the line that matches best.
    """
    wanted, found, left = set(terms(query)), [], budget
    for hit in hits:
        if left < min(_LEAST_TOKENS, budget) or not left:
            break
        start, end = hit.spans[0] if hit.spans else (1, 0)
        lines = split_lines(text_of(hit.path))[start - 1 : end]
        room = min(left, max(budget // _SHARES, _LEAST_TOKENS))
        found.append(_excerpt(lines, start, set() if hit.path in from_top else wanted, room))
        left -= count_tokens(found[-1])
    return found + [""] * (len(hits) - len(found))


def _excerpt(lines: Sequence[str], first: int, wanted: set[str], room: int) -> str:
    """The lines from just before the one that has most of the `wanted` terms."""
    lines = [line[:_MAX_LINE_CHARS].rstrip().expandtabs(2) for line in lines]
    by_line = list(map(words, lines))
    held = {word: wanted.intersection(terms_of(word)) for word in set().union(*by_line)}
    matches = [len(set().union(*map(held.__getitem__, own))) for own in by_line]
    start = max(matches.index(max(matches)) - 2, 0) if lines else 0
    chosen = [(number, line) for number, line in enumerate(lines[start:], first + start) if line][:_MAX_LINES]
    indent = min((len(line) - len(line.lstrip()) for _, line in chosen), default=0)
    rows = []
    for number, line in chosen:
        row = printable(f"{number}: {line[indent:]}")
        if (room := room - count_tokens(row)) < 0:
            break
        rows.append(row)
    return "\n".join(rows)


class Searches(Protocol):
    """A searcher: the search index of a folder, or an arm that serves an agent."""

    def files(self) -> int: ...

    def search(
        self,
        query: str = "",
        body: str | None = None,
        diff: str = "",
        given: Sequence[str] = (),
        want: SearchWant = ...,
        limit: int = LIMIT,
        budget: int = BUDGET,
    ) -> Found: ...


def ranker_want(want: SearchWant) -> Want:
    """What a ranker is asked for. It knows only what tasks can want."""
    return want if want == "tests" or want == "related" else "source"


def checked_request(
    query: str, body: str | None, diff: str, given: tuple[str, ...], want: SearchWant, limit: int, budget: int
) -> Request:
    """Build a request from a search's arguments, or raise `InputError`.

    Without `body`, the lines of `query` after its first are the body.
    """
    if want not in get_args(SearchWant):
        raise InputError(f"cannot want '{want}'; {nearest(want, get_args(SearchWant))}")
    if limit < 1 or budget < 0:
        raise InputError("the limit must be 1 or more, and the budget 0 or more")
    if body is None:
        query, _, body = query.strip().partition("\n")
    request = Request("", *fitted_query(query, body, diff), given, ranker_want(want), limit)
    if not request.text.strip():
        raise InputError("nothing to search for; give a query or a file that you already have")
    return request
