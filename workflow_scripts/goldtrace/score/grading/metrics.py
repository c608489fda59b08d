"""The question metrics. docs/metrics.md defines them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from goldtrace.answering.documents.evidence import covers, path_of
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
_OTHERS = (
    "holds_answer",
    "cites_source",
    "holds_and_cites",
    "abstention_accuracy",
    "current_source",
    "agreement",
)
DIRECTIONS = dict.fromkeys(("overall", *WEIGHTS, *_OTHERS), 1) | {
    "answer_words": -1,
    "forbidden_source": -1,
    "budget_used": -1,
}

_BEST_PIECES = 5
_SHARE_TO_SUPPORT = 0.8
SHARE_TO_HOLD = 0.6
_WORDS_READ = 200  # or an answer that pastes whole pages would win
_SAME_ANSWER = 0.5  # token F1
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


class Graded:
    """An answer with its grades: a row of the answers table, measured against its question's gold."""

    def __init__(self, gold: Row, given: Row, library: Library) -> None:
        self.gold, self.given, self.library = gold, given, library
        self.cited = [library.by_id[name] for name in dict.fromkeys(given["citations"])]
        self.sources = {passage.path for passage in self.cited}
        self.gold_sources = set(map(path_of, gold["evidence"]))
        self.is_answerable = bool(gold["answer"])
        self.has_failed = given["end"] == "failed"
        self.is_stale = any(states(given["answer"], phrase) for phrase in gold["superseded"])
        self.forbidden = self.sources.intersection(gold["forbidden"])

    @cached_property
    def values(self) -> dict[str, float]:
        """Each metric for which the question and the agent have what it needs."""
        decided_well = not self.has_failed and self.given["abstained"] != self.is_answerable
        answer = holds = float(decided_well)
        if self.is_answerable:
            answer = token_f1(self.given["answer"], self.gold["answer"]) * self._has_the_facts
            holds *= self._has_the_facts and share_held(self.gold, self.given["answer"]) >= SHARE_TO_HOLD
        values = {"holds_answer": holds, "answer": answer, "abstention_accuracy": float(decided_well)}
        if not (self.given["abstained"] or self.has_failed):
            values["answer_words"] = len(self.given["answer"].split())
        if self.gold_sources:
            cites = float(not self.sources.isdisjoint(self.gold_sources))
            values |= {"cites_source": cites, "holds_and_cites": holds * cites}
        if self.given["spent"] is None:
            return values
        used = 1.0 if self.has_failed else min(self.given["spent"] / self.given["budget"], 1.0)
        values |= {"budget": 1 - used if answer else 0.0, "budget_used": used}
        if self.gold_sources or not self.is_answerable:
            values |= self._of_sources(decided_well)
            values["overall"] = sum(weight * values[name] for name, weight in WEIGHTS.items())
        return values

    def _of_sources(self, decided_well: bool) -> dict[str, float]:
        evidence = citation = float(decided_well)
        if self.is_answerable and not self.has_failed:
            best = list(dict.fromkeys(self.given["evidence"] or self.given["citations"]))[:_BEST_PIECES]
            found = [any(covers(name, one) for one in best) for name in self.gold["evidence"]]
            evidence, citation = sum(found) / len(found), self._citation()
        right_version = (self._is_right_version(passage.path) for passage in self.cited)
        current = sum(right_version) / len(self.cited) if self.cited else 0.0
        return {
            "evidence": evidence,
            "citation_f1": citation,
            "abstention_freshness": (decided_well and not self.forbidden)
            * (current if self.is_answerable else 1.0),
            "forbidden_source": float(self.has_failed or bool(self.forbidden)),
        } | ({"current_source": current} if self.cited or self.has_failed else {})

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

    @cached_property
    def _has_the_facts(self) -> bool:
        is_complete = all(states(self.given["answer"], phrase) for phrase in self.gold["required"])
        return is_complete and not (self.is_stale or self.given["abstained"] or self.has_failed)

    def _citation(self) -> float:
        right = {passage.path for passage in self.supporting} & self.gold_sources
        return 2 * len(right) / (len(self.sources) + len(self.gold_sources))

    def _is_right_version(self, path: str) -> bool:
        """Whether a cited document is the version that the question is about, which may be an old one."""
        document = self.library.documents[path]
        return path in self.gold_sources or (
            document.is_current and self.gold_sources.isdisjoint(document.supersedes)
        )


def share_held(gold: Row, text: str) -> float:
    """The share that `text` has of the gold answer's words, less those that the question gives away."""
    wanted = _content(gold["answer"])
    wanted = wanted.difference(tokens(gold["question"])) or wanted
    return len(wanted.intersection(tokens(text)[:_WORDS_READ])) / len(wanted) if wanted else 1.0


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
