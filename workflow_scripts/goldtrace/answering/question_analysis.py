"""Question analysis: a question's names, its answer type, and its terms with their weights."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from goldtrace.answering.documents.wording import states, terms_in, tokens
from goldtrace.answering.english import DENIED, KINDS, LARGEST, PAST, SMALLEST, TO_COUNT, UNADOPTED
from goldtrace.answering.weights import Signals, probability, word
from goldtrace.index.stems import stems
from goldtrace.index.words import STOPWORDS, words

_NAME = re.compile(
    r"\b(?:[A-Z][\w-]*(?: (?:[A-Z][\w-]*|\d{1,3}\b(?![.,]\d)))*"
    r"|[a-z]\w*(?:[_.]\w+)+|[a-z]+-?\d[\w-]*|[a-z]+[A-Z]\w*)"
)
_ASKS = re.compile(r"\b(?:what|which|who|whom|how|when|where|why)\b", re.IGNORECASE)
_CLAUSE = re.compile(r"[,;:?]|\.\s|\b(?:and|that|which|whose|when|if|after|for|of the|but)\b")
_FOCUS_TERMS = 3
_FEWEST_PASSAGES, _TYPICAL_PASSAGES, _MOST_PASSAGES = 200, 1000, 40_000  # of the corpora that were fitted on
_BEFORE_A_VERB = frozenset(("i", "we", "you", "to", "can", "and", "it", "that"))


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


@lru_cache(maxsize=1 << 15)
def matches_in(pattern: re.Pattern[str], text: str) -> Sequence[str]:
    """A pattern's matches in a passage or a statement, which many questions meet."""
    return pattern.findall(text)


def clauses(question: str) -> list[str]:
    return [part.strip() for part in _CLAUSE.split(question) if len(terms_in(part)) > 1]


def term_signals(question: str) -> dict[str, Signals]:
    """For each term of a question, the signs of whether the answer's passage will have it too."""
    written = words(DENIED.sub(" ", question)) or words(question)
    names = {term for name in names_in(question) for term in terms_in(name)}
    verbs = {t for last, one in pairwise(written) if last.lower() in _BEFORE_A_VERB for t in terms_in(one)}
    parts = {term for one in written if len(terms_in(one)) > 1 for term in terms_in(one)}
    terms, asked = terms_in(DENIED.sub(" ", question)) or terms_in(question), terms_in(_asking_part(question))
    return {
        term: {
            "constant": 1,
            "word": known.necessity if (known := word(term)) else 0,
            "is_uncommon": not known,
            "is_name": term in names,
            "is_number": term[0].isdigit(),
            "is_verb": term in verbs,
            "is_of_identifier": term in parts,
            "is_preamble": term not in asked,
            "terms": math.log(len(terms)),
        }
        for term in terms
    }


def _asking_part(question: str) -> str:
    last = question.rpartition(". ")[2]
    return last[opener.start() :] if (opener := _ASKS.search(last)) else last


class Need:
    """A question's information need: its answer type, and its terms with their weights."""

    def __init__(self, text: str, frequencies: Mapping[str, int], size: int) -> None:
        """`frequencies` say how many of `size` passages hold each term."""
        self.text, self.pairs = text, pairs_in(text)
        self.scale = math.log(min(max(size, _FEWEST_PASSAGES), _MOST_PASSAGES) / _TYPICAL_PASSAGES)
        """How large the corpus is. In a large one more matches are by chance, and fewer words are missing."""
        self.necessity = {term: probability("necessity", own) for term, own in term_signals(text).items()}
        """By term, the chance that the answer's passage has it."""
        self.terms = list(self.necessity)
        self.names = frozenset(term for name in names_in(text) for term in terms_in(name))
        self.unknown = frozenset(term for term in self.terms if not frequencies.get(term))
        """What no passage holds."""
        # An identifier gives a term for itself and one for each part, and is not worth all of them.
        split = {t: math.sqrt(len(own)) for own in map(terms_in, words(text)) if len(own) > 1 for t in own}
        self.importance = {
            term: necessity * math.log1p(size / (frequencies.get(term, 0) + 1)) / split.get(term, 1)
            for term, necessity in self.necessity.items()
        }
        total = sum(self.importance.values()) or 1
        self.weights = {term: importance / total for term, importance in self.importance.items()}
        """They add up to 1."""
        self.related = {term: dict(known.related) if (known := word(term)) else {} for term in self.terms}
        """By term, what may stand for it, and how well."""
        for first, second in pairwise(words(text)):  # `lock file` may be written `lockfile`
            for term in self.related.keys() & terms_in(f"{first} {second}"):
                self.related[term] |= dict.fromkeys(stems([f"{first}{second}".lower()]), 1.0)
        self._forms, self._matched = frozenset(self.terms).union(*self.related.values()), cache(self._match)
        self.kind = next((kind for kind in KINDS if kind.asked.search(text)), None)
        asked = terms_in(_asking_part(text))
        self.focus = [t for t in asked if t in self.weights and t not in self.names][:_FOCUS_TERMS]
        """What follows the question word."""
        self.counted = frozenset(term for noun in TO_COUNT.findall(text) for term in terms_in(noun))
        self.has_parts = bool(re.search(rf"and {_ASKS.pattern}", text))
        self.is_about_past = bool(PAST.search(text))
        self.is_about_draft = bool(UNADOPTED.search(text))
        self.extreme = 1 if LARGEST.search(text) else -1 if SMALLEST.search(text) else 0

    def words_for(self, terms: Collection[str]) -> list[str]:
        """The question's own words for some of its terms."""
        return [one for one in dict.fromkeys(words(self.text)) if any(t in terms for t in terms_in(one))]

    def share(self, terms: Collection[str]) -> float:
        return sum([weight for term, weight in self.weights.items() if term in terms])

    def coverage(self, credit: Mapping[str, float]) -> float:
        return sum([self.weights[term] * value for term, value in credit.items()])

    def credit(self, terms: Collection[str]) -> Mapping[str, float]:
        """How well `terms` match each of the question's: 1, or less through a related word."""
        return self._matched(self._forms.intersection(terms))[0]

    def held(self, terms: Collection[str]) -> float:
        """The share of the question that `terms` cover, with related words."""
        return self._matched(self._forms.intersection(terms))[1]

    def _match(self, terms: frozenset[str]) -> tuple[Mapping[str, float], float]:
        credit = {
            term: 1.0 if term in terms else max(related[other] for other in related.keys() & terms)
            for term, related in self.related.items()
            if term in terms or not related.keys().isdisjoint(terms)
        }
        return credit, self.coverage(credit)

    def has_kind(self, text: str) -> bool:
        """Whether `text` holds the kind of thing that is asked for, other than what the question gave."""
        found = matches_in(self.kind.given, text) if self.kind else ()
        return any(
            (one.isalpha() and one.islower()) or not tokens(one) or not states(self.text, one)
            for one in found
        )

    def phrasing(self, pairs: frozenset[tuple[str, str]]) -> float:
        return len(self.pairs & pairs) / (len(self.pairs) or 1)
