"""Make a query of what someone wrote on a forge."""

import re
from collections.abc import Collection

from goldtrace.tasks.mine.messages import fault_of
from goldtrace.tasks.queries import without_change

_FEW_WORDS = 8  # a body shorter than this does not make up for a vague title
_CODE_OR_HIDDEN = re.compile(r"(```.*?```|`[^`\n]*`)|<!--.*?-->", re.DOTALL)
_URL = r"https?://[^\s<>()\[\]]*[^\s<>()\[\].,;:!?]"
_LINK = re.compile(rf"\[[^\[\]\n]*\]\(({_URL})\)|<({_URL})>|({_URL})")
_NUMBERED = re.compile(r"/(?:pulls?|issues|merge_requests)/(\d+)")
_QUALIFIED = re.compile(r"(?<![\w./-])[\w.-]+(?:/[\w.-]+)+[#!](\d+)\b")
_HEX = re.compile(r"\b[0-9a-fA-F]{7,64}\b")


def cleaned(text: str, number: int | None = None, commits: Collection[str] = ()) -> str:
    """`text` without a template's hidden comments, or any link or reference to `number` or `commits`."""

    def is_commit(word: str) -> bool:
        return any(commit.startswith(word.lower()) for commit in commits)

    def unless_to_fix(link: re.Match[str]) -> str:
        url = link[1] or link[2] or link[3]
        to_fix = str(number) in _NUMBERED.findall(url) or any(map(is_commit, _HEX.findall(url)))
        return "" if to_fix else link[0]

    text = _CODE_OR_HIDDEN.sub(lambda found: found[1] or "", text.replace("\r\n", "\n"))
    text = _LINK.sub(unless_to_fix, text)
    text = _QUALIFIED.sub(lambda found: "" if found[1] == str(number) else found[0], text)
    text = _HEX.sub(lambda found: "" if is_commit(found[0]) else found[0], text)
    return without_change(text, None, [str(number)] if number else []).strip()


def has_hash(text: str) -> bool:
    return bool(_HEX.search(text))


def is_vague(title: str, body: str = "") -> bool:
    if len(body.split()) >= _FEW_WORDS:
        return False
    return fault_of(" ".join(f"{title} {body}".split())[:300]) == "vague_message"
