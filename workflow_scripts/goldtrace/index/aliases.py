"""Aliases of JavaScript and TypeScript imports: `paths` and `baseUrl` in tsconfig and jsconfig files."""

import json
import re
from collections.abc import Callable, Collection
from functools import cache
from typing import Any, NamedTuple

from goldtrace.index.imports import join_path
from goldtrace.index.languages import split_name
from goldtrace.index.syntax.languages.javascript import module_of

_CONFIG = r"(?:^|/)[jt]sconfig(?:\.[^/]+)?\.json$"
_STRING = r'("(?:[^"\\\n]|\\.)*+")'


class Alias(NamedTuple):
    pattern: str
    """An import as written, in which one `*` may stand for any text."""
    targets: tuple[str, ...]
    """Paths from the repository's root, with that text in place of their `*`."""


class Aliases:
    """The aliases of one snapshot. `paths` are those of its JSON files, and `read` gives the text of one."""

    def __init__(self, paths: Collection[str], read: Callable[[str], str]) -> None:
        self._paths = paths
        self._config = cache(lambda path: _parsed(read(path)))
        self._by_folder: dict[str, list[Alias]] = {}
        # A folder's plain tsconfig.json comes first; the likes of tsconfig.app.json add to it.
        for path in sorted((p for p in paths if re.search(_CONFIG, p)), key=lambda p: (p.count("."), p)):
            self._by_folder.setdefault(split_name(path)[0], []).extend(self._aliases(path))
        for aliases in self._by_folder.values():
            aliases.sort(key=lambda alias: ("*" in alias.pattern, -alias.pattern.find("*")))

    @property
    def signature(self) -> str:
        """The same for snapshots with the same aliases, and "" for those with none."""
        return repr(self._by_folder) if any(self._by_folder.values()) else ""

    def keys(self, path: str, statement: str) -> tuple[str, ...]:
        """The keys that an import tries first, by the nearest config above its file."""
        folder = split_name(path)[0]
        while folder and folder not in self._by_folder:
            folder = split_name(folder)[0]
        modules = []
        for pattern, targets in self._by_folder.get(folder, ()):
            start, star, end = pattern.partition("*")
            if statement == pattern or (star and statement.startswith(start) and statement.endswith(end)):
                middle = statement.removeprefix(start).removesuffix(end)
                modules += [module_of(join_path(target.replace("*", middle))) for target in targets]
        return tuple(f"javascript={module.removesuffix('.d')}" for module in modules)

    def _aliases(self, path: str) -> list[Alias]:
        options = self._options(path, set())

        def placed(folder: str, written: str) -> str:
            if written.startswith("${configDir}"):
                folder, written = split_name(path)[0], written.replace("${configDir}", ".")
            return join_path(folder, written)

        folder, paths = options.get("paths", ("", {}))
        aliases = []
        if "baseUrl" in options:
            folder = placed(*options["baseUrl"])
        for pattern, targets in paths.items():
            aliases.append(Alias(pattern, tuple(placed(folder, target) for target in _strings(targets))))
        return aliases + ([Alias("*", (join_path(folder, "*"),))] if "baseUrl" in options else [])

    def _options(self, path: str, seen: set[str]) -> dict[str, tuple[str, Any]]:
        """`paths` and `baseUrl`, each with the folder of the config that sets it."""
        seen.add(path)
        config = self._config(path)
        options: dict[str, tuple[str, Any]] = {}
        for written in _strings(config.get("extends")):
            if (parent := self._extended(path, written)) and parent not in seen:
                options |= self._options(parent, seen)
        own = config.get("compilerOptions")
        for name, kind in (("paths", dict), ("baseUrl", str)):
            if isinstance(own, dict) and isinstance(own.get(name), kind):
                options[name] = (split_name(path)[0], own[name])
        return options

    def _extended(self, path: str, written: str) -> str | None:
        endings = ("", ".json", "/tsconfig.json")
        if written.startswith("."):
            names = (join_path(path, "..", written + ending) for ending in endings)
            return next((name for name in names if name in self._paths), None)
        # A package of the workspace, whose folder has the package's name less its scope.
        tails = tuple(f"/{re.sub('^@[^/]+/', '', written)}{ending}" for ending in endings)
        return min((name for name in self._paths if f"/{name}".endswith(tails)), default=None)


def _parsed(text: str) -> dict[str, Any]:
    """A JSON object with comments and trailing commas. A broken one sets nothing."""
    for extra in (r"//.*|/\*(?s:.*?)(?:\*/|\Z)", r",(?=\s*[]}])"):
        text = re.sub(f"{_STRING}|{extra}", r"\1", text)
    try:
        config = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return config if isinstance(config, dict) else {}


def _strings(value: object) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]
