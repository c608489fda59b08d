"""Path resolution: from the paths in an agent's log to the repository's own."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Protocol

from goldtrace.agents.traces.records import Trace
from goldtrace.index.mentions import names
from goldtrace.io.text import split_lines

_ABSOLUTE = re.compile(r"(?<![\w.:/*-])/[\w@+.-]+(?:/[\w@+.-]+)*")
_FILE_LIKE = re.compile(r"(?:[\w@+.\[\]-]+/)*[\w@+.\[\]-]*\w\.[A-Za-z][A-Za-z0-9]{0,5}")
_INSTALLED = re.compile(r"(^|/)(site-packages|dist-packages|node_modules|\.git)(/|$)")
_NO_ROOT = "/<root>"


def absolute_paths(texts: Iterable[str]) -> list[str]:
    return sorted({full for text in texts for full in _ABSOLUTE.findall(text)})


class RepositoryFiles(Protocol):
    @property
    def paths(self) -> Sequence[str]: ...

    def text(self, path: str) -> str: ...


@dataclass(frozen=True)
class KnownPaths:
    """Some of a repository's paths, for use without the repository. Other paths are taken on trust."""

    paths: Sequence[str]


class RepositoryPaths:
    """Resolves the paths of one trace, given or guessing the folder that the repository was in."""

    def __init__(self, files: RepositoryFiles | KnownPaths, trace: Trace, root: str | None) -> None:
        self._files, self.known = files, frozenset(files.paths)
        self.has_text = not isinstance(files, KnownPaths)
        self.root = posixpath.normpath(root or self._guess_root(trace))
        self.scratch: set[str] = set()
        """Files of the agent's own making, which are not to be taken on trust."""
        self._lines: dict[str, list[str]] = {}

    def resolve(self, name: str, cwd: str, trust: bool = True) -> str | None:
        """The repository's path for a name. With no repository, `trust` accepts what looks like a file."""
        full, prefix = posixpath.normpath(posixpath.join(cwd, name)), self.root.rstrip("/") + "/"
        if not full.startswith(prefix):
            return None
        if (path := full[len(prefix) :]) in self.known:
            return path
        is_trusted = (
            trust and not self.has_text and _FILE_LIKE.fullmatch(path) and not _INSTALLED.search(path)
        )
        return path if is_trusted and path not in self.scratch else None

    def written(self, name: str, cwd: str, is_sure: bool) -> str | None:
        """The path of a file that a call wrote, old or new.

        Unless it `is_sure` to be one, it must look so.
        """
        full, prefix = posixpath.normpath(posixpath.join(cwd, name)), self.root.rstrip("/") + "/"
        path = full.removeprefix(prefix)
        is_file = path in self.known or (
            (is_sure or _FILE_LIKE.fullmatch(path)) and not _INSTALLED.search(path)
        )
        return path if name and full.startswith(prefix) and is_file else None

    def expand(self, word: str, cwd: str) -> list[str]:
        """The files that a shell word stands for."""
        if "*" not in word and "?" not in word:
            return [path] if (path := self.resolve(word, cwd)) else []
        pattern = posixpath.relpath(posixpath.join(cwd, word), self.root)
        paths = self._files.paths if self.has_text else ()
        return [
            path for path in paths if path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)
        ]

    def resolve_mention(self, mention: str, seen: Iterable[str]) -> str | None:
        """The file that prose means by a path or its end. Of several, the one that the agent has `seen`."""
        if path := self.resolve(f"/{mention}", self.root) or self.resolve(mention, self.root, trust=False):
            return path
        for paths in (seen, self._by_name.get(posixpath.basename(mention), ())):
            if len(found := {path for path in paths if f"/{path}".endswith(f"/{mention}")}) == 1:
                return found.pop()
        longer = [path for path in self._by_name.get(posixpath.basename(mention), ()) if names(mention, path)]
        if self.root == _NO_ROOT and (ends := [path for path in longer if "/" in path and path in mention]):
            return max(ends, key=len)
        return self.resolve(mention, self.root) if "/" in mention else None

    def lines(self, path: str) -> list[str]:
        """A file's lines without their white space, which tools trim and expand."""
        assert not isinstance(self._files, KnownPaths)
        if path not in self._lines:
            self._lines[path] = ["".join(line.split()) for line in split_lines(self._files.text(path))]
        return self._lines[path]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._files.paths:
            found.setdefault(posixpath.basename(path), []).append(path)
        return found

    def _guess_root(self, trace: Trace) -> str:
        """The folder under which most absolute paths are the repository's, unless the log names it."""
        votes = Counter[str]()
        texts = (text for step in trace.steps for text in (step.input, step.output))
        for full in absolute_paths(texts):
            cuts = (at for at, char in enumerate(full) if char == "/" and full[at + 1 :] in self.known)
            if (cut := next(cuts, None)) is not None and not _INSTALLED.search(full):
                votes[full[:cut] or "/"] += 1 + full.count("/", cut + 1)
        ranked = sorted(votes, key=lambda folder: (-votes[folder], len(folder)))
        if trace.root and trace.root.startswith("/"):
            # An agent may be started in the folder above the repository.
            below = [one for one in ranked if posixpath.dirname(one) == trace.root and votes[one] > 1]
            return below[0] if below and trace.root not in votes else trace.root
        entered = (re.search(r"\bcd (/[\w@+./-]+)", step.input) for step in trace.steps)
        return next(iter((*ranked, *(found[1] for found in entered if found))), _NO_ROOT)
