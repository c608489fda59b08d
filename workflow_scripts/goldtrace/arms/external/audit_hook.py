"""An audit hook that logs the files which a Python process reads, looks for, lists and writes.

It is copied into retrievers' own interpreters, so it suits Python 3.8 and imports little, and nothing of
goldtrace. A line of the log is EVENT, tab, the signature or listing at that moment, tab, its path, NUL.
"""

# Importing pathlib would slow every start.
# ruff: noqa: PTH100, PTH110, PTH111, PTH113, PTH116, PTH118, PTH119, PTH120, PTH123, PTH208
from __future__ import annotations

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from types import CodeType
    from typing import Any

READ = "read"
LOOK = "look"
"""The file was asked about or named. Code that raises no audit event may have read or written it."""
LIST = "list"
IMPORT = "import"
"""A module was looked for at this path, which lacks a suffix."""
WRITE = "write"
MAKE = "make"
"""A new folder."""

_LIBRARY_FOLDERS = ("/site-packages/", "/dist-packages/")
_IMPORT_SYSTEM = ("importlib", "_frozen_importlib", "pkg_resources")
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")
_LONGEST_PATH = 1024


def signature(path: str) -> str:
    """A file's inode, size and times, which change with any edit. Empty if there is no file."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def listing(path: str) -> str:
    """A checksum of a folder's names. It is empty if there is no folder."""
    from zlib import crc32

    try:
        return str(crc32(os.fsencode("/".join(sorted(set(os.listdir(path)) - {"__pycache__"})))))
    except OSError:
        return ""


def is_installed(path: str) -> bool:
    return any(name in path + "/" for name in _LIBRARY_FOLDERS)


