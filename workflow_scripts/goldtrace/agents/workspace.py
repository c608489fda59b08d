"""The text of a snapshot's files, held for searching. What two snapshots share is read once."""

import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

import regex

from goldtrace.agents.tools import ToolError
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.roles import role_of

Kind = Literal["any", "code", "source", "tests"]

_ROLES = {"code": {"source", "test"}, "source": {"source"}, "tests": {"test"}}
_GREP_SECONDS = 20
_role = cache(role_of)


def is_of_kind(path: str, kind: Kind) -> bool:
    return kind == "any" or _role(path) in _ROLES[kind]


class SnapshotText:
    def __init__(self) -> None:
        self._commit = ""
        self._blobs: dict[str, int] = {}
        self._texts: dict[int, tuple[str, str]] = {}

    def matches(
        self, snapshot: Snapshot, pattern: str, is_literal: bool, keep: Callable[[str], bool]
    ) -> Iterator[tuple[str, list[int]]]:
        """Each file with its matching lines. As with `rg -S`, case counts only if `pattern` has a capital."""
        ignores_case = pattern == pattern.lower()
        is_plain = is_literal or regex.escape(pattern) == pattern
        try:
            compiled = regex.compile(regex.escape(pattern) if is_plain else pattern, regex.MULTILINE)
        except (regex.error, RecursionError) as error:
            raise ToolError(f"the pattern is no regular expression ({error}); set literal to true") from None
        limit = time.monotonic() + _GREP_SECONDS
        for path in filter(keep, snapshot.paths):
            text = self._text(snapshot, path)[ignores_case]
            if is_plain and pattern not in text:
                continue
            numbers, line, at = [], 1, 0
            try:
                while at < len(text) and (
                    found := compiled.search(text, at, timeout=max(limit - time.monotonic(), 1e-3))
                ):
                    numbers.append(line := line + text.count("\n", at, found.start()))
                    at, line = text.find("\n", found.start()) + 1 or len(text), line + 1
            except TimeoutError:
                raise ToolError("the search took too long; use a simpler pattern") from None
            if numbers:
                yield path, numbers

    def _text(self, snapshot: Snapshot, path: str) -> tuple[str, str]:
        """As it is, and in lower case."""
        if snapshot.commit != self._commit:
            self._commit, self._blobs = snapshot.commit, snapshot.versions()
            self._texts = {blob: self._texts[blob] for blob in self._texts.keys() & self._blobs.values()}
        if (blob := self._blobs[path]) not in self._texts:
            self._texts[blob] = (text := snapshot.text(path), text.lower())
        return self._texts[blob]
