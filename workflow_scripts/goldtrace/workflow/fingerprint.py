"""A hash of the source that a module really imports.

Snakemake does not see edits to imported modules, so each rule has one of these in its params. It
covers the goldtrace modules that import statements reach, their packages' data files, and the
versions of the libraries that they import. File times play no part.
"""

import ast
import hashlib
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from goldtrace.workflow.location import SOURCE_ROOT

_PACKAGE = "goldtrace"
# Packages whose modules are all loaded by name, so that whatever reaches the package depends on each.
_LOADED_WHOLE = (
    "goldtrace.agents.traces.logs",
    "goldtrace.score.metrics",
    "goldtrace.index.syntax.languages",
)
_DATA_FOLDERS = ("templates", "fitted")
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")  # the fields of a node that hold statements
_DISTRIBUTIONS = {"Stemmer": "pystemmer", "yaml": "pyyaml"}


def fingerprint(*modules: str) -> str:
    digest = hashlib.sha256()
    for name in sorted(reachable(*modules)):
        digest.update(f"{name}\0{_content(name)}\0".encode())
    return digest.hexdigest()[:16]


def reachable(*modules: str) -> set[str]:
    """`modules`, all that they import of goldtrace however indirectly, and the libraries that any uses."""
    if unknown := [name for name in modules if not is_own_module(name)]:
        # Hashed as a library of no version, a stale name would silently end its job's reruns.
        raise ModuleNotFoundError(f"goldtrace has no module {unknown[0]}")
    found: set[str] = set()
    pending = list(modules)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += _imports(name)
    return found


def is_own_module(name: str) -> bool:
    return _file(name) is not None


@cache
def library_version(name: str) -> str:
    try:
        return metadata.version(_DISTRIBUTIONS.get(name, name))
    except metadata.PackageNotFoundError:
        return "unknown"


@cache
def _file(name: str) -> Path | None:
    if name.partition(".")[0] != _PACKAGE:
        return None
    base = SOURCE_ROOT.joinpath(*name.split("."))
    # Listing the folder keeps `Index` from passing for index.py where file names ignore case.
    if base.parent.is_dir() and f"{base.name}.py" in _names_in(base.parent):
        return base.with_suffix(".py")
    return base / "__init__.py" if (base / "__init__.py").is_file() else None


@cache
def _names_in(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir()}


@cache
def _content(name: str) -> str:
    file = _file(name)
    if file is None:
        return library_version(name)
    folders = _DATA_FOLDERS if file.name == "__init__.py" else ()
    data = sorted(path for folder in folders for path in (file.parent / folder).glob("[!.]*"))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in (file, *data))).hexdigest()


@cache
def _imports(name: str) -> list[str]:
    file = _file(name)
    if file is None:
        return []
    package = name if file.name == "__init__.py" else name.rpartition(".")[0]
    named = imported_names(ast.parse(file.read_bytes(), file), name, package)
    if name in _LOADED_WHOLE:
        named += [f"{name}.{module.stem}" for module in file.parent.glob("[a-z]*.py")]
    libraries = {found.partition(".")[0] for found in named} - {_PACKAGE} - sys.stdlib_module_names
    return [*(found for found in named if _file(found)), *libraries]


def imported_names(tree: ast.Module, name: str, package: str) -> list[str]:
    """All that the module `name` may be importing, its package included. Some are no modules."""
    named = [name.rpartition(".")[0] or name]
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            named += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            anchor = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, (anchor, node.module)))
            named += [module, *(f"{module}.{alias.name}" for alias in node.names)]
        else:
            pending += (child for block in _BLOCKS for child in getattr(node, block, ()))
    return named
