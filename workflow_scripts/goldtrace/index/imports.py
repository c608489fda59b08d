"""Which files an import could mean, worked out from paths alone.

A file *offers* keys and an import *tries* keys, best first. The first key that some file of a
snapshot offers wins, so resolving depends on that snapshot and nothing else. `=a/b` is the module at
exactly that path, `~a/b` any module whose path ends so, and `/a/b` the files of such a folder.
"""

import posixpath
import re
from collections.abc import Callable

from goldtrace.index.languages import language_of, split_name

_FAMILIES = dict.fromkeys(("typescript", "tsx", "vue", "svelte"), "javascript") | {
    "cpp": "c",
    "kotlin": "java",
}
_FOLDER_MODULES = {"python": ("__init__",), "javascript": ("index",), "rust": ("mod", "lib", "main")}
_SCRIPT_EXTENSION = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte)$")
_SCRIPT_ALIAS = re.compile(r"[@~#]/|[$#](?=\w)")


def family_of(path: str) -> str:
    """Languages of one family import one another's files."""
    language = language_of(path)
    return _FAMILIES.get(language, language)


def offered_keys(path: str) -> list[str]:
    family = family_of(path)
    folder, stem, _ = split_name(path)
    if family not in _RESOLVERS:
        return []
    if family == "go":
        keys = [] if stem.endswith("_test") else [f"=/{folder}"]
    else:
        modules = [path if family == "c" else posixpath.join(folder, stem.removesuffix(".d"))]
        modules += [folder] if stem in _FOLDER_MODULES.get(family, ()) else []
        keys = [key for module in modules for key in (f"={module}", *_endings("~", module))]
        keys += _endings("/", folder.replace(".", "/")) if family in ("java", "csharp") else []
    return [family + (key.replace("-", "_") if family == "rust" else key) for key in keys]


def tried_keys(path: str, statement: str) -> list[str]:
    family = family_of(path)
    resolver = _RESOLVERS.get(family)
    return [family + key for key in resolver(path, statement)] if resolver else []


def _endings(mark: str, path: str) -> list[str]:
    names = path.split("/")
    return [mark + "/".join(names[start:]) for start in range(len(names))]


def _beginnings(mark: str, root: str, names: list[str], least: int) -> list[str]:
    """An import may go on past its module to a name inside it, so try ever shorter ones."""
    return [mark + _join(root, *names[:end]) for end in range(len(names), least - 1, -1)]


def _join(*names: str) -> str:
    path = posixpath.normpath(posixpath.join(*names))
    return "" if path == "." else path


def _python(path: str, statement: str) -> list[str]:
    dotted = statement.lstrip(".")
    names, dots = dotted.split("."), len(statement) - len(dotted)
    if dots:
        return _beginnings("=", _join(path, *[".."] * dots), names, len(names) - 1)
    keys = _beginnings("~", "", names, 1)[:2]
    # A lone name (`json`, `typing`) is far likelier the standard library's than a deeply nested file's.
    lone = [f"={_join(root, names[0])}" for root in ("", "src", posixpath.dirname(path))]
    return [tried for key in keys for tried in ([key] if "/" in key else lone)]


def _go(path: str, statement: str) -> list[str]:
    is_standard = "." not in statement.partition("/")[0] and statement.count("/") < 2
    return [] if is_standard else _endings("=/", statement)


def _rust(path: str, statement: str) -> list[str]:
    folder, stem, _ = split_name(path.replace("-", "_"))
    first, *names = statement.removeprefix("::").split("::")
    module = folder if stem in _FOLDER_MODULES["rust"] else _join(folder, stem)
    if first == "crate":
        above, src, _ = f"/{folder}/".rpartition("/src/")
        return _beginnings("=", f"{above}/src".lstrip("/") if src else folder, names, 0)
    if first == "self":
        return _beginnings("=", module, names, 1) + _beginnings("=", folder, names, 1)
    if first == "super":
        ups = [".."] * (1 + names.count("super"))
        return _beginnings("=", _join(module, *ups), [name for name in names if name != "super"], 0)
    if first in ("std", "core", "alloc"):
        return []
    return [
        *_beginnings("~", f"{first}/src", names, 0),
        *_beginnings("=", module, [first, *names], 1),
        *_beginnings("=", "src", names, 1),
    ]


def _java(path: str, statement: str) -> list[str]:
    names = statement.removesuffix(".*").split(".")
    package = ["/" + "/".join(names)] if statement.endswith("*") else []
    return package + _beginnings("~", "", names, 2)[:3]


def _csharp(path: str, statement: str) -> list[str]:
    return [] if statement.partition(".")[0] == "System" else _endings("/", statement.replace(".", "/"))


def _javascript(path: str, statement: str) -> list[str]:
    module = _SCRIPT_EXTENSION.sub("", statement)
    if module.startswith("."):
        return [f"={_join(path, '..', module)}"]
    if alias := _SCRIPT_ALIAS.match(module):
        return [f"~{module[alias.end() :]}"]
    package, _, inside = re.sub(r"^@[^/]+/", "", module).partition("/")
    return [f"~{_join(package, 'src', inside)}", *([f"~{module}", f"=src/{inside}"] if inside else [])]


def _by_search_path(path: str, statement: str) -> list[str]:
    return [f"={_join(path, '..', statement)}", f"~{_join(statement)}"]


_RESOLVERS: dict[str, Callable[[str, str], list[str]]] = {
    "python": _python,
    "go": _go,
    "rust": _rust,
    "java": _java,
    "csharp": _csharp,
    "javascript": _javascript,
    "c": _by_search_path,
    "ruby": _by_search_path,
}
