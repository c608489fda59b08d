"""Sets of paths, written as patterns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from pathspec import GitIgnoreSpec

from goldtrace.index.roles import Role


@dataclass(frozen=True)
class Scope:
    """The part of a repository under study. Other files are neither gold nor candidates."""

    include: Sequence[str] = ()
    """Patterns of the paths to keep; none keeps all."""
    exclude: Sequence[str] = ()
    """Patterns of the paths to leave out."""
    roles: Mapping[Role, Sequence[str]] = field(default_factory=dict)
    """By [role](tasks.md#roles), patterns of the paths that have it. The first that fits wins."""

    def __contains__(self, path: str) -> bool:
        return (not self.include or matches(self.include, path)) and not matches(self.exclude, path)


def matches(patterns: Sequence[str], path: str) -> bool:
    """Whether `path` matches `patterns`, read as the lines of a .gitignore file."""
    return bool(patterns) and _compiled(tuple(patterns)).match_file(path)


def subtree(folder: str) -> str:
    """The pattern for exactly this folder of the repository."""
    names = [name for name in folder.replace("\\", "/").split("/") if name not in ("", ".")]
    literal = "".join(f"\\{char}" if char in "*?[]" else char for char in "/".join(names))
    return f"/{literal}" if literal else "*"


@cache
def _compiled(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)
