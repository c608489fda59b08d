"""A pull request's range of commits in the clone, however it was merged."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from goldtrace.io.git.repository import Repository
from goldtrace.io.parquet import Row
from goldtrace.io.text import decode
from goldtrace.tasks.mine.messages import subject_and_body

_ONE_REBASE = 60  # seconds within which a forge commits all that it rebases
_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_PARENT = re.compile(rb"^parent (\w+)", re.MULTILINE)
_TIME = re.compile(rb"^(?:author|committer) .*?(\d+) \S+$", re.MULTILINE)


class Header(NamedTuple):
    parents: list[str]
    authored: int
    committed: int


class _Dated(NamedTuple):
    age: int
    """Its place in the log, in which a commit comes before its ancestors."""
    oid: str
    committed: int


class Range(NamedTuple):
    base: str
    end: str


class Lineage:
    """The history that leads to the mined revision."""

    def __init__(self, repository: Repository, head: str) -> None:
        self.repository, self.head = repository, head

    def header(self, oid: str | None) -> Header | None:
        """A commit's parents and times, or None if the clone lacks it."""
        content = self.repository.read(oid) if oid and _HASH.fullmatch(oid) else None
        if not content or not content.startswith(b"tree "):
            return None
        fields = content.partition(b"\n\n")[0]
        authored, committed, *_ = (*map(int, _TIME.findall(fields)), 0, 0)
        return Header([parent.decode() for parent in _PARENT.findall(fields)], authored, committed)

    def listed(self, *arguments: str) -> list[str]:
        return self.repository.run("rev-list", *arguments, "--").decode().split()

    def __contains__(self, oid: str | None) -> bool:
        return oid in self._ancestors

    def as_of(self, time: int) -> str | None:
        """The branch's tip at `time`, or None if the history does not span that time."""
        times, oids = self._trunk
        at = bisect_right(times, time)
        return oids[at - 1] if 0 < at < len(oids) else None

    def landing(self, pull: Row, other_merges: Collection[str]) -> Range | str:
        """The commits just before and after `pull` landed, or the reason that there are none.

        The forge's own base is no use: it is where the target branch stood at some push.
        """
        end = pull["merge_commit"]
        if end not in self and end == pull["head_commit"]:
            end = self._rebased_tip(pull)
        if end not in self or not (tip := self.header(end)):
            return "not_in_history"
        if not tip.parents:
            return "root_commit"
        own = {commit["oid"] for commit in pull["commits"]}
        authored = Counter(commit["authored"] for commit in pull["commits"])
        if end not in own and (len(tip.parents) > 1 or not authored[tip.authored]):
            return Range(tip.parents[0], end)  # a merge commit, or a squash
        if pull["has_more_commits"]:
            return "too_many_commits"
        if end in own:  # a fast-forward, which may have merged the target branch on its way
            outside = (oid for oid in self.listed("--topo-order", f"-{len(own) + 1}", end) if oid not in own)
            return Range(base, end) if (base := next(outside, None)) else "root_commit"
        # A rebase gives new hashes, but keeps author dates. It may also drop commits, so none are counted.
        base, step = end, tip
        while authored[step.authored] and len(step.parents) == 1:
            authored[step.authored] -= 1
            base = step.parents[0]
            before = self.header(base)
            if not before or base in other_merges or tip.committed - before.committed > _ONE_REBASE:
                break
            step = before
        return Range(base, end)

    def _rebased_tip(self, pull: Row) -> str | None:
        """The last of the copies that a merge train made of the pull request's commits.

        GitLab's API does not name them, but they keep their author dates and messages.
        """
        copies = [
            copy
            for commit in pull["commits"]
            for copy in self._by_author_date.get(commit["authored"], ())
            if not commit.get("subject") or commit["subject"] == self._subject(copy.oid)
        ]
        if not copies:
            return None
        # A commit may also have been cherry-picked, earlier or later.
        rebased = min((copy.committed for copy in copies), key=lambda time: abs(time - pull["merged"]))
        return min(copy for copy in copies if abs(copy.committed - rebased) <= _ONE_REBASE).oid

    def _subject(self, oid: str) -> str:
        return subject_and_body(decode(self.repository.read(oid) or b"").partition("\n\n")[2])[0]

    @cached_property
    def _by_author_date(self) -> dict[int, list[_Dated]]:
        log = self.repository.run(
            "log", "--topo-order", "--no-merges", "--format=%H %at %ct", self.head, "--"
        )
        found = defaultdict(list)
        for age, (oid, *times) in enumerate(map(str.split, log.decode().splitlines())):
            authored, committed, *_ = (*map(int, times), 0, 0)
            found[authored].append(_Dated(age, oid, committed))
        return found

    @cached_property
    def _ancestors(self) -> frozenset[str]:
        return frozenset(self.listed(self.head))

    @cached_property
    def _trunk(self) -> tuple[list[int], list[str]]:
        """The first-parent line, oldest first, with times that never go back."""
        words = self.listed("--first-parent", "--reverse", "--timestamp", self.head)
        return list(accumulate(map(int, words[::2]), max)), words[1::2]
