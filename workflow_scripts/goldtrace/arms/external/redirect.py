"""Send imports of another version of a retriever to the version that the arm is to run.

The other may be on the import path, installed in editable mode, or installed as a copy. Like audit_hook.py,
this file is copied into retrievers' own interpreters.
"""

# Importing pathlib would slow every start.
# ruff: noqa: PTH110, PTH112, PTH113, PTH117, PTH118, PTH119, PTH120, PTH123, PTH208
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_LIBRARY_NAMES = ("site-packages", "dist-packages", "node_modules")
_LIBRARY_MARKS = ("pyvenv.cfg", "conda-meta", ".dist-info")


class Redirect:
    """Maps paths and imports of a retriever's other versions to the arm's own. Arguments are real paths.

    `own` is the root of the arm's version: the `working_copy`, or a revision's checkout in `builds`.
    `shared` folders belong to no version. With `latest`, an installed copy of the arm's own version gives
    way to its source if that has been edited since.
    """

    def __init__(
        self, own: str, home: str, working_copy: str, builds: str, shared: Sequence[str], latest: bool
    ) -> None:
        self.own, self._working_copy, self._builds = own, working_copy, builds
        self._shared, self._latest = shared, latest
        self._roots = [os.path.join(root, inner) for root in (home, own) for inner in ("src", "lib", "")]
        self._libraries: dict[str, bool] = {}
        self._copies: dict[str, set[str]] = {}

    def counterpart(self, path: str) -> str | None:
        """Where the arm's version has `path`, or would. None if `path` is not of another version."""
        path = os.path.realpath(path)
        if is_within(path, self._builds) and path != self._builds:
            root = os.path.join(self._builds, os.path.relpath(path, self._builds).partition("/")[0])
        elif is_within(path, self._working_copy) and not any(is_within(path, f) for f in self._shared):
            root = self._working_copy
        else:
            return None
        if root == self.own or self._is_library(path, root):
            return None
        return self.own + path[len(root) :]

    def moved(self, path: str) -> str:
        """`path`, or its counterpart if that exists."""
        found = self.counterpart(path) if os.path.isabs(path) else None
        return found if found and os.path.exists(found) else path

    def find_spec(self, name: str, path: Any) -> Any:
        """The import spec of the arm's own version of a module, or None if the usual finders are right."""
        finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path) for finder in finders)), None)
        if not (spec and spec.has_location and spec.origin):
            return self._in_own_roots(name) if not spec and self._is_revision(path) else None
        file = self.counterpart(spec.origin)
        if not file and not (path is None and self._is_installed_copy(name, spec.origin)):
            return None
        if file and os.path.isfile(file):
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, file)
        if path is None and (found := self._in_own_roots(name)):
            return found
        raise ModuleNotFoundError(f"No module named {name!r} in this version; another has it", name=name)

    def _is_revision(self, path: Any) -> bool:
        return path is None and self.own != self._working_copy

    def _in_own_roots(self, name: str) -> Any:
        """Find a package that has been moved or renamed between the versions."""
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, self._roots)
        return spec if spec and spec.has_location else None

    def _is_library(self, path: str, root: str) -> bool:
        """Whether `path` is in an environment or a folder of installed packages below `root`."""
        if path == root:
            return False
        if path not in self._libraries:
            self._libraries[path] = (
                self._is_library(os.path.dirname(path), root)
                or os.path.basename(path) in _LIBRARY_NAMES
                or any(name.endswith(_LIBRARY_MARKS) for name in _names_in(path))
            )
        return self._libraries[path]

    def _is_installed_copy(self, name: str, origin: str) -> bool:
        folder = os.path.dirname(origin)
        if os.path.basename(origin).startswith("__init__."):
            folder = os.path.dirname(folder)
        if folder not in self._copies:
            records = [os.path.join(folder, n) for n in _names_in(folder) if n.endswith(".dist-info")]
            self._copies[folder] = {top for record in records for top in self._copied_names(record)}
        is_shared = any(is_within(origin, shared) for shared in self._shared)
        return name in self._copies[folder] and not is_shared

    def _copied_names(self, record: str) -> set[str]:
        """A distribution's top-level names, if it was built from another version."""
        try:
            with open(os.path.join(record, "direct_url.json"), encoding="utf-8") as file:
                text = file.read()
            if "file://" not in text or '"editable":true' in text.replace(" ", ""):
                return set()
            from urllib.parse import unquote

            source = unquote(text.partition("file://")[2].partition('"')[0])
            with open(os.path.join(record, "RECORD"), encoding="utf-8") as file:
                files = [line.rsplit(",", 2)[0] for line in file]
        except OSError:
            return set()
        names = {name.partition("/")[0].partition(".")[0] for name in files}
        if not self.counterpart(source):
            is_own = self._latest and is_within(os.path.realpath(source), self.own)
            return names if is_own and self._is_outdated(os.path.dirname(record), files) else set()
        # A wheel that is kept in the repository may be anyone's.
        return names if os.path.isdir(source) else set(filter(self._in_own_roots, names))

    def _is_outdated(self, library: str, files: Sequence[str]) -> bool:
        from filecmp import cmp

        pairs = ((os.path.join(library, f), os.path.join(root, f)) for f in files for root in self._roots)
        return any(all(map(os.path.isfile, pair)) and not cmp(*pair, shallow=False) for pair in pairs)


def is_within(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
