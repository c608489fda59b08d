"""Prepare a query: remove what would give its answer away, and cut it to a length that every arm can take."""

import re
from collections.abc import Iterable

_REFERENCE = r"(?:(?:[\w.-]+/[\w.-]+)?(?<!&)#\d+|(?<!\w)!\d+|\bgh-\d+|\bPR ?#?\d+|https?://\S+/\d+)\b"
_CLOSING = r"(?:\b(?:fix(?:e[sd])?|clos(?:e[sd]?)|resolve[sd]?|refs?|see|for|from|in|of)\b:? +)?(?:issue +)?"
_REFERENCES = rf"{_REFERENCE}(?:(?:,| and| &)? +{_REFERENCE})*"
_TRAILING = re.compile(
    rf"(?<![ ,;.-])[ ,;.-]*(?:[(\[]{_CLOSING}{_REFERENCES}[)\]]|{_CLOSING}{_REFERENCES}\.?$)", re.I
)
_ANYWHERE = re.compile(_REFERENCE, re.IGNORECASE)
_HASH = re.compile(r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,64}\b")
_HEX = re.compile(r"\b[0-9a-fA-F]{7,64}\b")
_LINK = re.compile(r"(?<!\S)https?://\S+/\S+/\S+")
_CI_DIRECTIVE = re.compile(r"\[(?:skip[ -]ci|ci[ -]skip)\]", re.IGNORECASE)

MAX_QUERY_CHARS = 100_000  # GitHub allows an issue 65,536

_MARK = "\n...[truncated]\n"


def clean_title(title: str) -> str:
    """A title without pull request and issue numbers, links, commit hashes or CI directives."""
    for pattern in (_CI_DIRECTIVE, _TRAILING, _TRAILING, _ANYWHERE, _LINK, _HASH):
        title = pattern.sub("", title.strip())
    return " ".join(title.split()).strip(" :,;")


def without_change(text: str, commit: str | None, numbers: Iterable[str]) -> str:
    """`text` without any abbreviation of `commit` or any reference to one of `numbers`."""
    if commit:
        text = _HEX.sub(lambda found: "" if commit.startswith(found[0].lower()) else found[0], text)
    if choices := "|".join(sorted(numbers)):
        marks = r"[#!]|\bgh-|\bPR ?|(?<=/pull/)|(?<=/issues/)|(?<=_requests/)|(?<=-requests/)"
        text = re.sub(rf" ?\(#(?:{choices})\)|(?:{marks})(?:{choices})\b", "", text, flags=re.IGNORECASE)
    return text


def fitted_query(title: str, body: str, diff: str) -> tuple[str, str, str]:
    """Cut a query's parts to fit together, the longest first, so that a short part is never lost."""
    parts, room = [title, body, diff], MAX_QUERY_CHARS
    for done, at in enumerate(sorted(range(len(parts)), key=lambda at: len(parts[at]))):
        parts[at] = _without_middle(parts[at], room // (len(parts) - done))
        room -= len(parts[at])
    return parts[0].replace(_MARK, " ... ") if parts[0] != title else title, parts[1], parts[2]


def _without_middle(text: str, length: int) -> str:
    # An issue says most at its start, and a log at its end.
    kept = (length - len(_MARK)) // 2
    return text if len(text) <= length else text[:kept] + _MARK + text[-kept:]
