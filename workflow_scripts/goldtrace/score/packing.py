"""Pack ranked files into a token budget, as they would be handed to a model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from goldtrace.index.tokens import count_tokens
from goldtrace.io.text import split_lines

_CUT_MARK = "...[truncated]"


@dataclass
class Excerpt:
    """The text of one file, or of some of its lines, as a model would be given it."""

    path: str
    numbers: Sequence[int]
    """The line numbers of `text`'s lines. A closing cut mark has none."""
    text: str

    @cached_property
    def tokens(self) -> int:
        return count_tokens(self.text)

    @cached_property
    def distinct_lines(self) -> frozenset[str]:
        return frozenset(map(str.strip, self.text.split("\n"))) - {"", _CUT_MARK}

    def lines_within(self, tokens: int) -> Sequence[int]:
        """The lines that are at least begun after `tokens` tokens."""
        if tokens >= self.tokens:
            return self.numbers
        for count, line in enumerate(self.text.split("\n")):
            if tokens <= 0:
                return self.numbers[:count]
            tokens -= count_tokens(line)
        return self.numbers


class Packed(NamedTuple):
    excerpt: Excerpt
    content_tokens: int
    all_tokens: int
    """With the header line and the separator."""


def file_excerpt(path: str, text: str, max_chars: int | None) -> Excerpt:
    text = text.replace("\r\n", "\n")
    body = text.strip()
    first = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
    kept = body[:max_chars].rstrip()
    numbers = range(first, first + kept.count("\n") + bool(kept))
    return Excerpt(path, numbers, kept if kept == body else f"{kept}\n{_CUT_MARK}")


def span_excerpt(path: str, text: str, spans: Iterable[tuple[int, int]]) -> Excerpt:
    lines = split_lines(text)
    numbers = list(dict.fromkeys(n for start, end in spans for n in range(start, min(end, len(lines)) + 1)))
    return Excerpt(path, numbers, "\n".join(lines[number - 1] for number in numbers))


def pack(excerpts: Iterable[Excerpt], budget: int) -> Iterator[Packed]:
    """Fit excerpts into a token budget, in order.

    Each costs a `### path` line, its text and one separator. The one that overflows is cut and is last.
    """
    for excerpt in excerpts:
        header = count_tokens(f"### {excerpt.path}")
        cost = min(header + excerpt.tokens + bool(excerpt.tokens), budget)
        yield Packed(excerpt, max(0, min(excerpt.tokens, cost - header)), cost)
        budget -= cost
        if budget == 0:
            return
