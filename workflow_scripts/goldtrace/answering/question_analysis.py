"""Question analysis: a question's terms, names and answer type, from English patterns alone."""

import math
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import pairwise
from os.path import commonprefix

from goldtrace.answering.documents.wording import terms_in, tokens
from goldtrace.answering.english import (
    DENIED,
    FILLERS,
    KINDS,
    LARGEST,
    PAST,
    SMALLEST,
    SYNONYMS,
    TO_COUNT,
    UNADOPTED,
)
from goldtrace.index.stems import stems
from goldtrace.index.words import STOPWORDS, words

_NAME = re.compile(
    r"\b(?:[A-Z][\w-]*(?: (?:[A-Z][\w-]*|\d{1,3}\b(?![.,]\d)))*"
    r"|[a-z]\w*(?:[_.]\w+)+|[a-z]+-?\d[\w-]*|[a-z]+[A-Z]\w*)"
)
_ASKS = re.compile(r"\b(?:what|which|who|whom|how|when|where|why)\b", re.IGNORECASE)
_CLAUSE = re.compile(r"[,;:?]|\.\s|\b(?:and|that|which|whose|when|if|after|for|of the|but)\b")
_FOCUS_TERMS = 3
_IF_NAME = 1.4
_IF_UNKNOWN = 0.4
_AS_SYNONYM = 0.75
_ROOT = 4  # letters


@lru_cache(maxsize=1 << 14)
def names_in(text: str) -> tuple[str, ...]:
    """Capitalised phrases, codes and identifiers. A capital that only opens a sentence makes no name."""
    found = []
    for match in _NAME.finditer(text):
        name, before = match[0], text[: match.start()].rstrip()
        first, _, rest = name.partition(" ")
        if first.istitle() and first.isalpha() and before[-1:] in ".?!":
            name = rest if not rest or first.lower() in STOPWORDS else name
        if len(name) > 1 and terms_in(name):
            found.append(name)
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=1 << 14)
def pairs_in(text: str) -> frozenset[tuple[str, str]]:
    """A text's bigrams, which tell `class B` from `class C`, and a phrase from its scattered words."""
    return frozenset(pairwise(stems(token for token in tokens(text) if token not in STOPWORDS)))


def clauses(question: str) -> list[str]:
    return [part.strip() for part in _CLAUSE.split(question) if len(terms_in(part)) > 1]


class Need:
    """A question's information need: its answer type, and its terms weighted by rarity. See `need_of`."""

    def __init__(self, text: str, frequencies: Mapping[str, int], size: int) -> None:
        self.text, self.pairs = text, pairs_in(text)
        wanted = terms_in(DENIED.sub(" ", text))
        self.terms = [term for term in wanted if term not in FILLERS] or list(terms_in(text))
        self.names = frozenset(term for name in names_in(text) for term in terms_in(name))
        self.unknown = frozenset(term for term in self.terms if frequencies.get(term) == 0)
        """What no passage holds."""
        self.rarity = {term: math.log1p(size / (frequencies.get(term, 1) + 1)) for term in self.terms}
        # A word that no passage holds is as likely a turn of phrase as a subject.
        weights = {
            term: rarity * (_IF_UNKNOWN if term in self.unknown else _IF_NAME if term in self.names else 1)
            for term, rarity in self.rarity.items()
        }
        self.weights = {term: weight / (sum(weights.values()) or 1) for term, weight in weights.items()}
        """They add up to 1."""
        self.accepted = frozenset(self.terms).union(*(SYNONYMS.get(term, ()) for term in self.terms))
        self.kind = next((kind for kind in KINDS if kind.asked.search(text)), None)
        last = text.rpartition(". ")[2]
        asked = last[opener.start() :] if (opener := _ASKS.search(last)) else last
        self.focus = [t for t in terms_in(asked) if t in self.weights and t not in self.names][:_FOCUS_TERMS]
        """What follows the question word."""
        counted = [term for noun in TO_COUNT.findall(text) for term in terms_in(noun)]
        self.counted = frozenset(counted).union(*(SYNONYMS.get(term, ()) for term in counted))
        self.has_parts = bool(re.search(rf"and {_ASKS.pattern}", text))
        self.is_about_past = bool(PAST.search(text))
        self.is_about_draft = bool(UNADOPTED.search(text))
        self.extreme = 1 if LARGEST.search(text) else -1 if SMALLEST.search(text) else 0

    def words_for(self, terms: Collection[str]) -> list[str]:
        """The question's own words for some of its terms."""
        return [word for word in dict.fromkeys(words(self.text)) if any(t in terms for t in terms_in(word))]

    def share(self, terms: Collection[str]) -> float:
        return sum(weight for term, weight in self.weights.items() if term in terms)

    def coverage(self, credit: Mapping[str, float]) -> float:
        return sum([self.weights[term] * value for term, value in credit.items()])

    def credit(self, terms: frozenset[str]) -> dict[str, float]:
        """How well `terms` match each of the question's: 1, or less for a synonym or a related form."""
        roots = _roots(terms)
        return {
            term: 1.0 if term in terms else _AS_SYNONYM
            for term in self.terms
            if term in terms
            or not terms.isdisjoint(SYNONYMS.get(term, ()))
            or (term[:_ROOT] in roots and any(_share_root(term, other) for other in roots[term[:_ROOT]]))
        }


@lru_cache(maxsize=1 << 14)
def _roots(terms: frozenset[str]) -> Mapping[str, list[str]]:
    roots: dict[str, list[str]] = {}
    for term in terms:
        if len(term) >= _ROOT and term.isalpha():
            roots.setdefault(term[:_ROOT], []).append(term)
    return roots


def _share_root(term: str, other: str) -> bool:
    """Whether two stems differ only at their ends, as those of `collide` and `collision` do."""
    shared = len(commonprefix((term, other)))  # noqa: RUF071
    return (
        shared >= min(len(term), len(other)) - (shared > _ROOT) and max(len(term), len(other)) <= shared + 3
    )


@lru_cache(maxsize=4096)
def need_of(text: str, frequencies: tuple[int | None, ...], size: int) -> Need:
    """Analyse a question. `frequencies` say how many of `size` passages hold each term, if known."""
    known = {term: n for term, n in zip(terms_in(text), frequencies, strict=True) if n is not None}
    return Need(text, known, size)
