"""Tasks proposed from a forge's records before any diff is read, and the cleaning of their text."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from goldtrace.io.parquet import Row
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.kinds import Shape
from goldtrace.tasks.mine.edits import Diff
from goldtrace.tasks.mine.messages import fault_of
from goldtrace.tasks.queries import without_change

_FEW_WORDS = 8  # a body shorter than this does not make up for a vague title
_CODE_OR_HIDDEN = re.compile(r"(```.*?```|`[^`\n]*`)|<!--.*?-->", re.DOTALL)
_URL = r"https?://[^\s<>()\[\]]*[^\s<>()\[\].,;:!?]"
_LINK = re.compile(rf"\[[^\[\]\n]*\]\(({_URL})\)|<({_URL})>|({_URL})")
_NUMBERED = re.compile(r"/(?:pulls?|issues|merge_requests)/(\d+)")
_QUALIFIED = re.compile(r"(?<![\w./-])[\w.-]+(?:/[\w.-]+)+[#!](\d+)\b")
_HEX = re.compile(r"\b[0-9a-fA-F]{7,64}\b")


class Dropped(NamedTuple):
    label: str
    reason: str


@dataclass
class Proposal:
    label: str
    """What rejects.parquet calls it, such as `pull/12`."""
    time: int
    task: Candidate
    """Complete but for its gold."""
    evidence: list[Row] = field(default_factory=list)
    end: str | None = None
    """The commit whose diff against the base has the gold. A task with no gold has none."""
    shape: Callable[[Diff], Shape | str] | None = None
    """The gold in that diff, or the reason that there is none."""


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
