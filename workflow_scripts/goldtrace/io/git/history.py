"""Commits: their parents and messages, and their order in time."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import FileChange
from goldtrace.io.text import decode

_FORMAT = "--format=%H%n%P%n%ct%n%an <%ae>%n%B"


@dataclass
class Commit:
    oid: str
    parents: list[str]
    time: int
    """When it was committed, in seconds since the epoch."""
    author: str
    message: str
    files: list[FileChange] = field(default_factory=list)
    """Against the first parent. Only commits that count as changes have these."""
    branch: list["Commit"] = field(default_factory=list)
    """The ordinary commits that a merge brought in, oldest first."""
    is_expanded: bool = False
    """Whether it is a merge of several changes, which count in its place."""

    @property
    def range(self) -> tuple[str, str]:
        """Its first parent, and itself."""
        return self.parents[0], self.oid


def read_commits(repository: Repository, head: str) -> dict[str, Commit]:
    """`head` and its ancestors, by hash."""
    commits = {}
    for raw in repository.run("log", "-z", _FORMAT, head, "--").split(b"\0")[:-1]:
        oid, parents, time, author, message = decode(raw).split("\n", 4)
        commits[oid] = Commit(oid, parents.split(), int(time or 0), author, message)
    return commits


def oldest_first(repository: Repository, commits: Iterable[str]) -> dict[str, int]:
    """The commits' times, in an order that puts ancestors first even where clocks were wrong."""
    wanted = set(commits)
    if not wanted:
        return {}
    listing = repository.run("rev-list", "--stdin", "--date-order", "--timestamp", lines=sorted(wanted))
    pairs = (line.split() for line in reversed(listing.decode().splitlines()))
    return {oid: int(time) for time, oid in pairs if oid in wanted}
