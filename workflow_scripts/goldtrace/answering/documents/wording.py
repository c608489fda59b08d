"""Compare the wording of answers and passages, whatever their case, punctuation or thousands separators."""

import re
import unicodedata
from functools import lru_cache

from goldtrace.index.words import words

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
