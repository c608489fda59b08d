"""The question metrics. docs/metrics.md defines them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.records import Passage
from goldtrace.answering.documents.wording import states, tokens
from goldtrace.index.words import STOPWORDS
from goldtrace.io.parquet import Row

WEIGHTS = {
    "evidence": 0.30,
    "answer": 0.25,
    "citation_f1": 0.20,
    "abstention_freshness": 0.15,
    "budget": 0.10,
}
DIRECTIONS = dict.fromkeys(("overall", *WEIGHTS, "abstention_accuracy", "current_source", "agreement"), 1) | {
    "forbidden_source": -1,
    "budget_used": -1,
}

_BEST_PIECES = 5
_SHARE_TO_SUPPORT = 0.8
_SAME_ANSWER = 0.5  # token F1
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


class Graded:
    """An answer with its grades: a row of the answers table, measured against its question's gold."""

    def __init__(self, gold: Row, given: Row, library: Library) -> None:
        self.gold, self.given, self.library = gold, given, library
        self.cited = [library.by_id[name] for name in dict.fromkeys(given["citations"])]
        self.sources = {passage.path for passage in self.cited}
        self.gold_sources = {library.by_id[name].path for name in gold["evidence"]}
        self.is_answerable = bool(gold["answer"])
        self.has_failed = given["end"] == "failed"
        self.is_stale = any(states(given["answer"], phrase) for phrase in gold["superseded"])
        self.forbidden = self.sources.intersection(gold["forbidden"])

    @cached_property
    def values(self) -> dict[str, float]:
        decided_well = not self.has_failed and self.given["abstained"] != self.is_answerable
        evidence = answer = citation = float(decided_well)
        if self.is_answerable and not self.has_failed:
            best = list(dict.fromkeys(self.given["evidence"] or self.given["citations"]))[:_BEST_PIECES]
            evidence = len(set(best) & set(self.gold["evidence"])) / len(self.gold["evidence"])
            answer, citation = self._answer(), self._citation()
        right_version = (self._is_right_version(passage.path) for passage in self.cited)
        current = sum(right_version) / len(self.cited) if self.cited else 0.0
        used = 1.0 if self.has_failed else min(self.given["spent"] / self.given["budget"], 1.0)
        parts = {
            "evidence": evidence,
            "answer": answer,
            "citation_f1": citation,
            "abstention_freshness": (decided_well and not self.forbidden)
            * (current if self.is_answerable else 1.0),
            "budget": 1 - used if answer else 0.0,
        }
        values = parts | {
            "overall": sum(WEIGHTS[name] * value for name, value in parts.items()),
            "abstention_accuracy": float(decided_well),
            "forbidden_source": float(self.has_failed or bool(self.forbidden)),
            "budget_used": used,
        }
        return values | ({"current_source": current} if self.cited or self.has_failed else {})

    @cached_property
    def supporting(self) -> list[Passage]:
        """The citations that support a sentence of the answer, and gold ones that lead to such a one."""
        claims = [claim for part in _SENTENCE_END.split(self.given["answer"]) if (claim := _content(part))]
        if not any(_supports(self.cited, claim) for claim in claims):
            return []
        return [
            passage
            for passage in self.cited
            if passage.id in self.gold["evidence"] or any(_supports([passage], claim) for claim in claims)
        ]

    def _answer(self) -> float:
        text = self.given["answer"]
        is_complete = all(states(text, phrase) for phrase in self.gold["required"])
        return token_f1(text, self.gold["answer"]) if is_complete and not self.is_stale else 0.0

    def _citation(self) -> float:
        right = {passage.path for passage in self.supporting} & self.gold_sources
        return 2 * len(right) / (len(self.sources) + len(self.gold_sources))

    def _is_right_version(self, path: str) -> bool:
        """Whether a cited document is the version that the question is about, which may be an old one."""
        document = self.library.documents[path]
        return path in self.gold_sources or (
            document.is_current and self.gold_sources.isdisjoint(document.supersedes)
        )


def token_f1(text: str, other: str) -> float:
    ours, theirs = Counter(tokens(text)), Counter(tokens(other))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)


def agreement(own: Row, others: Sequence[Row]) -> float:
    """The share of a question's paraphrases on which the agent said the same."""

    def agrees(other: Row) -> bool:
        if "failed" in (own["end"], other["end"]) or own["abstained"] != other["abstained"]:
            return False
        return bool(own["abstained"]) or token_f1(own["answer"], other["answer"]) >= _SAME_ANSWER

    return sum(map(agrees, others)) / len(others)


def _supports(passages: Iterable[Passage], claim: frozenset[str]) -> bool:
    absent = claim.difference(*(_content(f"{passage.heading}\n{passage.text}") for passage in passages))
    return len(absent) <= (1 - _SHARE_TO_SUPPORT) * len(claim) + 1e-9 and not any(
        t[0].isdigit() for t in absent
    )


@lru_cache(maxsize=1 << 14)
def _content(text: str) -> frozenset[str]:
    return frozenset(tokens(text)) - STOPWORDS or frozenset(tokens(text))
