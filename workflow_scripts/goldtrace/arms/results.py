"""What a search returns, and how it reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from goldtrace.arms.protocol import Hit
from goldtrace.text.decoding import split_lines
from goldtrace.text.printing import printable
from goldtrace.text.tokens import count_tokens
from goldtrace.text.words import terms

_MAX_LINES, _MAX_LINE_CHARS = 16, 200
_SHARES = 3  # a snippet takes at most one in this many of the budget's tokens
_LEAST_TOKENS = 40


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
        """`shown` gives each path as it is to be printed."""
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


def snippets(hits: Sequence[Hit], text_of: Callable[[str], str], query: str, budget: int) -> list[str]:
    """One for each hit, in order, until `budget` tokens are spent."""
    wanted, found, left = set(terms(query)), [], budget
    for hit in hits:
        if left < min(_LEAST_TOKENS, budget) or not left:
            break
        start, end = hit.spans[0] if hit.spans else (1, 0)
        lines = split_lines(text_of(hit.path))[start - 1 : end]
        room = min(left, max(budget // _SHARES, _LEAST_TOKENS))
        found.append(_excerpt(lines, start, wanted, room))
        left -= count_tokens(found[-1])
    return found + [""] * (len(hits) - len(found))


def _excerpt(lines: Sequence[str], first: int, wanted: set[str], room: int) -> str:
    """The lines from just before the one that has most of the `wanted` terms."""
    lines = [line[:_MAX_LINE_CHARS].rstrip().expandtabs(2) for line in lines]
    matches = [len(wanted.intersection(terms(line))) for line in lines]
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
