"""The tools of an agent on code, for one snapshot. Their docstrings are what a model reads."""

import posixpath
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Annotated, Literal, NamedTuple

import regex
from annotated_types import Ge, MinLen

from goldtrace.agents.protocol import Assignment, Search
from goldtrace.agents.settings import Count
from goldtrace.agents.tools import Toolbox, ToolError
from goldtrace.agents.traces.records import Ref, line_refs
from goldtrace.arms.faults import Fault
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.roles import role_of
from goldtrace.index.tokens import count_tokens
from goldtrace.io.ids import stable_id
from goldtrace.io.text import split_lines
from goldtrace.tasks.candidate import query_text

Kind = Literal["any", "code", "source", "tests"]

_ROLES = {"code": {"source", "test"}, "source": {"source"}, "tests": {"test"}}
_GREP_SECONDS = 20
_role = cache(role_of)

Text = Annotated[str, MinLen(1)]

REVISION = 1
"""The version of the tools' output, in paid runs' keys. A hash of the code would make edits cost money."""
_MAX_LINE_CHARS = 300
_MAX_CALL_TOKENS = 8000


def is_of_kind(path: str, kind: Kind) -> bool:
    return kind == "any" or _role(path) in _ROLES[kind]


@lru_cache(maxsize=4)
def _of_kind(snapshot: Snapshot, kind: Kind) -> Sequence[str]:
    return [path for path in snapshot.paths if is_of_kind(path, kind)]


class SnapshotText:
    """A cache of a snapshot's file contents, for grep. What two snapshots share is read once."""

    def __init__(self) -> None:
        self._commit = ""
        self._blobs: dict[str, int] = {}
        self._texts: dict[int, tuple[str, str]] = {}

    def matches(
        self, snapshot: Snapshot, pattern: str, is_literal: bool, paths: Iterable[str]
    ) -> Iterator[tuple[str, list[int]]]:
        """Each matching file with its line numbers.

        As with `rg -S`, case counts only if `pattern` has a capital.
        """
        ignores_case = pattern == pattern.lower()
        is_plain = is_literal or regex.escape(pattern) == pattern
        try:
            compiled = regex.compile(regex.escape(pattern) if is_plain else pattern, regex.MULTILINE)
        except (regex.error, RecursionError) as error:
            raise ToolError(f"the pattern is no regular expression ({error}); set literal to true") from None
        limit = time.monotonic() + _GREP_SECONDS

        def find(text: str, at: int) -> int:
            if is_plain:
                return text.find(pattern, at)
            found = compiled.search(text, at, timeout=max(limit - time.monotonic(), 1e-3))
            return found.start() if found else -1

        for path in paths:
            text = self._text(snapshot, path)[ignores_case]
            if is_plain and pattern not in text:
                continue
            numbers, line, at = [], 1, 0
            try:
                while at < len(text) and (start := find(text, at)) >= 0:
                    numbers.append(line := line + text.count("\n", at, start))
                    at, line = text.find("\n", start) + 1 or len(text), line + 1
            except TimeoutError:
                raise ToolError("the search took too long; use a simpler pattern") from None
            if numbers:
                yield path, numbers

    def _text(self, snapshot: Snapshot, path: str) -> tuple[str, str]:
        """A file's text, as it is and in lower case."""
        if snapshot.commit != self._commit:
            self._commit, self._blobs = snapshot.commit, snapshot.versions()
            self._texts = {blob: self._texts[blob] for blob in self._texts.keys() & self._blobs.values()}
        if (blob := self._blobs[path]) not in self._texts:
            self._texts[blob] = (text := snapshot.text(path), text.lower())
        return self._texts[blob]


@dataclass(frozen=True)
class Budgets:
    max_turns: Annotated[int, Ge(0)] = 50
    """Turns before the one in which the agent must answer."""
    max_tokens: Count = 32000
    """Tokens of tool output and seed that it may receive."""


class Lead(NamedTuple):
    """A file that a listing or a search showed, so that a policy need not parse the output."""

    path: str
    line: int | None = None
    matches: int = 0
    spans: Sequence[tuple[int, int]] = ()


