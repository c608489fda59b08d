"""Near-duplicate removal by SimHash, and maximal marginal relevance. Ties go to the earlier item."""

import hashlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from goldtrace.arms.top_k import DECIMALS

MIN_WORDS = 12  # shorter texts are alike by chance


def simhash(words: Sequence[str]) -> int:
    """The 64-bit SimHash of a text's distinct pairs of adjacent words."""
    pairs = {f"{one} {other}".encode() for one, other in pairwise(words)}
    hashes = b"".join(hashlib.blake2b(pair, digest_size=8).digest() for pair in pairs)
    votes = np.unpackbits(np.frombuffer(hashes, np.uint8)).reshape(-1, 64).sum(axis=0)
    return int.from_bytes(np.packbits(2 * votes > len(pairs)).tobytes())


def distinct(texts: Sequence[Sequence[str]], max_distance: int) -> list[int]:
    """The places of the texts that are not within `max_distance` bits of an earlier one that is kept."""
    places: list[int] = []
    kept: list[int] = []
    for place, words in enumerate(texts):
        if len(words) >= MIN_WORDS:
            own = simhash(words)
            if any((own ^ other).bit_count() <= max_distance for other in kept):
                continue
            kept.append(own)
        places.append(place)
    return places


def marginal_order(scores: Sequence[float], texts: Sequence[Sequence[str]], relevance: float) -> list[int]:
    """The order of maximal marginal relevance.

    It picks greedily, by `relevance` times the share of the best score, less the rest times the likeness
    (Jaccard, on words) to the most alike of those already picked.
    """
    sets, best = [frozenset(words) for words in texts], max(scores, default=0) or 1
    likeness = dict.fromkeys(range(len(scores)), 0.0)

    def marginal(place: int) -> float:
        return round(relevance * scores[place] / best - (1 - relevance) * likeness[place], DECIMALS)

    order = []
    while likeness:
        order.append(picked := max(likeness, key=marginal))
        del likeness[picked]
        for place in likeness:
            shared = len(sets[place] & sets[picked])
            either = len(sets[place]) + len(sets[picked]) - shared
            likeness[place] = max(likeness[place], shared / max(either, 1))
    return order
