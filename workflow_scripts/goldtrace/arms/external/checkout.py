"""A checkout of one snapshot, without .git, that is updated to the next by their diff.

A retriever may write in it. The files that it adds stay, and the snapshot's own are put back at each move.
"""

import os
import posixpath
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from goldtrace.io.git.checkout import with_changes, writable
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import SYMLINK, TreeEntry, differences, list_tree


class Move(NamedTuple):
    """The files that changed when a checkout moved to another commit."""

    written: list[str]
    removed: list[str]
    before: dict[str, str]
    """The blob that each rewritten file had."""


class Checkout:
    def __init__(self, repository: Repository, folder: Path) -> None:
        self._repository, self._folder = repository, folder
        self._commit: str | None = None
        self._tree: dict[str, TreeEntry] = {}
        self._stamps: dict[str, tuple[int, ...] | None] = {}

    def move_to(self, commit: str) -> Move:
        """Update the folder to `commit`.

        Files that stay the same are not touched, so a tool that watches the folder sees a small change.
        """
        old = self._tree
        if self._commit is None:
            new = dict(writable(list_tree(self._repository, commit)))
        else:
            (changes,) = differences(self._repository, [(self._commit, commit)])
            new = dict(writable(with_changes(old, changes)))
        modified = {path for path in old if self._stamp(path) != self._stamps[path]}
        written = sorted(path for path in new if new[path] != old.get(path) or path in modified)
        removed = sorted(old.keys() - new.keys())
        touched = sorted({folder for path in (*written, *removed) for folder in _folders_of(path)})
        for folder in touched:
            self._open(folder)
        for path in (*removed, *written):
            self._remove(path)
        for folder in reversed(touched[1:]):
            if folder not in new:
                with suppress(OSError):  # it is not empty
                    (self._folder / folder).rmdir()
        for path in written:
            with suppress(OSError):  # a name that this file system cannot hold
                self._write(path, new[path])
            self._stamps[path] = self._stamp(path)
        self._commit, self._tree = commit, new
        return Move(written, removed, {path: old[path].blob for path in written if path in old})

    def _write(self, path: str, entry: TreeEntry) -> None:
        target, content = self._folder / path, self._repository.read(entry.blob)
        if content is None or self._crosses_link(path):
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        if entry.mode != SYMLINK:
            target.write_bytes(content)
            target.chmod(0o755 if entry.mode.endswith("755") else 0o644)
        elif b"\0" not in content:
            leads_to = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(content)))
            if not leads_to.startswith(("/", "../")) and leads_to != "..":
                target.symlink_to(os.fsdecode(content))

    def _remove(self, path: str) -> None:
        target = self._folder / path
        if not self._crosses_link(path):
            with suppress(OSError):
                if target.is_dir() and not target.is_symlink():
                    shutil.rmtree(target)
                else:
                    target.unlink()

    def _crosses_link(self, path: str) -> bool:
        return any(os.path.islink(f"{self._folder}/{folder}") for folder in _folders_of(path)[1:])  # noqa: PTH114

    def _open(self, folder: str) -> None:
        """Make way for writing in a folder: remove a file or link of its name, or undo a lock."""
        target = self._folder / folder
        with suppress(OSError):
            if folder and (target.is_symlink() or not target.is_dir()):
                target.unlink()
            else:
                target.chmod(0o755)

    def _stamp(self, path: str) -> tuple[int, ...] | None:
        try:
            found = os.lstat(f"{self._folder}/{path}")
        except OSError:
            return None
        return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_mode


def _folders_of(path: str) -> list[str]:
    """The folders above `path`, from the root (the empty string) down."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts))]
