"""The missing objects and commits of partial and shallow clones."""

from collections.abc import Collection
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.git.repository import Repository


def lacking(folder: Path, commits: Collection[str]) -> list[str]:
    """The missing objects of `commits` and their history, and the commits at which that history is cut off.

    Empty for a complete clone. Only where git has left objects out on purpose is all history searched.
    """
    with Repository(folder) as repository:
        cuts = (
            repository.run("rev-list", "--stdin", "--max-parents=0", lines=commits)
            if repository.cuts
            else b""
        )
        missing = _missing(repository, commits, *(() if repository.is_partial else ("--no-walk",)))
        return sorted({*missing, *repository.cuts.intersection(cuts.decode().split())})


def require_trees(folder: Path, commits: Collection[str], *, with_history: bool) -> None:
    """Refuse a treeless clone, in which git cannot tell what files `commits` have."""
    with Repository(folder) as repository:
        depth = () if with_history else ("--no-walk",)
        if repository.is_partial and _missing(repository, commits, "--filter=blob:none", *depth):
            raise InputError(
                f"{folder}: the clone is treeless, so its commits' files are unknown; "
                "run `git fetch --refetch --no-filter` in it, or clone it again without --filter"
            )


def _missing(repository: Repository, commits: Collection[str], *options: str) -> list[str]:
    listing = repository.run(
        "rev-list", "--objects", "--quiet", "--missing=print", *options, "--stdin", lines=commits
    )
    return [line.removeprefix("?") for line in listing.decode().split()]
