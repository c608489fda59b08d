"""The parts of a query that can be looked up exactly."""

import re
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from goldtrace.index.arrays import Floats
from goldtrace.paths.mentions import mentions
from goldtrace.text.stopwords import STOPWORDS
from goldtrace.text.words import parts, terms_of, words

if TYPE_CHECKING:
    from goldtrace.arms.snapshot import Snapshot

_QUOTED = re.compile(r"`([^`\n]{2,120})`|\"([^\"\n]{2,120})\"|(?<!\w)'([^'\n]{2,120})'(?!\w)")
# Before an opening parenthesis, or on either side of `.`, `::` or `#`.
_IN_CODE = re.compile(r"\b\w+(?=\(|(?:\.|::|#)\w)|(?:(?<=\w[.#])|(?<=::))\w+")
_COMMIT_TYPE = re.compile(r"^\w+(?=\([^)]*\)!?: )")
_REMEMBERED_WORDS = 20_000


def content_terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_content_terms_of, words(text))))


@lru_cache(_REMEMBERED_WORDS)
def _content_terms_of(word: str) -> tuple[str, ...]:
    return tuple(term for term in terms_of(word) if term not in STOPWORDS)


def literals(text: str) -> list[str]:
    """Whatever stands in quotes or backticks."""
    return list(
        dict.fromkeys(found for groups in _QUOTED.findall(text) if (found := "".join(groups).strip()))
    )


def identifiers(text: str) -> list[str]:
    """Words that are written as code: compound, called, qualified, or alone in quotes."""
    marked = {*_IN_CODE.findall(_COMMIT_TYPE.sub("", text)), *literals(text)}
    return [
        word
        for word in dict.fromkeys(words(text))
        if len(word) > 2 and not word[0].isdigit() and (word in marked or "_" in word or len(parts(word)) > 1)
    ]


def named_files(snapshot: "Snapshot", text: str) -> Floats:
    """By file, how surely `text` names it: 1, or a share of that where a name fits several files."""
    weights = np.zeros(len(snapshot))
    for mention in mentions(text):
        if found := snapshot.named_by(mention):
            weights[found] = np.maximum(weights[found], 1 / len(found))
    return weights
