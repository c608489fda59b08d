"""The roles that a snapshot gives its files where their paths would mislead.

The config's patterns come first. Then come .gitattributes, a script's `#!` line, and imports of a folder
that is only named like one of tests. Mining, the index and `search` all decide by this module.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache

from goldtrace.index.languages import find_language, script_language, split_name
from goldtrace.index.links import offered_keys, tried_keys
from goldtrace.index.roles import Evidence, Role, is_named_as_test, role_of
from goldtrace.index.scope import matches

ATTRIBUTES = ".gitattributes"
TEST_FOLDER_WORDS = "test|spec"
"""A regular expression that any import of such a folder matches."""

_LINGUIST = re.compile(r"([-!]?)linguist-(generated|vendored|documentation)(?:=(\w+))?")
_INNER_TEST_FOLDER = re.compile(rf"(?![^/]*(?:{TEST_FOLDER_WORDS}))(?:[^/]+/)+?(?:{TEST_FOLDER_WORDS})s?/")

Importer = tuple[str, Sequence[str]]
"""A file's path and its imports."""


class SnapshotRoles:
    """The roles of one snapshot's files.

    `read` gives a file's text, or "" if there is no such file. `is_shipped` is asked about the folders
    that `doubtful_folder` names, and should answer by `shipped_folders`.
    """

    def __init__(
        self,
        read: Callable[[str], str],
        overrides: Mapping[Role, Sequence[str]],
        is_shipped: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._read, self._overrides, self._is_shipped = read, overrides, cache(is_shipped)
        self._rules: dict[str, list[tuple[str, str, str, bool | None]]] = {}

    def of(self, path: str) -> Role:
        for role, patterns in self._overrides.items():
            if matches(patterns, path):
                return role
        folder, _, extension = split_name(path)
        marks = {
            name: value
            for above, pattern, name, value in self._rules_in(folder)
            if matches([pattern], path[len(above) :])
        }
        is_script = not extension and bool(script_language(self._read(path)))
        doubtful = doubtful_folder(path)
        is_shipped = bool(doubtful) and not is_named_as_test(path) and self._is_shipped(doubtful)
        if not (marks or is_script or is_shipped):
            return role_of(path)
        return role_of(path, Evidence(is_script, is_shipped, **marks))

    def _rules_in(self, folder: str) -> list[tuple[str, str, str, bool | None]]:
        """Linguist's attributes that hold in a folder, the weakest first: folder, pattern, name and value."""
        if folder not in self._rules:
            prefix = f"{folder}/" if folder else ""
            rules = list(self._rules_in(folder.rpartition("/")[0])) if folder else []
            for line in self._read(prefix + ATTRIBUTES).splitlines():
                pattern, *settings = line.split() or ["#"]
                for found in filter(None, map(_LINGUIST.fullmatch, settings)):
                    value = None if found[1] == "!" else not found[1] and found[3] != "false"
                    rules += [(prefix, pattern, found[2], value)] * (pattern[0] not in "#!")
            self._rules[folder] = rules
        return self._rules[folder]


@lru_cache(maxsize=200_000)
def doubtful_folder(path: str) -> str:
    """The folder, below the top level, whose name makes this code a test; or else ""."""
    found = _INNER_TEST_FOLDER.match(path)
    return found[0] if found and role_of(path) == "test" and not find_language(path).imports_tests else ""


def unnamed_tests(paths: Iterable[str]) -> dict[str, list[str]]:
    """By doubtful folder in which no file is named as a test, its code."""
    inside: dict[str, list[str]] = {}
    for path in paths:
        if folder := doubtful_folder(path):
            inside.setdefault(folder, []).append(path)
    return {folder: own for folder, own in inside.items() if not any(map(is_named_as_test, own))}


def imports_of_tests(path: str, imports: Iterable[str]) -> list[str]:
    """Those of a file's imports that `shipped_folders` needs."""
    return [one for one in imports if re.search(TEST_FOLDER_WORDS, one)] if role_of(path) == "source" else []


def shipped_folders(folders: Mapping[str, Sequence[str]], importers: Iterable[Importer]) -> set[str]:
    """Those of `unnamed_tests` that source files import. They are a library for testing, or a `spec`."""
    if not folders:
        return set()
    asked = {key for path, imports in importers for one in imports for key in tried_keys(path, one)}
    # A bare file name could as well be that of a file elsewhere.
    asked = {key for key in asked if re.search(TEST_FOLDER_WORDS, key)}
    return {
        folder
        for folder, paths in folders.items()
        if asked and any(key in asked for path in paths for key in offered_keys(path))
    }
