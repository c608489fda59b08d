"""The files of a folder's search index, in the user's cache."""

import fcntl
import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from goldtrace.index.parser_version import code_version
from goldtrace.io.cache import SEARCH, cache_root
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.serve.arrays import Arrays, DamagedCache, read_arrays, write_arrays

_LOCK = "lock"
_UNUSED_S = 30 * 86_400
_PACKAGES = ("arms", "index", "io", "learning", "matching", "serve", "tasks")
"""The packages that building an index imports. Following the imports would take longer than a search."""


def cache_folder() -> Path:
    return cache_root() / SEARCH


@cache
def code_stamp() -> str:
    """The format version, and a hash of the source and the parsers' versions that shape an index."""
    return f"{FORMAT_VERSION}-{code_version(*_PACKAGES)}"


class IndexCache:
    """The cache files of one searched folder.

    Use it only while `locked`. Files are replaced whole, so a killed writer spoils nothing.
    """

    def __init__(self, folder: Path, other_code: str = "") -> None:
        """`other_code` stands for whatever shapes the files besides the code of `code_stamp`."""
        self.folder, self._stamp = folder, code_stamp() + other_code
        self._loaded: dict[str, Arrays] = {}
        self._signatures: dict[str, tuple[int, ...]] = {}
        self._written = False

    @contextmanager
    def locked(self) -> Iterator[None]:
        if not self.folder.exists():
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # an index gives the code's words away
            _clear_unused(self.folder.parent)
        with (self.folder / _LOCK).open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            os.utime(file.fileno())
            yield

    def read(self, name: str) -> Arrays:
        return read_arrays(self.folder / name, self._stamp)

    def write(self, name: str, arrays: Arrays) -> None:
        write_arrays(self.folder / name, arrays, self._stamp)
        self._written = True

    def load(self, name: str, make: Callable[[], Arrays] | None = None) -> Arrays:
        """Read a file whose name fixes its content, and keep it open. `make` builds it if need be."""
        if name not in self._loaded:
            try:
                self._loaded[name] = self.read(name)
            except DamagedCache:
                if make is None:
                    raise
                self._loaded[name] = make()
                self.write(name, self._loaded[name])
            self._signatures[name] = self._signature(name)
        return self._loaded[name]

    def drop_altered(self) -> bool:
        """Forget the loaded files that have changed or gone, and say if there were any."""
        altered = [name for name in self._loaded if self._signature(name) != self._signatures[name]]
        for name in altered:
            del self._loaded[name]
        return bool(altered)

    def keep_only(self, names: Collection[str]) -> None:
        self._loaded = {name: arrays for name, arrays in self._loaded.items() if name in names}
        self._signatures = {name: self._signatures[name] for name in self._loaded}
        if self._written:
            _clear(self.folder, names)
            self._written = False

    def _signature(self, name: str) -> tuple[int, ...]:
        try:
            found = (self.folder / name).stat()
        except OSError:
            return ()
        return found.st_ino, found.st_size, found.st_ctime_ns


def _clear_unused(cache: Path) -> None:
    """Empty the caches of folders that have not been searched for long. Their locks must stay."""
    for lock in cache.glob(f"*/{_LOCK}"):
        with suppress(OSError), lock.open("ab") as file:
            if lock.stat().st_mtime < time.time() - _UNUSED_S:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _clear(lock.parent, ())


def _clear(folder: Path, kept: Collection[str]) -> None:
    for path in folder.iterdir():
        if path.name != _LOCK and path.name not in kept and path.is_file():
            path.unlink()
