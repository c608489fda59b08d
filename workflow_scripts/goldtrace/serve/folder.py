"""The folder that is searched: its files, and what git knows of it. Nothing here writes to it."""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.text import decode
from goldtrace.serve.ignoring import inherited_patterns

_QUIET = ("-c", "core.fsmonitor=false", "--no-optional-locks", "--literal-pathspecs")


class Head(NamedTuple):
    commit: str
    shallow: bytes
    """Where a shallow clone's history is cut off."""


class Folder(NamedTuple):
    root: Path
    is_git: bool

    def names(self, ignore: bool) -> Iterator[bytes]:
        """The paths below the root that may be files. The listing starts at once, in the background."""
        # git knows the tracked files long before it has found the others, so they can be looked at meanwhile.
        kinds = (True, False) if self.is_git and ignore else (False,)
        pool = ThreadPoolExecutor(len(kinds))
        listings = [pool.submit(self._listing, ignore, tracked) for tracked in kinds]
        pool.shutdown(wait=False)
        return (name for listing in listings for name in listing.result())

    def head(self) -> Head | None:
        if not self.is_git:
            return None
        try:
            reply = user_git(self.root, "rev-parse", "--git-path", "shallow", "--verify", "HEAD^{commit}")
        except GitError:  # nothing is committed yet
            return None
        name, _, commit = reply.rpartition("\n")
        shallow = self.root / name
        return Head(commit, shallow.read_bytes() if shallow.exists() else b"")

    def uncommitted(self, paths: tuple[str, ...]) -> str:
        """How `paths` differ from HEAD."""
        if not (self.is_git and paths):
            return ""
        try:  # `git diff` would refresh the index file
            command = ("diff-index", "--patch", "--ignore-submodules", "HEAD")
            diff = user_git(self.root, *_QUIET, *self._without_filters(), *command, "--", *paths)
        except GitError:
            return ""
        return decode(os.fsencode(diff))

    def _without_filters(self) -> list[str]:
        """Options that keep a diff from running the commands that git's config names as filters."""
        keys = user_git(self.root, "config", "--list", "--name-only", "-z").split("\0")
        filters = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        if any("=" in name for name in filters):
            raise GitError(b"a filter cannot be turned off")
        settings = (f"{name}.{key}=" for name in filters for key in ("clean", "process", "required"))
        return [word for setting in settings for word in ("-c", setting)]

    def _listing(self, ignore: bool, tracked: bool) -> list[bytes]:
        try:
            if not ignore:
                return list(_walk(os.fsencode(self.root)))
            if self.is_git:
                return _listed(self.root, "--cached") if tracked else _untracked(self.root)
            with tempfile.TemporaryDirectory(prefix="goldtrace-git-") as empty:
                Path(empty, "refs").mkdir()
                Path(empty, "objects").mkdir()
                Path(empty, "HEAD").write_text("ref: refs/heads/none\n")
                return list(_unignored(self.root, empty))
        except GitError as error:
            raise InputError(f"{self.root}: git cannot list it ({error}); try --no-ignore") from None


def find_folder(place: Path | None) -> Folder:
    """The working tree that `place` (or else the current folder) is part of, or it as a plain folder.

    A folder that git ignores is no part of the tree around it, nor is a named one that has no tracked file.
    """
    start = (place or Path()).expanduser().resolve()
    if not start.is_dir():
        raise InputError(f"{place}: not a folder; give a working tree or any folder of code")
    if not os.access(start, os.R_OK | os.X_OK):
        raise InputError(f"{start}: cannot be read; check its permissions")
    if not any((above / ".git").exists() for above in (start, *start.parents)):
        return Folder(start, False)
    try:
        root = Path(user_git(start, "rev-parse", "--show-toplevel"))
        is_part = root == start or bool(user_git(start, *_QUIET, "ls-files", "-z"))
    except GitError:
        return Folder(start, False)
    return (
        Folder(root, True) if is_part or (place is None and not _is_ignored(start)) else Folder(start, False)
    )


def _is_ignored(folder: Path) -> bool:
    try:
        return bool(user_git(folder.parent, *_QUIET[:2], "check-ignore", "--", f"./{folder.name}"))
    except GitError:
        return False


def _listed(root: Path, *options: str, before: tuple[str, ...] = ()) -> list[bytes]:
    return os.fsencode(user_git(root, *before, *_QUIET, "ls-files", "-z", *options)).split(b"\0")[:-1]


def _untracked(root: Path, empty: str | None = None) -> list[bytes]:
    """What no rule ignores. With `empty`, an empty git directory stands in for the folder's own."""
    with tempfile.NamedTemporaryFile(prefix="goldtrace-ignore-") as inherited:
        inherited.write(os.fsencode("\n".join(inherited_patterns(root, with_own_repository=bool(empty)))))
        inherited.flush()
        # The later option wins. A repository's own excludes are among the first, or else the second.
        rules = (f"--exclude-from={inherited.name}", "--exclude-standard")
        if not empty:
            return _listed(root, "--others", *rules)
        return _listed(root, "--others", *rules[::-1], before=(f"--git-dir={empty}", "--work-tree=."))


def _unignored(root: Path, empty: str) -> Iterator[bytes]:
    """A plain folder's files. git stops at the repositories below it; this goes on."""
    for name in _untracked(root, empty):
        if name.endswith(b"/"):
            yield from (name + below for below in _unignored(root / os.fsdecode(name), empty))
        else:
            yield name


def _walk(root: bytes) -> Iterator[bytes]:
    pending = [b""]
    while pending:
        prefix = pending.pop()
        try:
            with os.scandir(root + b"/" + prefix) as entries:
                for entry in entries:
                    if entry.name == b".git":
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(prefix + entry.name + b"/")
                    else:
                        yield prefix + entry.name
        except OSError:  # gone meanwhile, or not ours to read
            continue
