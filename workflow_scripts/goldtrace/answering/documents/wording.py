"""Compare the wording of answers and passages, whatever their case, punctuation or thousands separators."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from goldtrace.index.stems import stems
from goldtrace.index.words import words
from goldtrace.matching.query import content_terms

_THOUSANDS = re.compile(r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)")
_DECIMAL = re.compile(r"(?<!\d)(\d+(?:\.\d+)+)")
_ARTICLES = ("a", "an", "the")


@lru_cache(maxsize=1 << 14)
def tokens(text: str) -> tuple[str, ...]:
    """The normalised words of `text`. A number is one token, so 1.5 is neither 15 nor 5."""
    plain = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), unicodedata.normalize("NFKC", text))
    pieces = _DECIMAL.split(plain.casefold().replace("_", " "))
    found = (token for at, piece in enumerate(pieces) for token in ([piece] if at % 2 else words(piece)))
    return tuple(token for token in found if token not in _ARTICLES)


def states(text: str, phrase: str) -> bool:
    """Whether `text` has the tokens of `phrase` in a row."""
    return f" {' '.join(tokens(phrase))} " in f" {' '.join(tokens(text))} "


@lru_cache(maxsize=1 << 15)
def terms_in(text: str) -> tuple[str, ...]:
    """A text's distinct terms: stems without function words, and whole numbers."""
    numbers = (token for token in tokens(text) if token[0].isdigit())
    return tuple(dict.fromkeys((*chain.from_iterable(map(_stems_of, words(text))), *numbers)))


@lru_cache(maxsize=1 << 16)
def _stems_of(word: str) -> list[str]:
    return stems(content_terms(word))