class CodeTools(Toolbox):
    """The tools for one run on code: list, grep, read, search and submit.

    `leads` has the rows that the last call showed, and `total` how many there were in all. With
    `shows_spans`, a search gives each file's line ranges, and otherwise the line at which the best starts.
    """

    def __init__(
        self,
        assignment: Assignment,
        budgets: Budgets,
        texts: SnapshotText,
        search: Search | None,
        shows_spans: bool = False,
    ) -> None:
        names = ["list_dir", "grep", "read_file", *["search"] * bool(search), "submit"]
        seeded = sum(count_tokens(step.output) for step in assignment.seed)
        super().__init__(names, ["submit"], budgets.max_turns, budgets.max_tokens - seeded)
        self.can_search = bool(search)
        self._request, self._snapshot = assignment.request, assignment.snapshot
        self._texts, self._search, self._shows_spans = texts, search, shows_spans
        self.leads: list[Lead] = []
        self.total = 0

    def list_dir(self, path: str = "", name: str = "", kind: Kind = "any", limit: Count = 100) -> None:
        """List a folder. With `name`, list the files at any depth whose own name contains it, in any case."""
        prefix = self._folder(path)
        inside = [found for found in _of_kind(self._snapshot, kind) if found.startswith(prefix)]
        if name:
            inside = [found for found in inside if name.lower() in found.rpartition("/")[2].lower()]
            self._list([(found, Lead(found)) for found in sorted(inside, key=len)], limit)
            return
        entries = Counter("".join(found[len(prefix) :].partition("/")[:2]) for found in inside)
        rows = [
            (f"{entry} ({count} files)", None) if entry.endswith("/") else (entry, Lead(prefix + entry))
            for entry, count in entries.items()
        ]
        self._list(rows, limit)

    def grep(
        self,
        pattern: Text,
        path: str = "",
        kind: Kind = "any",
        literal: bool = False,
        files_only: bool = False,
        limit: Count = 30,
    ) -> None:
        """Find a regular expression, in any case unless it has a capital. Gives path:line:text for each
        match, or with `files_only` each file's first matching line and its count, most matches first."""
        is_file = self._snapshot.place(self._tidy(path)) is not None
        prefix = self._tidy(path) if is_file else self._folder(path)
        paths = _of_kind(self._snapshot, kind)
        if prefix:
            paths = [one for one in paths if (one == prefix if is_file else one.startswith(prefix))]
        found = list(self._texts.matches(self._snapshot, pattern, literal, paths))
        if files_only:
            leads = sorted((Lead(file, at[0], len(at)) for file, at in found), key=lambda lead: -lead.matches)
            self._list([(f"{lead.path}:{lead.line} ({lead.matches})", lead) for lead in leads], limit)
        else:
            self._quote([Lead(file, number, 1) for file, numbers in found for number in numbers], limit)

    def read_file(self, path: Text, start_line: Count = 1, lines: Count = 200) -> None:
        """Show a file's lines, with their numbers."""
        file = self._tidy(path)
        if self._snapshot.place(file) is None:
            raise ToolError(f"there is no text file {path}")
        every = split_lines(self._snapshot.text(file))
        wanted = enumerate(every[start_line - 1 :][:lines], start=start_line)
        shown = self._fitting(f"{number} {line[:_MAX_LINE_CHARS]}" for number, line in wanted)
        self.step.output = "\n".join([f"{file} ({len(every)} lines)", *shown])
        numbers = range(start_line, start_line + len(shown))
        self.step.refs = list(line_refs(file, numbers, len(every))) or [
            Ref(file, "named" if every else "read")
        ]

    def search(self, query: Text, limit: Count = 10) -> None:
        """Rank the repository's files for a question, an issue or an error. Gives each one's best line."""
        assert self._search
        own = self._request
        title, _, body = query.strip().partition("\n")
        if query != query_text(own.title, own.body, own.diff):
            own = replace(own, id=stable_id(own.id, query), title=title, body=body.strip(), diff="")
        self.step.is_retriever = True
        try:
            hits = self._search(self._snapshot, own)
        except Fault as fault:
            raise ToolError(f"the search failed: {fault}") from None
        leads = [
            Lead(path, spans[0][0] if spans else None, spans=spans if self._shows_spans else ())
            for path, _, spans in hits[:limit]
        ]
        self._quote(leads, limit)

    def submit(self, paths: list[str]) -> None:
        """Give the answer and stop: the files' paths, most likely first, or none if there is none."""
        self.trace.answer, self.trace.abstain = [self._tidy(path) for path in paths], not paths

    def _quote(self, leads: list[Lead], limit: int) -> None:
        files = {lead.path: split_lines(self._snapshot.text(lead.path)) for lead in leads[:limit]}

        def row(lead: Lead) -> str:
            quoted = files[lead.path][lead.line - 1 : lead.line] if lead.line else []
            where = ",".join(f"{start}-{end}" for start, end in lead.spans) or lead.line
            return ":".join([lead.path, *(f"{where}:{line.strip()[:_MAX_LINE_CHARS]}" for line in quoted)])

        self._list([(row(lead), lead) for lead in leads[:limit]], limit, len(leads))
        self.step.refs = [
            ref
            for file in dict.fromkeys(lead.path for lead in self.leads)
            for numbers in [[lead.line for lead in self.leads if lead.path == file and lead.line]]
            for ref in list(line_refs(file, numbers, len(files[file]))) or [Ref(file)]
        ]

    def _list(self, rows: Sequence[tuple[str, Lead | None]], limit: int, total: int | None = None) -> None:
        shown = self._fitting(text for text, _ in rows[:limit])
        self.leads, self.total = [lead for _, lead in rows[: len(shown)] if lead], total or len(rows)
        more = [f"({self.total - len(shown)} more)"] * (self.total > len(shown))
        self.step.output = "\n".join([*shown, *more]) or "Nothing found."
        self.step.refs = [Ref(path) for path in dict.fromkeys(lead.path for lead in self.leads)]

    def _fitting(self, rows: Iterable[str]) -> list[str]:
        kept, left, rows = [], min(self.tokens_left, _MAX_CALL_TOKENS), list(rows)
        if count_tokens("\n".join(rows)) < left:
            return rows
        for row in rows:
            if left <= 0:
                self.step.warnings.append("the output was cut")
                break
            kept.append(row)
            left -= count_tokens(row)
        return kept

    def _folder(self, path: str) -> str:
        prefix = f"{folder}/" if (folder := self._tidy(path)) else ""
        if prefix and not any(found.startswith(prefix) for found in self._snapshot.paths):
            raise ToolError(f"there is no folder {path}")
        return prefix

    def _tidy(self, path: str) -> str:
        if self._snapshot.place(path) is not None:
            return path
        return posixpath.normpath("/" + path.strip().replace("\\", "/").lstrip("/"))[1:]
