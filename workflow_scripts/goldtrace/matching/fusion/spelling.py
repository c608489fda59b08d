"""Names that a request may have misspelt, or shortened to their initials.

This goes through every name of the snapshot, so it is kept for when exact lookup has failed.
"""

from functools import cached_property, lru_cache
from itertools import compress

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.mentions import identifiers
from goldtrace.index.words import STOPWORDS, parts, terms_of, words

MAX_GUESSED_WORDS = 8
MIN_TYPO_LETTERS = 5  # shorter words are one edit from too many others
LETTERS_FOR_TWO_EDITS = 9
ACRONYM_LETTERS = range(3, 7)


def exact_names(text: str) -> list[str]:
    """The words that are written as code or in capitals, or the only word that there is.

    Some function is called `fix` or `error` in any repository, so a sentence's plain words do not count.
    """
    plain = _plain_words(text)
    shouted = (word for word in plain if word.isupper() and len(word) > 2)
    return plain if len(plain) == 1 else list(dict.fromkeys((*identifiers(text), *shouted)))


def unfound_words(snapshot: Snapshot, text: str, few: int) -> list[str]:
    """The words that exact lookup finds in under `few` files; but none at all if it finds a symbol."""
    names, defines = exact_names(text), snapshot.field("defines")
    if defines.postings(names).frequency.any():
        return []
    sought = [word for word in names if terms_of(word)] or _plain_words(text)
    files = snapshot.field("text").postings([terms_of(word)[0] for word in sought]).frequency
    return [sought[at] for at in np.flatnonzero((files < few) & (defines.postings(sought).frequency == 0))]


def _plain_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(words(text)) if terms_of(word) and word.lower() not in STOPWORDS]


class DefinedNames:
    """The names that one snapshot defines. The index's vocabulary would hold later snapshots' too."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def misspelt_as(self, word: str) -> list[str]:
        """The nearest names and words of names, within an edit or two. A swap of neighbours is one edit."""
        if len(word) < MIN_TYPO_LETTERS:
            return []
        edits = 2 if len(word) >= LETTERS_FOR_TWO_EDITS else 1
        near = process.extract(
            _folded(word), list(self._by_spelling), scorer=OSA.distance, score_cutoff=edits, limit=None
        )
        least = min((distance for _, distance, _ in near), default=0)
        return sorted(
            name for key, distance, _ in near if distance == least for name in self._by_spelling[key]
        )

    def shortened_as(self, word: str) -> list[str]:
        return self._by_initials.get(word.casefold(), []) if len(word) in ACRONYM_LETTERS else []

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        matrix, columns = self.snapshot.field("defines").by_term()
        is_defined = np.diff(matrix.indptr).tolist()
        return {name: _parts_of(name) for name in sorted(compress(columns, is_defined))}

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self._parts:
            found.setdefault(_folded(name), []).append(name)
        return {part: [part] for its in self._parts.values() for part in its} | found

    @cached_property
    def _by_initials(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, its in self._parts.items():
            found.setdefault("".join(part[0] for part in its), []).append(name)
        return found


_parts_of = lru_cache(200_000)(parts)  # most names recur in the next snapshot


def _folded(word: str) -> str:
    return word.replace("_", "").casefold()
