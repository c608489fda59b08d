"""A change's title, whichever forge or command merged it, and whether it can serve as a query."""

import re
from typing import NamedTuple

from goldtrace.index.languages import language_of
from goldtrace.index.words import STOPWORDS, parts, words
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

MIN_CONTENT_WORDS = 2

_BOT = re.compile(r"\[bot\]|[ _-]bot(?: <|@)|^bot <|dependabot|renovate|greenkeeper|github-actions", re.I)
_BOT_BRANCH = re.compile(r"^Merge.*\b(?:dependabot|renovate|greenkeeper|pre-commit-ci|snyk)[/-]")
_CONVENTIONAL_TYPE = re.compile(
    r"^(?:feat|fix|docs?|style|refactor|perf|tests?|build|ci|chore)(?=(?:\(.*?\))?!?:)", re.IGNORECASE
)
_PREFIX = r"(?:\[[^\]]*\] *|[\w/.-]+(?:\([^)]*\))?!?: *)?"
_VERSION = r"v?\d+(?:\.[\dx]+)+[\w.+-]*"
_FORMATTERS = r"gofmt|gofumpt|goimports|rustfmt|(?:go|cargo|deno) fmt|clang-format|isort|autopep8|pyupgrade"
_LINTERS = r"lint(?:ers?|ing|s)?|clippy|flake8|pylint|eslint|ruff|golint|go ?vet|staticcheck|clang-tidy"
_UPDATE = rf"^{_PREFIX}(?:up(?:date|grade)[ds]?|downgrade|pin)\b.*"

_RULES = {
    "revert": [rf"^{_PREFIX}(?:revert(?:s|ed|ing)?|reapply|undo commit|back(?:ed)? out)\b"],
    "release": [
        rf"^{_PREFIX}(?:\S+ )?(?:version )?{_VERSION}(?: release)?$",
        r"^release(?:\(.*\))?:|^\w+\(release\)|^\d+\.\d+\.\d+, version\b",
        rf"^{_PREFIX}(?:releas(?:e[ds]?|ing)|prep(?:are|aring)?|publish|tag|cut|start|now working on) "
        rf"(?:\S+ ){{0,4}}\S*\b{_VERSION}(?: release| development)?(?: \(.*\))?$",
        rf"^{_PREFIX}(?:prep(?:are|aring)? (?:for )?(?:the |a )?(?:next |new )?|new )?release$",
        r"\bnext (?:development|version)\b|\bversion packages\b",
    ],
    "bump": [
        rf"^{_PREFIX}bump(?:s|ed|ing)?\b|\bversion bump\b",
        r"^\w+\((?:deps|deps-dev|dependencies)\)|^deps:",
        rf"{_UPDATE}\b(?:deps|dependencies|dependency$|copyright|version(?: number)?$)\b",
        rf"{_UPDATE}(?:\bto |@)(?:\S+ )?(?:{_VERSION}|v\d+)$",
    ],
    "reformat": [
        rf"^style(?:\(.*\))?:|\b(?:{_FORMATTERS})\b|^{_PREFIX}re-?(?:format|indent)\w*\b",
        r"\b(?:run|ran|apply|applied|with|using) (?:black|prettier|(?:the )?formatter)(?: \w+)?$",
        r"\b(?:code (?:style|format(?:ting)?)|coding style)\b",
        rf"^{_PREFIX}(?:fix |remove )?(?:trailing )?"
        r"(?:format(?:ting)?|format (?:the )?code|fmt|white ?spaces?|indent(?:ation)?)(?: fix(?:es)?)?$",
    ],
    # These name a sort of blemish or chore, not a place: any file might have been the one.
    "housekeeping": [
        r"\b(?:typos?|misspell\w*|spelling|grammatical)\b(?! (?:check|correct(?!ions)|suggest|toleran))",
        r"\b(?:fix|correct|improve)\w* (?:some )?grammar\b(?! (?:for|rule|to))|\brepe\w+ words?\b",
        rf"\b(?:fix|address|resolve|appease|satisfy|silence|apply)\w* (?:\S+ ){{0,3}}`?(?:{_LINTERS})\b",
        rf"\b(?:{_LINTERS})`? (?:warning|error|issue|fix|lint|suggestion)|\bclippy::|\bdelint",
        r"\b(?:fix|suppress|silence|address|resolve)\w* (?:[\w-]+ ){0,3}warnings$",
        rf"^{_PREFIX}appl(?:y|ied) .*\b(?:fixes|moderni[sz]er|suggestions)\b",
        r"\b(?:in (?:a few|some|more|several) places|where (?:applicable|possible)|everywhere|throughout)$",
        r"\b(?:unused|unnecessary|redundant|sort|tidy|organi[sz]e|optimi[sz]e) imports?\b",
        r"\b(?:dead|leftover|commented(?:[ -]out)?) code\b|\b(?:previous|last) (?:commit|pr)\b",
        r"\b(?:review|pr) (?:comments|feedback)\b|\bmerge conflicts?$|^(?:fixup|squash)!",
        r"^ci(?:\(.*\))?:|^\w+\(ci\)",
    ],
}
_COMPILED_RULES = {reason: re.compile("|".join(rules), re.IGNORECASE) for reason, rules in _RULES.items()}
# A title that is only "Update server.go" gives away the file and describes nothing.
_FILE_NAME = re.compile(r"(?<!\S)\S+\.[a-z+]{1,6}(?![\w(])")

_EMPTY_WORDS = STOPWORDS | frozenset(
    """
    add added adding adds adjust another better bit broken bug bugfix bugs build case cases change changed
    changes chore ci clean cleaned cleanup code comment comments commit correct corrected couple delete doc
    docs docstring docstrings documentation error errors extra failing feature few file files fix fixed
    fixes fixing function functions godoc hotfix implement implementation improve improved improvement
    improvements initial issue issues javadoc little logic make method methods minor misc missing move moved
    needed new nit nits obsolete old oops patch polish problem progress quick redundant refactor refactored
    refactoring remove removed rename renamed review simplified simplify small stuff test testing tests
    things tidy tmp todo tweak tweaked tweaks unnecessary unneeded unused update updated updates updating
    use useless variable variables various warning warnings wip wording work
    """.split()  # noqa: SIM905
)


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


def is_by_bot(commit: Commit) -> bool:
    # A bot that only presses the merge button does not make a branch its own.
    authors = [c.author for c in commit.branch or [commit]]
    return all(_BOT.search(author) for author in authors) or bool(_BOT_BRANCH.match(commit.message))


def fault_of(title: str) -> str | None:
    """Why this (cleaned) title cannot be a query, or None if it can."""
    for reason, pattern in _COMPILED_RULES.items():
        if pattern.search(title.rstrip(".")):
            return reason
    return "vague_message" if len(content_words(title)) < MIN_CONTENT_WORDS else None


def subject_key(title: str) -> str:
    """A key that is equal for titles that differ only in case and punctuation."""
    return " ".join(words(title)).casefold()


def content_words(title: str) -> set[str]:
    """The words of `title`, case-folded, less those that any change's title might have."""
    described = _FILE_NAME.sub(lambda name: name[0] if language_of(name[0]) == "text" else "file name", title)
    found = {part for word in words(_CONVENTIONAL_TYPE.sub("", described)) for part in parts(word)}
    return {part for part in found - _EMPTY_WORDS if len(part) > 1 and not part.isdigit()}
