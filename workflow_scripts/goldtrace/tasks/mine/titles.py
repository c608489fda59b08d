"""The real title of a change, whichever forge or command merged it."""

import re
from typing import NamedTuple

from goldtrace.io.git.history import Commit

MAX_BRANCH_SUBJECTS = 3  # more than this is a list of steps, not a title
MAX_TITLE_CHARS = 2000  # the rules on titles take more than linear time

# Forges that put the title in the subject.
_TITLE_IN_SUBJECT = [
    re.compile(pattern)
    for pattern in (
        r"Pull request #\d+: (.+)",  # Bitbucket Server 7 and later
        r"Merged PR \d+: (.+)",  # Azure DevOps
        r"Merge pull request '(.+)' \(#\d+\) from .+",  # Gitea, Forgejo
        r'Merge "(.+)"(?: into \S+)?',  # Gerrit
    )
]
# Subjects that only say that something was merged.
_MERGE = re.compile(
    r"Merge pull request #\d+ (?:from|in) "  # GitHub; Bitbucket Server
    r"|Merged in \S+ \(pull request #\d+\)"  # Bitbucket Cloud
    r"|Merge (?:remote[- ]tracking |remote )?(?:branch|branches|tag|commit) ['\"]"  # git; GitLab
    r"|Merge commit from fork"  # GitHub's security fixes
    r"|(?:Auto merge|Rollup merge) of #\d+|Merge #\d+"  # merge queues
)
_LOOSE_MERGE = re.compile(r"merge[ds]?\b", re.IGNORECASE)
_NOT_A_TITLE = re.compile(
    r"\* .*:$|#|Conflicts:|See merge request|Merge in \S+ from|[\w-]+-by:"
    r"|(?:clos|fix|resolv)\w* (?:(?:\S*[#-]\d+[,.]*(?:and)?|and|[,.]+)(?: ++|$))+$",
    re.IGNORECASE,
)
_QUEUE_DECORATION = re.compile(r"^\d+: | r=\S+(?: a=\S+)?$")
_NUMBER = re.compile(r"(?:[#!]|\bPR |\bgh-)(\d+)", re.IGNORECASE)
_MERGE_REQUEST = re.compile(r"^See merge request \S*!(\d+)", re.MULTILINE)


class Title(NamedTuple):
    lines: list[str]
    """One title; or the subjects of a short branch that was merged without one; or nothing."""
    numbers: set[str]
    """Pull request and issue numbers that the message gives for this change."""


def title_of(commit: Commit) -> Title:
    subject, body = subject_and_body(commit.message)
    numbers = {*_NUMBER.findall(subject), *_MERGE_REQUEST.findall(body)}
    if (title := stated_title(commit)) is not None:
        return Title([title], numbers)
    subjects = list(dict.fromkeys(subject_and_body(c.message)[0] for c in commit.branch))
    return Title(subjects if len(subjects) <= MAX_BRANCH_SUBJECTS else [], numbers)


def stated_title(commit: Commit) -> str | None:
    """The title in the commit's own message, or None if that only says that something was merged."""
    subject, body = subject_and_body(commit.message)
    for pattern in _TITLE_IN_SUBJECT:
        if found := pattern.fullmatch(subject):
            return found[1]
    if not (_MERGE.match(subject) or (len(commit.parents) > 1 and _LOOSE_MERGE.match(subject))):
        return subject
    first_line = body.partition("\n")[0].strip()
    if first_line and not _NOT_A_TITLE.match(first_line) and not _MERGE.match(first_line):
        return _QUEUE_DECORATION.sub("", first_line).removeprefix("* ")
    return None


def subject_and_body(message: str) -> tuple[str, str]:
    subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
    return subject.strip(), body.strip()
