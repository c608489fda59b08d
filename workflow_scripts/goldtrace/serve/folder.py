"""The folder that is searched: its files, its ignore rules, and what git knows of it.

Nothing here writes to it.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.text import decode
from goldtrace.serve.ignore_rules import exclude_files, inherited_patterns

_GITLINK = b"160000"
_GIT_FILES = ("HEAD", "index", "packed-refs", "reftable/tables.list", "shallow", "info/exclude")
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

    def folders(self, names: Iterable[bytes], ignore: bool) -> tuple[list[bytes], list[Path]]:
        """Each folder where a new file could join the listing `names`, and nested repositories' rules.

        Their names end in a slash, and the root's is empty. Some ignored ones may be among them.
        """
        found, tops = {b""}, [b""]
        if self.is_git and ignore:
            try:
                tops = [name for name in _untracked(self.root, None, "--directory") if name.endswith(b"/")]
                tops += _submodules(self.root, checked_out=False)
            except GitError as error:
                raise _unlisted(self.root, error) from None
            for name in names:
                while (name := name[: name.rfind(b"/", 0, -1) + 1]) not in found:
                    found.add(name)
        below = [
            top + name for top in tops for name in _walk(os.fsencode(self.root) + b"/" + top, folders=True)
        ]
        nested = (self.root / os.fsdecode(name) for name in below if name)
        rules = [file for top in nested if os.path.lexists(top / ".git") for file in exclude_files(top)]
        return sorted(found.union(below)), rules

    def rule_files(self) -> list[Path]:
        """What is outside the folder's own files, and bears on its listing or its HEAD."""
        places = (self.root, *self.root.parents)
        files = [self.root, *(place / name for place in places for name in (".gitignore", ".git"))]
        files += (file for top in places if os.path.lexists(top / ".git") for file in exclude_files(top))
        home = Path(os.environ.get("HOME", "/"))
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
        files += (settings / "ignore", settings / "config", home / ".gitconfig")
        origins = self._said("config", "--list", "--show-origin", "--name-only", "-z").split("\0")[::2]
        names = [origin.removeprefix("file:") for origin in origins if origin.startswith("file:")]
        names += self._said("config", "--path", "core.excludesFile").splitlines()
        if self.is_git:
            own = (*_GIT_FILES, *self._said("symbolic-ref", "--quiet", "HEAD").split())
            names += self._said(
                "rev-parse", *(word for name in own for word in ("--git-path", name))
            ).splitlines()
        return [*files, *(self.root / name for name in dict.fromkeys(names))]

    def _said(self, *command: str) -> str:
        """What git prints, or nothing if it has no answer. A plain folder's own config is not consulted."""
        try:
            return user_git(self.root if self.is_git else Path("/"), *command)
        except GitError:
            return ""

    def edited(self) -> set[bytes] | None:
        """The tracked files that may differ from HEAD's, or None if git cannot say."""
        if not self.is_git:
            return set()
        try:
            return set(os.fsencode(self._differences("--name-only", "-z", "HEAD")).split(b"\0"))
        except GitError:
            return None

    def _differences(self, *options: str) -> str:
        # `git diff` would refresh the index file.
        return user_git(
            self.root, *_QUIET, *self._without_filters(), "diff-index", "--ignore-submodules", *options
        )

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
        """The diff of `paths` against HEAD."""
        if not (self.is_git and paths):
            return ""
        try:
            diff = self._differences("--patch", "HEAD", "--", *paths)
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
            if not self.is_git:
                return _plain_files(self.root)
            names = _listed(self.root, "--cached") if tracked else _untracked(self.root)
            # git lists a repository inside this one as a folder, and none of its files.
            inner = _submodules(self.root) if tracked else [name for name in names if name.endswith(b"/")]
            return names + [
                folder + name for folder in inner for name in _plain_files(self.root / os.fsdecode(folder))
            ]
        except GitError as error:
            raise _unlisted(self.root, error) from None


def _unlisted(root: Path, error: GitError) -> InputError:
    return InputError(f"{root}: git cannot list it ({error}); try --no-ignore")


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


def _untracked(root: Path, empty: str | None = None, *options: str) -> list[bytes]:
    """The untracked files that no rule ignores. `empty` is a git directory to use, not the folder's own."""
    with tempfile.NamedTemporaryFile(prefix="goldtrace-ignore-") as inherited:
        inherited.write(os.fsencode("\n".join(inherited_patterns(root, with_own_repository=bool(empty)))))
        inherited.flush()
        # The later option wins. A repository's own excludes are among the first, or else the second.
        rules = (f"--exclude-from={inherited.name}", "--exclude-standard")
        if not empty:
            return _listed(root, "--others", *rules, *options)
        return _listed(root, "--others", *rules[::-1], before=(f"--git-dir={empty}", "--work-tree=."))


def _submodules(root: Path, checked_out: bool = True) -> list[bytes]:
    """The folders of the submodules, by default only of those that are checked out."""
    if not (root / ".gitmodules").exists():
        return []
    entries = (entry.partition(b"\t") for entry in _listed(root, "--stage"))
    folders = dict.fromkeys(name for mode, _, name in entries if mode.startswith(_GITLINK))
    places = ((name, root / os.fsdecode(name)) for name in folders)
    real = ((name, place) for name, place in places if place.resolve() == place)
    return [name + b"/" for name, place in real if not checked_out or (place / ".git").exists()]


def _plain_files(root: Path) -> list[bytes]:
    """The files that no rule ignores, listed without any repository's config."""
    with tempfile.TemporaryDirectory(prefix="goldtrace-git-") as empty:
        Path(empty, "refs").mkdir()
        Path(empty, "objects").mkdir()
        Path(empty, "HEAD").write_text("ref: refs/heads/none\n")
        return list(_unignored(root, empty))


def _unignored(root: Path, empty: str) -> Iterator[bytes]:
    """A plain folder's files. git stops at the repositories below it; this goes on."""
    for name in _untracked(root, empty):
        if name.endswith(b"/"):
            yield from (name + below for below in _unignored(root / os.fsdecode(name), empty))
        else:
            yield name


def _walk(root: bytes, folders: bool = False) -> Iterator[bytes]:
    """The files below `root`, or else its folders, itself included."""
    pending = [b""]
    while pending:
        prefix = pending.pop()
        if folders:
            yield prefix
        try:
            with os.scandir(root + b"/" + prefix) as entries:
                for entry in entries:
                    if entry.name == b".git":
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(prefix + entry.name + b"/")
                    elif not folders:
                        yield prefix + entry.name
        except OSError:  # gone meanwhile, or not ours to read
            continue
