"""The keys by which imports are matched to files, by their paths.

A file *offers* keys and an import *tries* keys, best first. The first key that some file of a
snapshot offers wins, so resolving depends on that snapshot and nothing else. `=a/b` is the module at
exactly that path, `~a/b` any module whose path ends so, and `/a/b` the files of such a folder.
"""

import posixpath
from collections.abc import Collection
from functools import lru_cache

from goldtrace.index.languages import split_name


def module_keys(path: str, folder_stems: Collection[str] = ()) -> list[str]:
    """The keys of a file that is imported without its extension. One of `folder_stems` is also its folder."""
    folder, stem, _ = split_name(path)
    own = path_keys(posixpath.join(folder, stem.removesuffix(".d")))
    return own + path_keys(folder) if stem in folder_stems else own


def package_keys(path: str) -> list[str]:
    """The keys of a file that is imported by its own name or with the rest of its folder."""
    return module_keys(path) + suffix_keys("/", split_name(path)[0].replace(".", "/"))


def member_keys(path: str, statement: str) -> list[str]:
    """The keys that a dotted import tries where any file of a package may define the name."""
    names = statement.removesuffix(".*").split(".")
    package = ["/" + "/".join(names if statement.endswith("*") else names[:-1])]
    files = prefix_keys("~", "", names, 2)[:3]
    return package + files if statement.endswith("*") else files + package


def path_keys(path: str) -> list[str]:
    return [f"={path}", *suffix_keys("~", path)]


def search_path_keys(path: str, statement: str) -> list[str]:
    """The keys that an import tries beside its own file, and then below any folder."""
    return [f"={join_path(path, '..', statement)}", f"~{join_path(statement)}"]


def suffix_keys(mark: str, path: str) -> list[str]:
    names = path.split("/")
    return [mark + "/".join(names[start:]) for start in range(len(names))]


def prefix_keys(mark: str, root: str, names: list[str], least: int) -> list[str]:
    """Keys for ever fewer of `names`, since an import may go on past its module to a name inside it."""
    return [mark + join_path(root, *names[:end]) for end in range(len(names), least - 1, -1)]


@lru_cache(maxsize=1 << 16)
def join_path(*names: str) -> str:
    path = posixpath.normpath(posixpath.join(*names))
    return "" if path == "." else path
