"""Read an assistant's reply: its text, the pages that it cites, and whether it declines to answer."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.sheets import PAGE_KEYS, pages_named
from goldtrace.answering.documents.wording import terms_in
from goldtrace.answering.protocol import Answer
from goldtrace.arms.external.answers import as_json
from goldtrace.arms.faults import NO_ANSWER, Refusal
from goldtrace.errors import InputError
from goldtrace.io.rows import as_flag, as_list, first_key, first_of, snake_keys

ANSWER_KEYS = ("answer", "response", "output", "result", "text", "reply", "content", "message", "prediction")

_SOURCE_KEYS = (
    *PAGE_KEYS,
    "references",
    "source_documents",
    "source_nodes",
    "file_path",
    "file_name",
    "href",
    "uri",
)
_WRAPPERS = ("metadata", "meta", "node")
_PLACE = re.compile(r"(.*?)(?::(\d+)(?:[-:]\d+)?|#L(\d+)\S*|#.*)?", re.DOTALL)
_IN_TEXT = re.compile(
    r"https?://[^\s<>()\[\]\"']*[\w/]|[\w./\\%-]+\.(?:mdx?|markdown|rst|txt|csv|tsv|html)\b(?::\d+)?"
)
_DECLINES = re.compile(
    r"(?:(?:i'?m |i am )?sorry|unfortunately|hm+|based on [^,.]*|\W)*(?:but )?(?:"
    r"i (?:do not|don'?t|cannot|can'?t|could not|couldn'?t|did not|didn'?t"
    r"|(?:am|was) (?:not able|unable) to|wasn'?t able to)"
    r" (?:know|find|answer|locate|see|tell|have (?:\w+ ){0,2}(?:information|answer|context|details))"
    r"|i(?:'m| am) not sure|i found no"
    r"|(?:there is )?no (?:\w+ )?(?:answer|information|results?)\b(?: was| were)?"
    r"(?: found| in | about| on |\W*$)|(?:not found|unknown|n/a|unanswerable)\W*$"
    r"|the (?:\w+ )?(?:docs|documents?|documentation|context|sources|text)(?: provided)?"
    r" (?:do|does)(?: not|n'?t)"
    r" (?:say|mention|cover|contain|provide|include|specify|answer|address))"
)


class Reply(NamedTuple):
    answer: Answer
    unknown: list[str]
    """What it cited that is no one page of the corpus."""


def read_reply(raw: Any, library: Library) -> Reply:
    """Raises `Refusal` for a reply that is an error, or no answer at all."""
    raw = as_json(raw) if isinstance(raw, str) else raw
    cells = snake_keys(raw) if isinstance(raw, Mapping) else {"answer": raw}
    if cells.keys() == {"result"} and isinstance(
        cells["result"], str | Mapping
    ):  # as MCP wraps a plain value
        return read_reply(cells["result"], library)
    try:
        abstains = as_flag(first_of(cells, ("abstain", "abstained")), "abstain")
        cited = list(_sources(cells))
    except InputError as error:
        raise Refusal(str(error)) from None
    text = first_of(cells, ANSWER_KEYS)
    if cells.get("error") and not abstains and first_key(cells, ANSWER_KEYS) in (None, "message"):
        raise Refusal(str(cells["error"]))
    if not abstains and cells.keys().isdisjoint(ANSWER_KEYS):
        raise Refusal(f"no answer among the keys {', '.join(cells):.100}; call it `answer`")
    if isinstance(text, list | dict):
        raise Refusal(f"the answer is {text!r:.40}, and not text")
    text = "" if text is None else str(text).strip()
    if abstains or _DECLINES.match(text.lower().replace("’", "'")):
        return Reply(Answer(text, abstained=True), [])
    if not text:
        raise Refusal(NO_ANSWER)
    found = {name: _passage(name, text, library) for name in cited or _IN_TEXT.findall(text)}
    citations = list(dict.fromkeys(filter(None, found.values())))
    return Reply(Answer(text, citations), [name for name in cited if not found[name]])


def _sources(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        cells = snake_keys(value)
        own = list(_sources(first_of(cells, _SOURCE_KEYS) or first_of(cells, _WRAPPERS)))
        line = first_of(cells, ("line", "start_line"))
        yield from (f"{name}:{line}" if isinstance(line, int) else name for name in own)
    elif isinstance(value, list):
        yield from (name for one in value for name in ([one] if isinstance(one, str) else _sources(one)))
    elif isinstance(value, str):
        yield from (name for one in as_list(value) for name in _sources([one]))


def _passage(cited: str, answer: str, library: Library) -> str | None:
    """The passage at a cited line, or else the one of a cited page that has most of the answer."""
    place = _PLACE.fullmatch(cited.strip())
    assert place
    paths, line = pages_named(place[1], library.by_path), int(place[2] or place[3] or 0)
    passages, terms = library.by_path[paths[0]] if len(paths) == 1 else [], set(terms_in(answer))
    best = max(
        passages,
        key=lambda one: (one.start_line <= line <= one.end_line, len(terms.intersection(terms_in(one.text)))),
        default=None,
    )
    return best and best.id
