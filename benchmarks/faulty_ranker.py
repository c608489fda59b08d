"""A small keyword ranker, as a Python arm, into which one fault can be planted. See planted_faults.py."""

import math
import re
from collections import Counter

from goldtrace.arms.protocol import Request
from goldtrace.arms.snapshot import Snapshot

_WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


class Ranker:
    """TF-IDF cosine or BM25, over each file's path and text.

    The faults: `skip` leaves an extension out, `split=False` keeps identifiers whole, and `bury` moves the
    best hit to that rank.
    """

    def __init__(self, model: str = "tfidf", skip: str = "", split: bool = True, bury: int = 1) -> None:
        self.model, self.skip, self.split, self.bury = model, skip, split, bury
        self.known: dict[tuple[str, int], tuple[Counter[str], float]] = {}

    def terms(self, text: str) -> Counter[str]:
        return Counter(map(str.lower, (_PART if self.split else _WORD).findall(text)))

    def prepare(self, snapshot: Snapshot) -> None:
        keys = [key for key in snapshot.versions().items() if not (self.skip and key[0].endswith(self.skip))]
        for path, version in set(keys) - self.known.keys():
            counts = self.terms(f"{path}\n{snapshot.text(path)}")
            norm = math.hypot(*(1 + math.log(count) for count in counts.values()))
            self.known[path, version] = counts, norm if self.model == "tfidf" else counts.total()
        self.files = {key[0]: self.known[key] for key in keys}

    def rank(self, snapshot: Snapshot, request: Request) -> list[str]:
        scores: dict[str, float] = {}
        usual = sum(size for _, size in self.files.values()) / len(self.files)
        for term in self.terms(request.text):
            holders = [(path, own[term], size) for path, (own, size) in self.files.items() if term in own]
            for path, count, size in holders:
                rarity = math.log(1 + len(self.files) / len(holders))
                if self.model == "tfidf":
                    weight = rarity**2 * (1 + math.log(count)) / size
                else:
                    weight = rarity * count / (count + 1.5 * (0.4 + 0.6 * size / usual))
                scores[path] = scores.get(path, 0) + weight
        paths = sorted(scores, key=lambda path: (-scores[path], path))[: request.limit]
        return [*paths[1 : self.bury], *paths[:1], *paths[self.bury :]]
