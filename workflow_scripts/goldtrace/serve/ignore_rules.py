"""The ignore rules that a folder inherits from the folders and repositories above it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from goldtrace.io.git.process import GitError, user_git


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
            files = [*exclude_files(above), *files]
        lines = [line for file in files for line in _lines(file) if line.strip() and line[0] != "#"]
        patterns[:0] = _rebased(lines, folder.relative_to(above).parts, in_repository)
        in_repository |= is_top
    return patterns


def exclude_files(top: Path) -> list[Path]:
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