class AuditHook:
    """Logs a process's file accesses, as an audit hook and an import finder.

    `redirect` may answer imports, as `find_spec(name, path)` would.
    """

    def __init__(self, log: str, ignored: Sequence[str], redirect: Callable[..., Any] | None = None) -> None:
        self._log, self._redirect = log, redirect
        self._ignored = (*_SYSTEM_FOLDERS, *(folder + "/" for folder in ignored))
        self._standard_library = os.path.dirname(os.__file__) + "/"
        self._seen: set[tuple[str, str]] = set()
        self._thread = _thread._local()
        self._originals: list[tuple[Any, str, Any]] = []

    def start(self) -> None:
        # These raise no audit event. Libraries expand a path before their compiled code opens it.
        for module, name in ((os, "stat"), (os, "lstat"), (os, "access"), (os.path, "expanduser")):
            original = getattr(module, name)
            self._originals.append((module, name, original))
            setattr(module, name, spy := _Spy(module.__name__, original, self._look))
            for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
                if original in able:
                    able.add(spy)
        for module in list(sys.modules.values()):  # those that .pth files imported
            self._unobserved(self._note, READ, getattr(module, "__dict__", {}).get("__file__"))
        sys.meta_path.insert(0, self)
        sys.addaudithook(self._audit)

    def stop(self) -> None:
        """Stop logging. An audit hook cannot be removed, so it stays and does nothing."""
        self._log = ""
        sys.meta_path.remove(self)
        for module, name, original in self._originals:
            setattr(module, name, original)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        is_standard = name.partition(".")[0] in getattr(sys, "stdlib_module_names", ())
        if is_standard or (path and all(is_installed(str(folder)) for folder in path)):
            return None
        for folder in sys.path if path is None else path:
            self._unobserved(self._note, IMPORT, os.path.join(str(folder), name.rpartition(".")[2]))
        return self._unobserved(self._redirect, name, path) if self._redirect else None

    def _unobserved(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if not self._log or getattr(self._thread, "is_busy", False):
            return None
        self._thread.is_busy = True
        try:
            return function(*arguments)
        finally:
            self._thread.is_busy = False

    def _look(self, path: Any) -> None:
        self._unobserved(self._note, LOOK, path)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            caller = sys._getframe().f_back
            self._unobserved(self._handle, event, arguments, caller.f_globals if caller else {})

    def _handle(self, event: str, arguments: tuple[Any, ...], caller: dict[str, Any]) -> None:
        # Imports list every folder of the path, and care only for what `find_spec` notes.
        if event == "os.listdir" and str(caller.get("__name__")).startswith(_IMPORT_SYSTEM):
            return
        try:
            for kind, path in _EVENTS[event](*arguments):
                self._note(kind, path)
        except (TypeError, ValueError):  # the call itself will say what is wrong with its arguments
            pass

    def _note(self, event: str, named: Any) -> None:
        try:
            path = os.fsdecode(named)
            if len(path) > _LONGEST_PATH or "\0" in path or (event != READ and "/__pycache__" in path):
                return
            path = _source_of(os.path.abspath(os.path.expanduser(path)))
            if (event, path) in self._seen or (path + "/").startswith(self._ignored):
                return
            self._seen.add((event, path))
            if is_installed(path) or not path.startswith(self._standard_library):
                seen = listing(path) if event == LIST else signature(path)
                # Opened each time, since the program may close descriptors that it does not know.
                with open(self._log, "ab", buffering=0) as log:
                    log.write(os.fsencode(f"{event}\t{seen}\t{path}\0"))
        except (OSError, TypeError, ValueError):  # a descriptor, or no path at all
            pass


class _Spy:
    """A function that reports its first argument. Like a built-in one, it does not bind as a method."""

    def __init__(self, module: str, original: Callable[..., Any], report: Callable[[Any], None]) -> None:
        self.__wrapped__, self._report = original, report
        self.__name__, self.__module__ = original.__name__, module

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if arguments and options.get("dir_fd") is None:
            self._report(arguments[0])
        return self.__wrapped__(*arguments, **options)

    def __reduce__(self) -> str:
        return self.__name__


def _source_of(path: str) -> str:
    """The source file of cached bytecode, or else `path` itself."""
    folder, name = os.path.split(path)
    if os.path.basename(folder) == "__pycache__" and name.endswith(".pyc"):
        return os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py")
    prefix = (sys.pycache_prefix or "").rstrip("/")
    if prefix and name.endswith(".pyc") and path.startswith(prefix + "/"):
        return os.path.join(folder[len(prefix) :], name.partition(".")[0] + ".py")
    return path


def _opened(path: Any, mode: str | None, flags: int) -> Iterator[tuple[str, Any]]:
    if not flags & (os.O_WRONLY | os.O_TRUNC):
        yield READ, path
    if flags & (os.O_WRONLY | os.O_RDWR):
        yield WRITE, path


def _executed(code: CodeType) -> Iterator[tuple[str, Any]]:
    """The files that a user's module names, since compiled libraries read them with no audit event."""
    file = getattr(code, "co_filename", "<")
    if file.startswith(("<", os.path.dirname(os.__file__))) or is_installed(file):
        return
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield from _executed(constant)
        elif isinstance(constant, str) and "." in constant and not constant.endswith((".py", ".md")):
            places = (constant, os.path.join(os.path.dirname(file), constant))
            yield from ((LOOK, place) for place in places if os.path.isfile(place))


def _started(program: Any, words: Any, folder: Any, _: Any) -> Iterator[tuple[str, Any]]:
    words = [words] if isinstance(words, (str, bytes, os.PathLike)) else words
    for word in (program, *words):
        place = os.path.join(os.fsdecode(folder or ""), os.fsdecode(word).rpartition("=")[2])
        yield from [(LOOK, place)] if "/" in place or os.path.isfile(place) else []


_EVENTS: dict[str, Callable[..., Any]] = {
    "open": _opened,
    "import": lambda name, file, *_: [(READ, file)],  # it has a file for a compiled module
    "exec": _executed,
    "ctypes.dlopen": lambda name: [(READ, name)] if "/" in str(name) else [],
    "sqlite3.connect": lambda name: [(LOOK, str(name).replace("file:", "", 1).partition("?")[0])],
    "subprocess.Popen": _started,
    "os.listdir": lambda path: [(LIST, path or ".")],
    "os.scandir": lambda path: [(LIST, path or ".")],
    "os.mkdir": lambda path, *_: [] if os.path.exists(path) else [(MAKE, path)],
    "os.rename": lambda old, new, *_: [(WRITE, old), (WRITE, new)],
    "os.remove": lambda path, folder: [(WRITE, path)] if folder == -1 else [],
}
