"""Split text into words and terms, in any script, and list the English stop words.

A *word* is an identifier or a run of letters exactly as written. Its *terms* are the word itself and
its parts, case-folded: `parseHTTPHeader` gives parsehttpheader, parse, http and header.
"""

import re
import unicodedata
from functools import cache
from itertools import pairwise
from typing import Any

STOPWORDS = frozenset(
    """
    a about after again all also an and any are as at be because been before being both but by can cannot
    could did do does doesn doing don each for from had has have how i if in instead into is isn it its
    just may me might more most must my no nor not now of on once only or other our out over same should so
    some such than that the their them then there these they this those through to too under until up us
    very via was we were what when where whether which while who why will with without won would you your
    """.split()  # noqa: SIM905
)

MAX_WORD_LENGTH = 128  # anything longer is encoded data, not a name

_ASCII_SEPARATORS = {code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) == "_")}
_ASCII_PART = re.compile(r"[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")

# These scripts put no spaces between words (or, in Korean, none before particles), so pairs of
# characters stand in for words.
_UNSPACED = r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = r"[\p{L}\p{M}\p{N}_]"
_WORD = rf"([{_LETTER}&&{_UNSPACED}]+)|([{_LETTER}--{_UNSPACED}]+)"
_PART = r"(?:\p{Lu}\p{M}*)+(?![\p{Ll}\p{M}])|\p{Lu}?[\p{Ll}\p{M}]+|\p{N}+|[\p{L}\p{M}]+"


def words(text: str) -> list[str]:
    """Every word of `text`, in order, with repeats."""
    pieces = text.translate(_ASCII_SEPARATORS).split()
    if text.isascii():
        return pieces
    return [word for piece in pieces for word in ((piece,) if piece.isascii() else _unicode_words(piece))]


def parts(word: str) -> list[str]:
    """A word split at underscores, digits and changes of case, and case-folded."""
    pattern = _ASCII_PART if word.isascii() else _unicode_pattern(_PART)
    return [part.casefold() for part in pattern.findall(word)]


def terms_of(word: str) -> list[str]:
    """A word's terms: itself, then its parts if it has several. Single ASCII characters are no terms."""
    if len(word) > MAX_WORD_LENGTH:
        return []
    if word.isascii() and word.isalpha() and (word.islower() or word.istitle()):  # most of prose
        return [word.lower()] if len(word) > 1 else []
    whole = word.strip("_").casefold()
    pieces = parts(word)
    found = [whole, *pieces] if len(pieces) > 1 else [whole]
    return [term for term in found if len(term) > 1 or not term.isascii()]


def joins_of(word: str) -> list[str]:
    """Further terms that a word can be found by, though a query is never split into them.

    They are neighbouring parts run together (`github` and `ipv6` in `parseGitHubIPv6`), and the single
    characters of Chinese.
    """
    if not word.isascii():
        return _unicode_pattern(r"\p{Han}").findall(word) if len(word) == 2 else []
    found: list[str] = []
    for segment in word.split("_") if len(word) <= MAX_WORD_LENGTH else ():
        pieces = parts(segment)
        found += map("".join, pairwise(pieces))
        threes = zip(pieces, pieces[1:], pieces[2:], strict=False)
        found += ("".join(three) for three in threes if any(len(one) == 1 or one.isdigit() for one in three))
    return [term for term in dict.fromkeys(found) if term != word.strip("_").casefold()]


def terms(text: str) -> list[str]:
    return [term for word in words(text) for term in terms_of(word)]


def _unicode_words(piece: str) -> list[str]:
    found = []
    for run, word in _unicode_pattern(_WORD).findall(unicodedata.normalize("NFC", piece)):
        found += [word] if word else [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
    return found


@cache
def _unicode_pattern(pattern: str) -> Any:
    # Unlike `re`, `regex` knows scripts and combining marks. Most processes never need it.
    import regex

    return regex.compile(pattern, regex.V1)
