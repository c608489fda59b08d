"""Find a repository's logs where Claude Code, Codex, Gemini CLI and opencode keep them."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from goldtrace.agents.traces.logs.gemini import PROJECT_FILE
from goldtrace.agents.traces.reading import log_files
from goldtrace.io.git.process import user_git

_HEAD_BYTES = 1 << 16
_CLAUDE_NAME_CHARS = 200  # a longer name is cut there, and ends in a hash


def homes() -> dict[str, Path]:
    def folder(variable: str, default: str) -> Path:
        return Path(os.getenv(variable) or Path.home() / default)

    return {
        "claude": folder("CLAUDE_CONFIG_DIR", ".claude") / "projects",
        "codex": folder("CODEX_HOME", ".codex"),
        "gemini": folder("GEMINI_CLI_HOME", "") / ".gemini" / "tmp",
        "opencode": folder("XDG_DATA_HOME", ".local/share") / "opencode",
    }


def working_trees(repository: Path) -> list[str]:
    listing = user_git(repository, "worktree", "list", "--porcelain", "-z").split("\0")
    return [line.removeprefix("worktree ") for line in listing if line.startswith("worktree ")]


def is_inside(folder: str | None, trees: Sequence[str]) -> bool:
    """Whether a session's folder is in one of the trees, and not in another repository that lies there."""
    path = Path(folder or "/").resolve()
    top = next((own for own in (path, *path.parents) if str(own) in trees or (own / ".git").exists()), None)
    return str(top) in trees


def likely_logs(trees: Sequence[str]) -> Iterator[Path]:
    """The files that may hold sessions in these trees. Only reading one tells for sure."""
    home = homes()
    names = tuple(re.sub(r"[^A-Za-z0-9]", "-", tree)[:_CLAUDE_NAME_CHARS] for tree in trees)
    for project in sorted(home["claude"].glob("*/")):
        if project.name.startswith(names):
            yield from sorted(project.glob("*.jsonl"))
    for kept in ("sessions", "archived_sessions"):
        for file in sorted((home["codex"] / kept).rglob("rollout-*.jsonl")):
            with file.open("rb") as lines:
                head = lines.read(_HEAD_BYTES).decode(errors="replace")
            if any(tree in head for tree in trees):
                yield file
    for project in sorted(home["gemini"].glob("*/")):
        named = project / PROJECT_FILE
        is_ours = (
            is_inside(named.read_text("utf-8").strip(), trees)
            if named.is_file()
            else _tree_of(project, trees)
        )
        if is_ours and (project / "chats").is_dir():
            yield from log_files(project / "chats")
    yield from sorted(home["opencode"].glob("opencode*.db")) or sorted(
        home["opencode"].glob("storage/session/*/*.json")
    )


def _tree_of(project: Path, trees: Sequence[str]) -> str | None:
    """The tree that an older folder of Gemini CLI's is for. It is named by a hash of the tree's path."""
    return next(
        (tree for tree in trees if hashlib.sha256(os.fsencode(tree)).hexdigest() == project.name), None
    )
