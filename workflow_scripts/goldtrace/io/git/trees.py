"""Git trees: a commit's files, and the differences between two commits."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from goldtrace.io.git.repository import Repository

SYMLINK, SUBMODULE, ABSENT = "120000", "160000", "000000"


class TreeEntry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class FileChange(NamedTuple):
    """One changed file. `path` is its name before the change, or the only name of an added file."""

    path: str
    old: TreeEntry
    new: TreeEntry


def decode_path(raw: bytes) -> str:
    """A git path as text.

    Bytes that are not UTF-8 become `\\xNN`, so that every path can be stored and stays distinct.
    """
    return raw.decode(errors="backslashreplace")


def read_change(record: bytes, fields: Iterator[bytes]) -> FileChange:
    """One record of `--raw -z` output; its one or two paths are taken from `fields`."""
    old_mode, new_mode, old_blob, new_blob, status = record.lstrip(b"\n:").decode().split()
    path = decode_path(next(fields))
    if status[0] == "R":
        next(fields)
    return FileChange(path, TreeEntry(old_mode, old_blob), TreeEntry(new_mode, new_blob))


def differences(
    repository: Repository, pairs: Sequence[tuple[str, str]], *, renames: bool = False
) -> Iterator[list[FileChange]]:
    """For each (old, new) pair of commits, the files that differ.

    They come a pair at a time. Commits of two branches can differ in every file, and a project that
    maintains several has such pairs all through its history.
    """
    fields = repository.fields(
        *("diff-tree", "--stdin", "--always", "-r", "--raw", "-z", "-M" if renames else "--no-renames"),
        lines=(f"{new} {old}" for old, new in pairs),
    )
    if next(fields, None) is None:  # each pair begins with a field that names its commit
        return
    changes: list[FileChange] = []
    for field in fields:
        if field.startswith(b":"):
            changes.append(read_change(field, fields))
        else:
            yield changes
            changes = []
    yield changes


def list_tree(repository: Repository, commit: str) -> dict[str, TreeEntry]:
    tree = {}
    for line in repository.run("ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
        head, path = line.split(b"\t", 1)
        mode, _, blob = head.decode().split()
        tree[decode_path(path)] = TreeEntry(mode, blob)
    return tree


def steps(repository: Repository, commits: Sequence[str]) -> Iterator[Mapping[str, TreeEntry | None]]:
    """For each commit, what to set (or with None, remove) in the tree of the one before it."""
    if commits:
        yield list_tree(repository, commits[0])
    for changes in differences(repository, list(pairwise(commits))):
        yield {c.path: None if c.new.mode == ABSENT else c.new for c in changes}


def walk_trees(repository: Repository, commits: Sequence[str]) -> Iterator[tuple[str, dict[str, TreeEntry]]]:
    """Each commit with its tree. One dict is updated in place, so use it before asking for the next."""
    tree: dict[str, TreeEntry] = {}
    for commit, step in zip(commits, steps(repository, commits), strict=True):
        for path, entry in step.items():
            if entry is None:
                del tree[path]
            else:
                tree[path] = entry
        yield commit, tree
