"""The folder that is searched: its files, its ignore rules, and what git knows of it.

Nothing here writes to it.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.text import decode

_GITLINK = b"160000"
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
        """The diff of `paths` against HEAD."""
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
            if not self.is_git:
                return _plain_files(self.root)
            names = _listed(self.root, "--cached") if tracked else _untracked(self.root)
            # git lists a repository inside this one as a folder, and none of its files.
            inner = _submodules(self.root) if tracked else [name for name in names if name.endswith(b"/")]
            return names + [
                folder + name for folder in inner for name in _plain_files(self.root / os.fsdecode(folder))
            ]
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
    """The untracked files that no rule ignores. `empty` is a git directory to use, not the folder's own."""
    with tempfile.NamedTemporaryFile(prefix="goldtrace-ignore-") as inherited:
        inherited.write(os.fsencode("\n".join(inherited_patterns(root, with_own_repository=bool(empty)))))
        inherited.flush()
        # The later option wins. A repository's own excludes are among the first, or else the second.
        rules = (f"--exclude-from={inherited.name}", "--exclude-standard")
        if not empty:
            return _listed(root, "--others", *rules)
        return _listed(root, "--others", *rules[::-1], before=(f"--git-dir={empty}", "--work-tree=."))


def _submodules(root: Path) -> list[bytes]:
    """The folders of the submodules that are checked out."""
    if not (root / ".gitmodules").exists():
        return []
    entries = (entry.partition(b"\t") for entry in _listed(root, "--stage"))
    folders = dict.fromkeys(name for mode, _, name in entries if mode.startswith(_GITLINK))
    places = ((name, root / os.fsdecode(name)) for name in folders)
    return [name + b"/" for name, place in places if place.resolve() == place and (place / ".git").exists()]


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


def inherited_patterns(folder: Path, *, with_own_repository: bool) -> list[str]:
    """The ignore rules of the folders above `folder`, as lines of its own .gitignore, the weakest first.

    They are read as plain files, so they hold whoever owns them, and no repository's config can run a
    command. Whoever searches an ignored folder means to, so the patterns that ignore it whole are left out.
    """
    patterns: list[str] = []
    in_repository = False
    for above in (folder, *folder.parents):
        files = [] if above == folder else [above / ".gitignore"]
        is_top = os.path.lexists(above / ".git")
        if is_top and (with_own_repository or above != folder):
            files = [*_exclude_files(above), *files]
        lines = [line for file in files for line in _lines(file) if line.strip() and line[0] != "#"]
        patterns[:0] = _rebased(lines, folder.relative_to(above).parts, in_repository)
        in_repository |= is_top
    return patterns


def _exclude_files(top: Path) -> list[Path]:
    """A repository's `core.excludesFile` and info/exclude. In a linked working tree, .git is a file."""
    own = top / ".git"
    for line in _lines(own)[:1]:
        own = top / line.removeprefix("gitdir: ")
    own = own.joinpath(*_lines(own / "commondir")[:1])
    files = [own / "info" / "exclude"]
    with suppress(GitError):
        setting = user_git(Path("/"), "config", "--file", str(own / "config"), "--path", "core.excludesFile")
        files.insert(0, top / setting)
    return files


def _lines(file: Path) -> list[str]:
    try:
        content = file.read_bytes() if file.is_file() else b""
    except OSError:
        return []
    return os.fsdecode(content).removeprefix("\ufeff").replace("\r\n", "\n").split("\n") if content else []


def _rebased(lines: Sequence[str], steps: Sequence[str], is_other_repository: bool) -> Iterator[str]:
    """Rewrite ignore patterns for the subfolder that `steps` lead down to."""
    if not steps:
        yield from lines
        return
    rules = [(line.startswith("!"), *_followed(line.removeprefix("!"), steps)) for line in lines]
    kept_at = {depth: is_negated for is_negated, depths, _ in rules for depth in depths}  # the last one wins
    is_asked_for = is_other_repository or not all(kept_at.values())
    for is_negated, depths, rests in rules:
        if is_negated or not (depths and is_asked_for):
            yield from ("!" * is_negated + rest for rest in rests)


def _followed(pattern: str, steps: Sequence[str]) -> tuple[list[int], list[str]]:
    """Which of the folders on the way `pattern` matches, and what is left of it at the end of the way."""
    pattern = pattern if pattern.endswith("\\ ") else pattern.rstrip(" ")
    body, ending = pattern.removesuffix("/"), "/" * pattern.endswith("/")
    parts = body.removeprefix("/").split("/") if "/" in body else ["**", body]
    if parts[-1] == "**":
        parts.append("*")
    depths, places = [], {0}
    for depth, step in enumerate(steps):
        reached = set()
        for at in places:
            while parts[at] == "**":
                reached.add(at)
                at += 1
            if fnmatchcase(step, _as_glob(parts[at])):
                reached.add(at + 1)
        if len(parts) in reached:
            depths.append(depth)
        places = reached - {len(parts)}
    return depths, [f"/{'/'.join(parts[at:])}{ending}" for at in sorted(places)]


def _as_glob(part: str) -> str:
    """A git pattern for fnmatch, which has no backslash escapes and negates a set by `!` alone."""
    first, *escaped = part.replace("[^", "[!").split("\\")
    return first + "".join(f"[{piece[:1]}]{piece[1:]}" if piece[:1] in "*?[" else piece for piece in escaped)
