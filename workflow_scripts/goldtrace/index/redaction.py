"""Take secrets out of text that a user or a program wrote. In doubt, a value goes."""

import re
from itertools import pairwise

from goldtrace.index.secrets import PLACEHOLDER, SECRET_NAME, TOKEN_FORMATS, is_generated, snake_case

REDACTED = "[redacted]"

_VALUE = r"""[^\s"'`,;<>\\&)}]"""
_KEYS = re.compile(
    "|".join(
        (
            r"(?s:-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:END [A-Z0-9 ]*KEY[A-Z ]*-*|\Z))",
            *(rf"{one}[\w-]*" for one in TOKEN_FORMATS),
            r"\beyJ[\w-]{8,}\.[\w.-]{16,}",
            r"\b(?:[spr]k|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|whsec)[-_](?=[\w-]*[\dA-Z])[\w-]{12,}",
            r"\b(?:AKIA|ASIA)[A-Z0-9]{12,}|\bAIza[\w-]{20,}",
            r"(?<=hooks\.slack\.com/)\S+|(?<=/api/webhooks/)\S+",
        )
    )
)
# Each has what to keep as its first group, and the secret as the rest.
_INTRODUCED = re.compile(
    rf"(://[^\s/:@]{{0,80}}:)[^\s/@]+(?=@)|(\b(?:Bearer|Basic|Token) +)(?={_VALUE}*[\d=_]){_VALUE}{{8,}}"
    r"|(\s(?:-u|--user) +[\w.@-]+:)\S+|(\b(?:mysql\w*|sshpass) (?:\S+ ){0,8}?-p ?)\S+"
)
_NAMED = re.compile(
    r"((?<![\w.-])[\w.-]{0,60}?(?:pass|pwd|auth|secret|token|key|credential)[\w.-]{0,30})"
    rf"""(\\?["'`]?(?:[ \t]*(?:=>|:=|[:=])[ \t]*| is:? | was | ))"""
    rf"""(?:\\?(["'`])([^"'`\n\\]{{4,200}})|({_VALUE}{{4,}}))""",
    re.IGNORECASE,
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+_=]{20,}")
_CODE = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*[(\[.].*|[A-Za-z_]+[.:]?")
_COMMIT_LENGTHS = (40, 64)
_RANDOM_SWITCHES = 0.28  # of a word's characters, those that differ in kind from the one before


def redacted(text: str) -> str:
    text = _KEYS.sub(REDACTED, text)
    text = _INTRODUCED.sub(lambda found: found[found.lastindex or 0] + REDACTED, text)
    text = _named_values(text)
    return _LONG_WORD.sub(lambda found: REDACTED if _is_random(found[0]) else found[0], text)


def _named_values(text: str) -> str:
    pieces, kept, at = [], 0, 0
    while found := _NAMED.search(text, at):
        at = found.end(2)  # a value that is no secret may be the next name
        if _is_secret(found[1], found[2], found[4] or found[5], is_quoted=bool(found[3])):
            pieces += [text[kept : found.start(found.lastindex or 0)], REDACTED]
            kept = at = found.end()
    return "".join([*pieces, text[kept:]])


def _is_secret(name: str, link: str, value: str, is_quoted: bool) -> bool:
    if (re.search(PLACEHOLDER, value) and not is_generated(value)) or value.startswith(REDACTED[:-1]):
        return False
    is_option, name = name.startswith("--"), snake_case(name).strip("_")
    is_assigned = is_option or link.strip(" \\\"'`") not in ("", "is", "was")
    if not re.search(SECRET_NAME, name):
        return name.endswith("key") and len(value) >= 12 and is_generated(value) and not _is_call(value)
    if not is_assigned:  # in a sentence
        return is_generated(value) and not _is_call(value)
    return is_quoted or is_option or link == "=" or not _CODE.fullmatch(value) or "pass" in name


def _is_call(value: str) -> bool:
    return "(" in value or bool(re.fullmatch(r"[\w/-]+\.[a-z]{1,4}(?::\d+)*[.:]?", value))


def _is_random(word: str) -> bool:
    if re.fullmatch(r"[0-9a-f]+", word):
        return len(word) >= 32 and len(word) not in _COMMIT_LENGTHS
    kinds = [char.isdigit() + 2 * char.isupper() for char in word if char.isalnum()]
    # A capital that begins a word is how names are written.
    switches = sum(one != other and (one, other) != (2, 0) for one, other in pairwise(kinds))
    return 1 in kinds and switches >= _RANDOM_SWITCHES * len(word)
