"""Fingerprints of users' retrievers. As with goldtrace's own code, file times play no part.

`must_exist` is false for an arm with a `setup`, whose files may be yet to be built.
"""

import ast
import glob
import os
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from goldtrace.arms.external.loaded import RECORD_NAME, loaded_needs
from goldtrace.arms.external.targets import Target
from goldtrace.arms.external.templates import arguments
from goldtrace.arms.external.workspace import anchored, search_path
from goldtrace.errors import InputError, nearest
from goldtrace.io.ids import stable_id
from goldtrace.io.manifest import FOLDER, results_manifest, sha256
from goldtrace.workflow.fingerprint import fingerprint, imported_names, is_own_module, library_version
from goldtrace.workflow.folder import RESULT_FOLDERS
from goldtrace.workflow.snakemake_internals import STATE_FOLDER

_NEVER_WATCHED = {".git", "__pycache__", STATE_FOLDER}
_OUTPUT_FOLDERS = {STATE_FOLDER, FOLDER, "logs", *RESULT_FOLDERS} - {"models"}
_VERSION_SECONDS = 60


def content_digest(files: Iterable[Path]) -> str:
    return stable_id(*(part for file in files for part in (file.name, sha256(file))))


def loaded_files(arm: str, source: str, out: Path, *written: Path) -> dict[str, str]:
    """The state of the files that an arm loaded when it last ran, for its spec.

    `source` stands for the code that is known before it runs. goldtrace writes in `out` and in `written`.
    """

    def is_output(path: Path) -> bool:
        path = path.resolve()
        if any(map(path.is_relative_to, (*written, *(out / name for name in _OUTPUT_FOLDERS)))):
            return True
        # A trained model, in a folder of its own, is an input like any other.
        return path == out or (path.parent == out and results_manifest(out).has(path.name))

    return loaded_needs(out / "work" / "arms" / arm / RECORD_NAME, source, is_output)


def python_path() -> str:
    """The user's PYTHONPATH, made absolute since jobs run in other folders."""
    entries = filter(None, os.getenv("PYTHONPATH", "").split(os.pathsep))
    return os.pathsep.join(map(os.path.abspath, entries))


def path_files() -> str:
    """A hash of the installed .pth files."""
    folders = map(Path, (*site.getsitepackages(), site.getusersitepackages()))
    return content_digest(sorted(file for folder in folders for file in folder.glob("*.pth")))


def watched_files(patterns: Sequence[str], home: Path, ours: Sequence[Path], must_exist: bool) -> list[Path]:
    """The files that `watch` names, less the folders that are `ours`, which change with every run."""
    files: set[Path] = set()
    for pattern in patterns:
        written = os.path.expanduser(pattern.replace("{home}", "."))  # noqa: PTH111
        found = [written] if (home / written).exists() else glob.glob(written, root_dir=home, recursive=True)  # noqa: PTH207
        if must_exist and not found:
            raise InputError(f"nothing at '{pattern}' in {home} to watch; correct `watch`")
        for path in (home / name for name in found):
            files.add(path)
            for folder, folders, names in os.walk(path):
                folders[:] = [n for n in folders if n not in _NEVER_WATCHED and Path(folder, n) not in ours]
                files.update(Path(folder, name) for name in names)
    return sorted(file for file in files if file.is_file() and _NEVER_WATCHED.isdisjoint(file.parts))


def version_output(command: Sequence[str], home: Path, must_exist: bool) -> str:
    words = arguments(anchored(command, home), {"home": str(home), "python": sys.executable})
    try:
        done = subprocess.run(
            words,
            cwd=home,
            env=os.environ | {"PATH": search_path()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        if must_exist:
            cause = getattr(error, "strerror", None) or "it did not end with status 0"
            raise InputError(f"its version command, {command[0]}, failed ({cause}); correct it") from None
        return ""
    return (done.stdout or done.stderr).decode(errors="replace")


def python_digest(target: Target, must_exist: bool, key: str = "python") -> str:
    """A hash of the target's file, of its modules that imports reach, and of their libraries' versions."""
    roots = [*target.roots, *([] if target.file else _installed_root(target.module))]
    first = target.file or _module_file(target.module, roots)
    if first is None or not first.is_file():
        if must_exist:
            raise InputError(f"cannot find {target.file or target.module}; write `{key}: file.py:name`")
        return ""
    _require_name(first, target.name)
    own = target.module.partition(".")[0]
    files, others, pending = {first}, set(), [(first, target.module)]
    while pending:
        file, module = pending.pop()
        package = module if file.name == "__init__.py" else module.rpartition(".")[0]
        for name in imported_names(_parsed(file), module, package):
            top = name.partition(".")[0]
            if found := _module_file(name, roots if top == own else target.roots):
                pending += [] if found in files else [(found, name)]
                files.add(found)
            elif top not in sys.stdlib_module_names:
                others.add(name if top == "goldtrace" else top)
    versions = (fingerprint(n) if is_own_module(n) else library_version(n) for n in sorted(others) if n)
    return stable_id(content_digest(sorted(files)), *versions)


def hosted_digest(target: Target, interpreter: str, must_exist: bool) -> str:
    """A hash of the target's file and of its own interpreter, whose syntax and libraries are not ours.

    All that the file imports is recorded when it runs.
    """
    files = [target.file] if target.file and target.file.is_file() else []
    if must_exist and target.file and not files:
        raise InputError(f"cannot find {target.file}; write `python: file.py:name`")
    asked = [interpreter, "-I", "-c", "import sys; print(sys.version, sys.prefix)"]
    return stable_id(content_digest(files), version_output(asked, Path(), must_exist))


def _installed_root(module: str) -> Iterator[Path]:
    """The folders that hold an installed module. Looking up a top-level name imports nothing."""
    spec = find_spec(top) if (top := module.partition(".")[0]).isidentifier() else None
    if spec:
        yield from (Path(place).parent for place in spec.submodule_search_locations or [spec.origin or "."])


def _module_file(name: str, roots: Sequence[Path]) -> Path | None:
    bases = [root.joinpath(*name.split(".")) for root in roots if name]
    options = (file for base in bases for file in (base / "__init__.py", base.with_name(f"{base.name}.py")))
    return next((file for file in options if file.is_file()), None)


def _parsed(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), file)
    except (SyntaxError, ValueError) as error:
        line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise InputError(f"{file}:{line}: not valid Python ({cause}); correct that line") from None


def _require_name(file: Path, name: str) -> None:
    nodes = list(ast.walk(_parsed(file)))
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    bound = {node.id for node in nodes if isinstance(node, ast.Name)}
    bound |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    if {name, "*", "__getattr__"}.isdisjoint(defined | bound):
        raise InputError(f"{file} defines no '{name}'; {nearest(name, defined) if defined else 'define it'}")
