"""The manifest of files that goldtrace wrote, and the check that precedes replacing any file."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.atomic import before_rename, replacing, write_text

FOLDER = ".goldtrace"

_SUFFIX = ".record"
_BINARY_HEAD_BYTES = 4096


def require_replaceable(path: Path, is_ours: Callable[[Path], bool], option: str) -> None:
    """Refuse `path` unless nothing is there, or an empty file, or a plain file that `is_ours`."""
    found = next(place for place in (path, *path.parents) if os.path.lexists(place))
    if found != path:
        cause = "" if found.is_dir() else "is not a folder"
    elif path.is_symlink() or not path.is_file():
        cause = "is a link, which goldtrace did not write" if path.is_symlink() else "is not a plain file"
    elif path.stat().st_size and not is_ours(path):
        cause = "goldtrace did not write it as this command's output, or it has changed since"
    else:
        cause = ""
    if cause:
        raise InputError(f"{found}: {cause}; move it, or choose another {option}")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class State(Enum):
    WHOLE = auto()
    DAMAGED = auto()
    """Cut short, or left by a write that was interrupted. It holds no byte of anyone else's."""
    FOREIGN = auto()
    """Written or edited by someone else."""


class Manifest:
    """What one command wrote in `folder`, by relative name.

    Each file has its own record, since appends from a cluster's machines can overwrite one another. With
    `keeps_heads`, a record also holds how the file begins, which tells a cut file from an edited one.
    """

    def __init__(self, folder: Path, command: str, option: str = "--out", keeps_heads: bool = False) -> None:
        self.folder, self.records = folder, folder / FOLDER / command
        self._option, self._keeps_heads = option, keeps_heads

    def state(self, name: str) -> State:
        """Of a plain file that exists."""
        path = self.folder / name
        try:
            line, _, packed = self._record_of(name).read_bytes().partition(b"\n")
            record = json.loads(line)
            if (digest := sha256(path)) == record["sha256"]:
                return State.WHOLE
            head, size = zlib.decompress(packed), path.stat().st_size
        except (FileNotFoundError, NotADirectoryError):
            return State.FOREIGN
        except (ValueError, zlib.error):  # the record itself was cut
            return State.DAMAGED if self._keeps_heads else State.FOREIGN
        with path.open("rb") as file:
            is_cut = bool(head) and size < record["size"] and head.startswith(file.read(len(head)))
        return State.DAMAGED if is_cut or digest == record["replaces"] else State.FOREIGN

    def has(self, name: str) -> bool:
        return self._record_of(name).exists()

    def sizes(self) -> Iterator[tuple[str, int]]:
        """Each recorded name, and the size that it was written with."""
        for path in self.records.rglob(f"*{_SUFFIX}"):
            with suppress(ValueError), path.open("rb") as file:
                size = json.loads(file.readline())["size"]
                yield str(path.relative_to(self.records)).removesuffix(_SUFFIX), size

    def check(self, names: Iterable[str], unrecorded: Callable[[Path], bool] = lambda _: False) -> None:
        """Refuse the first of `names` that is someone else's. `unrecorded` judges files with no record."""
        for name in names:

            def is_ours(path: Path, name: str = name) -> bool:
                return self.state(name) != State.FOREIGN if self.has(name) else unrecorded(path)

            require_replaceable(self.folder / name, is_ours, self._option)

    def write(self, texts: Mapping[str, str], unrecorded: Callable[[Path], bool] = lambda _: False) -> None:
        """Write all of `texts`, or none. A file that already has its text loses nothing, whoever wrote it."""
        changed = [name for name, text in texts.items() if not _holds(self.folder / name, text)]
        self.check(changed, unrecorded)
        with self.recording(changed):
            for name in changed:
                write_text(self.folder / name, texts[name])
        for name in texts:
            if self.state(name) != State.WHOLE:
                self.record(name)

    def remove(self, name: str) -> None:
        """Delete the file if it is ours, and else leave it."""
        path = self.folder / name
        if path.is_file() and not path.is_symlink() and self.state(name) != State.FOREIGN:
            path.unlink()
        self.forget(name)

    def forget(self, name: str) -> None:
        self._record_of(name).unlink(missing_ok=True)

    @contextmanager
    def recording(self, names: Collection[str]) -> Iterator[None]:
        """Record each of `names` just before it appears, so that a kill leaves none without a record."""
        by_path = {self.folder / name: name for name in names}

        def record(path: Path, draft: Path) -> None:
            if path in by_path:
                self.record(by_path[path], draft)

        with before_rename(record):
            yield

    def record(self, name: str, draft: Path | None = None) -> None:
        """Take the file for ours, or else the `draft` that is about to replace it."""
        path = self.folder / name
        source = draft or path
        replaces = sha256(path) if draft and path.is_file() else None
        record = {"size": source.stat().st_size, "sha256": sha256(source), "replaces": replaces}
        with source.open("rb") as file:
            head = file.read(_BINARY_HEAD_BYTES if self._keeps_heads else 0)
            if head and b"\0" not in head:  # text can be edited anywhere, so its head is all of it
                head += file.read()
        if not (ignore := self.folder / FOLDER / ".gitignore").exists():
            write_text(ignore, "*\n")
        with replacing(self._record_of(name)) as temporary:
            temporary.write_bytes(json.dumps(record).encode() + b"\n" + zlib.compress(head, 1))

    def _record_of(self, name: str) -> Path:
        return self.records / (name + _SUFFIX)


def results_manifest(out: Path) -> Manifest:
    """The manifest of an output folder, which `run`, `train`, `gate` and `score` share."""
    return Manifest(out, "results", keeps_heads=True)


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.stat().st_size == len(data := text.encode()) and path.read_bytes() == data
