"""Apply changes to a commit's tree, and write a tree to a folder."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import ABSENT, SYMLINK, FileChange, TreeEntry

Tree = Mapping[str, TreeEntry]


def with_changes(tree: Tree, changes: Sequence[FileChange]) -> Tree:
    changed = {**tree, **{change.path: change.new for change in changes}}
    return {path: entry for path, entry in changed.items() if entry.mode != ABSENT}


def writable(tree: Tree) -> Tree:
    """`tree` without submodules, and without paths that git itself would refuse to check out."""
    return {
        path: entry
        for path, entry in tree.items()
        if (entry.is_file or entry.mode == SYMLINK)
        and {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))
    }


def write_tree(repository: Repository, tree: Tree, root: Path) -> None:
    """Write the files of `tree` under `root`.

    Folders come first and links last, so that nothing is ever written through a link.
    """
    for folder in {(root / path).parent for path in tree}:
        folder.mkdir(parents=True, exist_ok=True)
    for path, entry in sorted(tree.items(), key=lambda item: item[1].mode == SYMLINK):
        target, content = root / path, repository.read(entry.blob)
        if content is None or os.path.lexists(target):
            continue
        if entry.mode == SYMLINK and content and b"\0" not in content:
            target.symlink_to(os.fsdecode(content))
        else:
            target.write_bytes(content)
            target.chmod(0o755 if entry.mode.endswith("755") else 0o644)
