"""Take out of a query whatever would let its answer be looked up."""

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
