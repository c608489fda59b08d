"""The weights and the table of words that benchmarks/fit_answering.py fits on questions about real docs."""

import json
import math
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

Signals = Mapping[str, float]

WEIGHTS_FILE = Path(__file__).parent / "fitted" / "weights.json"
WORDS_FILE = WEIGHTS_FILE.with_name("words.tsv")


class Word(NamedTuple):
    """What is known of a stem, whatever the corpus."""

    necessity: float
    """How much likelier than most words it is to stand in the answer's passage, in log odds."""
    related: Mapping[str, float]
    """Stems of like meaning, each with a similarity below 1."""


@cache
def weights() -> dict[str, dict[str, float]]:
    """By model, the weight of each signal."""
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def log_odds(model: str, signals: Signals) -> float:
    """A linear model's score. It is rounded, so that what is equal on paper ties."""
    own = weights()[model]
    return round(float(sum([own[name] * value for name, value in signals.items()])), 9)


def probability(model: str, signals: Signals) -> float:
    return (1 + math.tanh(log_odds(model, signals) / 2)) / 2


@lru_cache(maxsize=1 << 14)
def word(stem: str) -> Word | None:
    """None for what is not a common English word."""
    if (row := _rows().get(stem)) is None:
        return None
    necessity, *related = row.split()
    return Word(float(necessity), dict(zip(related[::2], map(float, related[1::2]), strict=True)))


@cache
def _rows() -> dict[str, str]:
    return dict(line.split("\t", 1) for line in WORDS_FILE.read_text("utf-8").splitlines())
