"""The commit that a session's working tree was at, and the folder that the tree was in."""

import posixpath
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from goldtrace.agents.traces.calls import tool_kind
from goldtrace.agents.traces.paths import absolute_paths
from goldtrace.agents.traces.records import Prompt, Trace
from goldtrace.io.git.process import user_git
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.text import decode

_CANDIDATES = 100
_PATH_CHARS = 400  # of a call's input, in which its own path stands
_KNOWN_VOTES = 10  # for a path that is a file of ours, over one that only lies in a folder of ours
_DISTINCTIVE_CHARS = 4
_ENOUGH = 0.5  # of the lines that an edit took out, those that its file must have


class Files:
    """A commit's files."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository, self.commit = repository, commit
        self._blobs = {
            path: entry.blob for path, entry in list_tree(repository, commit).items() if entry.is_file
        }
        self.paths = list(self._blobs)

    def text(self, path: str) -> str:
        return decode(self._repository.read(self._blobs[path]) or b"")


class Bases:
    """The commits of all branches, by time. Few logs name one, and most branches are deleted once merged."""

    def __init__(self, repository: Repository, head: str) -> None:
        self._repository, self.files = repository, lru_cache(4)(lambda commit: Files(repository, commit))
        self.head = head
        listing = user_git(
            repository.location,
            "for-each-ref",
            "--format=%(objectname) %(refname)",
            "refs/heads",
            "refs/remotes",
        )
        self._tips = {"HEAD": head} | {
            line.partition(" ")[2]: line.partition(" ")[0] for line in listing.splitlines()
        }
        rows = repository.run(
            "rev-list",
            "--timestamp",
            "--parents",
            "--topo-order",
            "--reverse",
            "--stdin",
            lines=self._tips.values(),
        )
        commits = [line.split() for line in rows.decode().splitlines()]
        self._parents = {commit: parents for _, commit, *parents in commits}
        self._times = {commit: int(time) for time, commit, *_ in commits}
        # Not those of a branch that shares no history with the code, such as one of notes or of a web site.
        own = self._ancestors(head)
        for commit, parents in self._parents.items():
            if not own.isdisjoint(parents):
                own.add(commit)
        self._by_time = sorted(filter(own.__contains__, self._parents), key=self._times.__getitem__)

    def candidates(self, prompt: Prompt) -> list[str]:
        """The commits that the tree may have been at, likeliest first. None is later than the prompt."""
        if (
            prompt.commit
            and prompt.commit.isalnum()
            and self._repository.describe([f"{prompt.commit}^{{commit}}"])
        ):
            return [prompt.commit]
        end = bisect_right(self._by_time, prompt.time, key=self._times.__getitem__) if prompt.time else 0
        named = (
            tip for name, tip in self._tips.items() if prompt.branch and name.endswith(f"/{prompt.branch}")
        )
        lines = (self._at(tip, prompt.time) for tip in (*named, self._tips["HEAD"]))
        newest = self._by_time[max(end - _CANDIDATES, 0) : end][::-1]
        return list(dict.fromkeys((*filter(None, lines), *newest)))

    def best(self, prompt: Prompt, edited: Sequence[str], replaced: Mapping[str, str]) -> str | None:
        """The candidate whose files best hold the text that was `replaced` in them, or None if none does."""
        commits, paths = self.candidates(prompt), [path for path in edited if path.isprintable()]
        blobs = self._repository.describe(f"{commit}:{path}" for commit in commits for path in paths)

        @lru_cache(None)
        def share(blob: str, path: str) -> float:
            lines = [
                line
                for line in map(str.strip, replaced.get(path, "").split("\n"))
                if len(line) >= _DISTINCTIVE_CHARS
            ]
            text = decode(self._repository.read(blob) or b"") if lines else ""
            return sum(line in text for line in lines) / len(lines) if lines else _ENOUGH

        shares = {
            commit: [share(found.oid, path) for path in paths if (found := blobs.get(f"{commit}:{path}"))]
            for commit in commits
        }
        best = max(commits, key=lambda commit: round(sum(shares[commit]), 6), default=None)
        return best if best and max(shares[best], default=_ENOUGH) >= _ENOUGH else None

    def _at(self, tip: str, time: float | None) -> str | None:
        """Where a branch was at a time, going by its first parents."""
        commit: str | None = tip
        while commit and time and self._times[commit] > time:
            commit = next(iter(self._parents[commit]), None)
        return commit

    def _ancestors(self, tip: str) -> set[str]:
        found = {tip}
        for commit in reversed(self._parents):
            if commit in found:
                found.update(self._parents[commit])
        return found


def root_of(trace: Trace, known: Collection[str], trees: Sequence[str]) -> str | None:
    """The top of the working tree in which a request's steps ran. It may have started in a folder below."""
    start = posixpath.normpath(trace.root) if trace.root else None
    above = [start[:at] for at, char in enumerate(f"{start}/") if char == "/" and at] if start else []
    votes = Counter[str]()
    folders = {posixpath.dirname(path) for path in known}
    # The tree that counts is the one that it edited, though it may have read another.
    edits = [step for step in trace.steps if tool_kind(step) == "edit"]
    for full in absolute_paths(step.input[:_PATH_CHARS] for step in edits or trace.steps):
        for top, path in ((full[:at], full[at + 1 :]) for at, char in enumerate(full) if char == "/" and at):
            # Another project may well have a README.md, but hardly a whole path of ours.
            if (path in known and "/" in path) or (top in above and posixpath.dirname(path) in folders):
                votes[top] += 1 + path.count("/") + _KNOWN_VOTES * (path in known)
    if votes:
        return max(votes, key=lambda folder: (votes[folder], folder in above, -len(folder)))
    if not start or (tree := next((top for top in reversed(above) if top in trees), None)):
        return start and tree
    # Only relative paths are left. A folder of the tree often has the tree's own name, so they must tell.
    words = {word.strip("\"',") for step in trace.steps for word in step.input[:_PATH_CHARS].split()}

    def named(top: str) -> int:
        paths = (posixpath.normpath(posixpath.join(start[len(top) + 1 :], word)) for word in words)
        return sum(path in known or path in folders for path in paths)

    return max(reversed(above), key=named, default=start)
