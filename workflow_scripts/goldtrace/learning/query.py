"""Parse a request into its parts, whether it is a title, an issue, a diff or a test's output."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from goldtrace.arms.protocol import Request
from goldtrace.index.mentions import identifiers, mentions
from goldtrace.index.stems import stems
from goldtrace.index.words import STOPWORDS, terms_of, words
from goldtrace.learning.stack_traces import is_test_output, read_trace, without_log_noise

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+[\d,]+ @@(.*)")
_NEAR = 2  # lines of context that count as part of a change

Weights = dict[str, float]

MAX_CHARS = 12_000  # of the body, and of the diff's changed lines
_MAX_TERMS = 150  # of one view
# What issue templates and commit trailers add: comments, check boxes and signatures.
_COMMENT = re.compile(r"<!--.{0,2000}?-->|^(?:[\w-]+-by:| *[-*] \[[xX]\]) .*?$", re.S | re.M)
_LONG_PLACE = re.compile(r"(?<![\w.~/-])(?:https?:/|~)?(?:/[\w@+.%=?&#-]+){2,}(?=/[\w.-])")
_COMMIT_TYPE = re.compile(r"^(?:fix|feat|chore|refactor|perf|style|build)(?=[(:!])", re.I)
_QUALIFIED = re.compile(r"\b\w+(?:(?:\.|::|/)\w+)+")
_BLOCK = re.compile(r"```.*?(?:```|\Z)|^(?: {4}|\t|>>> |\.\.\. |In \[)[^\n]*", re.S | re.M)
_ERROR = re.compile(r"(?:(?:Error|Exception|Warning|panic|\berror)(?:\[\w+\])?: |panicked at )(.+)")
_OPENING_CHARS = 400
_TEST_WORD = re.compile(r"(?<![a-z])[Tt]ests?_?|_[Tt]est\b")


class DiffChanges(NamedTuple):
    added: str
    removed: str
    near: str
    """Hunk headings, and the lines next to those changed."""
    lines: list[int]
    """Where it changes the old file."""


def read_change(diff: str) -> DiffChanges:
    rows = [row for row in diff.split("\n") if not row.startswith(("+++ ", "--- ", "diff --git"))]
    changed = [at for at, row in enumerate(rows) if row.startswith(("+", "-"))]
    close = {at + step for at in changed for step in range(-_NEAR, _NEAR + 1)}
    near, lines, number = [], [], 0
    for at, row in enumerate(rows):
        if header := _HEADER.match(row):
            number = int(header[1])
            near.append(header[2])
            continue
        # An excerpt with no changed line is about all of its lines.
        if row.startswith(("+", "-")) or not changed:
            lines.append(number)
        if not row.startswith(("+", "-")) and (at in close or not changed):
            near.append(row)
        number += bool(number) and not row.startswith("+")
    added, removed = ("\n".join(rows[at][1:] for at in changed if rows[at][0] == mark) for mark in "+-")
    return DiffChanges(added, removed, "\n".join(near), sorted(set(lines) - {0}))


class Query:
    def __init__(self, request: Request) -> None:
        self.request, self.want, self.given = request, request.want, request.given
        body = without_log_noise(_COMMENT.sub("", request.body))
        self.change = read_change(request.diff)
        self.is_cut = max(len(body), len(self.change.added), len(self.change.removed)) > MAX_CHARS
        if len(body) > MAX_CHARS:
            body = f"{body[: MAX_CHARS // 2]}\n{body[-MAX_CHARS // 2 :]}"
        written = f"{request.title}\n{body}"
        self.trace = read_trace(written)
        self.is_test_output = is_test_output(request.title, self.trace)
        self.failing = "\n".join(_TEST_WORD.sub(" ", name) for name in self.trace.failing[:8])
        self.missing = "\n".join(self.trace.missing[:8])
        self.title = _COMMIT_TYPE.sub("", request.title)
        """For a test's output, what failed: the command says little."""
        if self.is_test_output:
            self.title = "\n".join((self.failing, self.missing, *self.trace.owners[:4]))
        self.body = _LONG_PLACE.sub(" ", body)
        self.prose = f"{self.title}\n{self.body}"
        self.opening = " ".join(_BLOCK.sub(" ", self.body).split())[:_OPENING_CHARS]
        """The first sentences outside code blocks, which mostly say what is wrong."""
        self.errors = "\n".join(_ERROR.findall(self.body)[-3:])
        self.changed = f"{self.change.added[:MAX_CHARS]}\n{self.change.removed[:MAX_CHARS]}"
        self.mentions = mentions(written)
        self.title_mentions = mentions(request.title)
        self.qualified = [re.split(r"\.|::|/", name) for name in dict.fromkeys(_QUALIFIED.findall(written))]
        self.identifiers = identifiers(self.prose)


def stems_in(text: str) -> Weights:
    """The stems of `text`, whole and split, each weighing 1 + the logarithm of its count."""
    return _damped(stem for word in words(text) for stem in stems_of(word))


def whole_stems(names: Iterable[str]) -> Weights:
    return _damped(stem for name in names for stem in stems_of(name)[:1])


def phrases(text: str) -> Weights:
    """Neighbouring words run together, as an identifier would spell them."""
    plain = [word.casefold() for word in words(text)]
    pairs = [first + second for first, second in pairwise(plain)]
    triples = [pair + third for pair, third in zip(pairs, plain[2:], strict=False)]
    return dict.fromkeys(stems(pairs[:_MAX_TERMS] + triples[:_MAX_TERMS]), 1.0)


def merged(*views: tuple[float, Weights]) -> Weights:
    total: Weights = {}
    for share, view in views:
        for stem, weight in view.items():
            total[stem] = total.get(stem, 0) + share * weight
    return total


@lru_cache(maxsize=100_000)
def stems_of(word: str) -> list[str]:
    """A word's stem, and then those of its parts."""
    return stems(term for term in terms_of(word) if term not in STOPWORDS and not term.isdigit())


def _damped(found: Iterable[str]) -> Weights:
    return {stem: 1 + math.log(count) for stem, count in Counter(found).most_common(_MAX_TERMS)}
