"""A query's content terms, and the files that it names."""

from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from goldtrace.index.arrays import Floats
from goldtrace.index.mentions import mentions
from goldtrace.index.words import STOPWORDS, terms_of, words

if TYPE_CHECKING:
    from goldtrace.arms.snapshot import Snapshot

_REMEMBERED_WORDS = 20_000


def content_terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_content_terms_of, words(text))))


@lru_cache(_REMEMBERED_WORDS)
def _content_terms_of(word: str) -> tuple[str, ...]:
    return tuple(term for term in terms_of(word) if term not in STOPWORDS)


def named_files(snapshot: "Snapshot", text: str) -> Floats:
    """How surely `text` names each file: 1, or a share of that where a name fits several files."""
    weights = np.zeros(len(snapshot))
    for mention in mentions(text):
        if found := snapshot.named_by(mention):
            weights[found] = np.maximum(weights[found], 1 / len(found))
    return weights
