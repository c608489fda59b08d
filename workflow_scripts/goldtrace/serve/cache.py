"""One folder's packs in the user's cache."""

import fcntl
import hashlib
import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from goldtrace.io.cache import default_cache
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.serve.arrays import Damaged, Pack, read_pack, write_pack

_LOCK = "lock"
_UNUSED_S = 30 * 86_400
_PACKAGES = ("arms", "index", "io", "learning", "matching", "serve", "tasks")
"""Those that the making of an index imports. Following the imports would take longer than a search."""
_LIBRARIES = ("tree_sitter", "pystemmer")


def cache_folder() -> Path:
    cache = default_cache()
    return Path(cache).expanduser().resolve() / "search"


def digest(*parts: bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(part)
        total.update(b"\0")
    return total.hexdigest()[:24]


@cache
def code_stamp() -> str:
    """The format version, and a hash of the source and the parsers' versions that shape an index."""
    package = Path(__file__).parent.parent
    sources = [file.read_bytes() for name in _PACKAGES for file in sorted((package / name).rglob("*.py"))]
    # The names of their .dist-info folders: importlib.metadata is too slow to import.
    parser = find_spec("tree_sitter")
    site = Path(parser.origin).parent.parent if parser and parser.origin else package
    libraries = sorted(entry.name for entry in site.iterdir() if entry.name.lower().startswith(_LIBRARIES))
    return f"{FORMAT_VERSION}-{digest(*sources, *map(os.fsencode, libraries))}"


class IndexCache:
    """Use it only while `locked`. Packs are replaced whole, so a killed writer spoils nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._stamp = folder, code_stamp()
        self._held: dict[str, Pack] = {}
        self._marks: dict[str, tuple[int, ...]] = {}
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

    def read(self, name: str) -> Pack:
        return read_pack(self.folder / name, self._stamp)

    def write(self, name: str, pack: Pack) -> None:
        write_pack(self.folder / name, pack, self._stamp)
        self._written = True

    def held(self, name: str, make: Callable[[], Pack] | None = None) -> Pack:
        """A pack whose name fixes its content, kept open. With `make`, it is made if need be."""
        if name not in self._held:
            try:
                self._held[name] = self.read(name)
            except Damaged:
                if make is None:
                    raise
                self._held[name] = make()
                self.write(name, self._held[name])
            self._marks[name] = self._mark(name)
        return self._held[name]

    def drop_altered(self) -> bool:
        """Let go of the held packs whose files have changed or gone, and say if there were any."""
        altered = [name for name in self._held if self._mark(name) != self._marks[name]]
        for name in altered:
            del self._held[name]
        return bool(altered)

    def keep_only(self, names: Collection[str]) -> None:
        self._held = {name: pack for name, pack in self._held.items() if name in names}
        self._marks = {name: self._marks[name] for name in self._held}
        if self._written:
            _clear(self.folder, names)
            self._written = False

    def _mark(self, name: str) -> tuple[int, ...]:
        try:
            found = (self.folder / name).stat()
        except OSError:
            return ()
        return found.st_ino, found.st_size, found.st_ctime_ns


def _clear_unused(cache: Path) -> None:
    """Empty the shelves of folders that have not been searched for long. Their locks must stay."""
    for lock in cache.glob(f"*/{_LOCK}"):
        with suppress(OSError), lock.open("ab") as file:
            if lock.stat().st_mtime < time.time() - _UNUSED_S:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _clear(lock.parent, ())


def _clear(folder: Path, kept: Collection[str]) -> None:
    for path in folder.iterdir():
        if path.name != _LOCK and path.name not in kept and path.is_file():
            path.unlink()
