"""Split a history into changes: a pull request is one, and a release merge counts as those it holds."""

import re
from collections.abc import Mapping, Sequence

from goldtrace.io.git.history import Commit, read_commits
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import differences
from goldtrace.tasks.mine.messages import MAX_TITLE_CHARS, stated_title, subject_and_body

_SOURCES = [
    re.compile(pattern)
    for pattern in (
        r"Merge pull request #\d+ from (?P<owner>[^/\s]+)/(?P<branch>\S+)",  # GitHub
        r"Merge pull request #\d+ in \S+ from (?P<branch>\S+)",  # Bitbucket Server
        r"Pull request #\d+: (?s:.*)\nMerge in \S+ from (?P<branch>\S+)",
        r"Merge pull request '.*' \(#\d+\) from (?:(?P<owner>[^:\s]+):)?(?P<branch>\S+)",  # Gitea
        r"Merged in (?P<branch>\S+) \(pull request",  # Bitbucket Cloud
        r"Merged PR \d+: Merge (?P<branch>\S+) (?:in)?to ",  # Azure DevOps
        r"Merge remote[- ](?:tracking )?branch '(?:refs/remotes/)?(?P<owner>[^/']+)/(?P<branch>[^']+)'",
        # A branch that is merged into its namesake is a fork's. A URL stands for an unknown owner.
        r"Merge (?:branch|tag) '(?P<branch>[^']+)'(?! into '(?P=branch)')(?: of (?P<owner>\S+))?",
    )
]
_OWN_REMOTES = ("origin", "upstream")
_VERSION = r"v?\d+\.(?:\d+|x)(?:\.(?:\d+|x))*"
_LONG_LIVED_BRANCH = re.compile(
    r"main|master|trunk|stable|dev|devel|develop|development|next|integration|stage|staging|qa|uat"
    rf"|(?:pre-?)?prod(?:uction)?|releases?(?:/.+)?|(?:release[_-]|rc[/-])v?\d.*|{_VERSION}(?:-merge-up-.*)?",
    re.IGNORECASE,
)
_RELEASE_TITLE = re.compile(
    rf"(?:(?:merge|prepare|finish|new) )?(?:(?:release|version|deploy)[ :/-]*)*{_VERSION}(?: release)?$"
    r"|(?:release|deploy(?:ment)?|promote|promotion)(?:$| to \w+$|[ :/-]+\d)",
    re.IGNORECASE,
)
_SHIPPING = r"(?:release|deploy(?:ment)?|sprint|promote|production|(?:back-?)?merge|sync)"
_SHIPPING_TITLE = re.compile(
    rf"^{_SHIPPING}\b|\b{_SHIPPING}(?:$| to | v?\d)|^dev\w*(?:$| to | ?->)", re.IGNORECASE
)
_LANDED = re.compile(
    r"Merge pull request |Merged in |Merged PR \d|Pull request #\d|(?:Auto|Rollup) merge of #\d"
    r"|(?s:.*)\nSee merge request "
)
_SQUASHED = re.compile(r"\(#(\d+)\)$")


def changes_until(repository: Repository, repo: str, head: str) -> list[Commit]:
    """The changes that led to `head`, in the order in which they reached its branch.

    Each is compared with its first parent. An expanded merge follows its changes, and has no files.
    A commit belongs to the first merge that brought it, so later commits alter no earlier change.
    """
    unclaimed = read_commits(repository, head)
    owners = {*repo.lower().split("/"), *_OWN_REMOTES}
    changes, pending = [], _line(head, unclaimed)
    while pending:
        commit = pending.pop()
        if len(commit.parents) > 1 and not commit.is_expanded:
            brought = _reached(commit.parents[1:], unclaimed)
            steps = list({c.oid: c for tip in commit.parents[:0:-1] for c in _line(tip, brought)}.values())
            if _holds_changes(commit, steps, brought, owners):
                commit.is_expanded = True
                pending += [commit, *steps]
                continue
            ordinary = (c for c in reversed(brought.values()) if len(c.parents) < 2)
            commit.branch = sorted(ordinary, key=lambda c: c.time)
            for oid in brought:
                del unclaimed[oid]
        if unclaimed.pop(commit.oid, None):  # the branches of an octopus merge may share commits
            changes.append(commit)
    compared = [commit for commit in changes if commit.parents and not commit.is_expanded]
    for commit, files in zip(compared, differences(repository, [c.range for c in compared]), strict=True):
        commit.files = files
    return changes


def _holds_changes(
    merge: Commit, steps: Sequence[Commit], brought: Mapping[str, Commit], owners: set[str]
) -> bool:
    """Whether `merge` only carries other changes. `steps` are the first-parent line of what it `brought`."""
    ordinary = sum(len(commit.parents) < 2 for commit in brought.values())
    if not ordinary:
        return True  # a back-merge of changes that have all been counted
    if not steps[-1].parents:
        return False  # another project's history
    landed = min(_count_landed(brought), ordinary)
    title = (stated_title(merge) or "")[:MAX_TITLE_CHARS]
    if (landed >= 2 and 2 * landed >= len(steps)) or _RELEASE_TITLE.match(title):
        return True
    owner, branch = _source(merge)
    if not _LONG_LIVED_BRANCH.fullmatch(branch):
        return False
    if not owner or owner.lower() in owners or branch.lower().startswith("release"):
        return True
    # Contributors, too, send pull requests from their `master` or `develop`.
    is_default = branch in ("main", "master")
    return (
        landed >= 2 or (landed == 1 and not title) or (not is_default and bool(_SHIPPING_TITLE.search(title)))
    )


def _count_landed(brought: Mapping[str, Commit]) -> int:
    """How many pull requests and feature branches were merged or squashed among these commits."""
    landed = set()
    for commit in brought.values():
        if len(commit.parents) > 1 and commit.parents[1] not in brought:
            continue  # the branch only caught up with its target
        if number := _SQUASHED.search(subject_and_body(commit.message)[0]):
            landed.add(number[1])
        elif _LANDED.match(commit.message) or (len(commit.parents) > 1 and _is_of_feature(commit)):
            landed.add(commit.oid)
    return len(landed)


def _is_of_feature(merge: Commit) -> bool:
    owner, branch = _source(merge)
    return bool(branch) and not owner and not _LONG_LIVED_BRANCH.fullmatch(branch)


def _source(merge: Commit) -> tuple[str, str]:
    """The owner or remote, and the name, of the merged branch, as far as the message gives them."""
    found = next(filter(None, (pattern.match(merge.message) for pattern in _SOURCES)), None)
    return (found.groupdict().get("owner") or "", found["branch"]) if found else ("", "")


def _line(tip: str, commits: Mapping[str, Commit]) -> list[Commit]:
    """The first-parent line from `tip`, newest first, as far as it lies in `commits`."""
    line = []
    while commit := commits.get(tip):
        line.append(commit)
        tip = commit.parents[0] if commit.parents else ""
    return line


def _reached(tips: Sequence[str], commits: Mapping[str, Commit]) -> dict[str, Commit]:
    found: dict[str, Commit] = {}
    pending = list(tips)
    while pending:
        if (oid := pending.pop()) in commits and oid not in found:
            found[oid] = commits[oid]
            pending += found[oid].parents
    return found
