"""Resolve revisions to commit hashes, and check that a folder is a repository."""

from collections.abc import Iterable
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.git.process import GitError, user_git


def require_repository(folder: Path, shown: str) -> None:
    """Check that `folder` is a repository's root or git directory, and not a folder inside one."""
    try:
        git_directory = Path(user_git(folder, "rev-parse", "--absolute-git-dir"))
        inside_git = user_git(folder, "rev-parse", "--is-inside-git-dir") == "true"
        below_root = "" if inside_git else user_git(folder, "rev-parse", "--show-prefix").rstrip("/")
    except GitError as error:
        if "dubious ownership" in str(error):
            raise InputError(f"{shown}: belongs to another user; add it to git's safe.directory") from None
        raise InputError(
            f"{shown}: not a git repository; give a clone's folder, a git URL or owner/name"
        ) from None
    if below_root or (inside_git and not git_directory.samefile(folder)):
        hint = f", with --path {below_root} to study only this folder" if below_root else ""
        raise InputError(
            f"{shown}: not a git repository, but a folder inside one; give that one's root{hint}"
        )


def resolve_commits(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """The full hash of each name that is a commit of the repository."""
    wanted = [name for name in dict.fromkeys(names) if name.isprintable()]
    try:
        replies = user_git(
            folder,
            "cat-file",
            "--batch-check=%(objectname)",
            stdin="".join(f"{n}^{{commit}}\n" for n in wanted),
        ).split("\n")
    except GitError:
        # git gives up on the whole batch at a name that it cannot parse, or would have to fetch.
        return (
            {}
            if len(wanted) == 1
            else {k: v for n in wanted for k, v in resolve_commits(folder, [n]).items()}
        )
    return {name: reply for name, reply in zip(wanted, replies, strict=False) if " " not in reply}


def default_head(folder: Path, shown: str) -> str:
    """HEAD's commit. A bare repository's HEAD may name a branch never pushed; its only branch then serves."""
    if head := resolve_commits(folder, ["HEAD"]):
        return head["HEAD"]
    branches = user_git(
        folder, "for-each-ref", "--format=%(objectname) %(refname:short)", "refs/heads"
    ).split()
    if not branches:
        raise InputError(f"{shown}: the history is empty; commit to it, or give a repository with history")
    if len(branches) > 2:
        raise InputError(f"{shown}: HEAD names no commit; choose a branch, as in {shown}@{branches[1]}")
    return branches[0]


def is_shallow(folder: Path) -> bool:
    return user_git(folder, "rev-parse", "--is-shallow-repository") == "true"
