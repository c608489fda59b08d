"""The learned ranker's features: signals over all of a snapshot's files, and the candidates' table.

A signal's name begins with its family's. Stored models read signals by name, so no name may change.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.index.arrays import Floats, Ints

Form = Literal["value", "share", "rank", "peer"]

VALUE: tuple[Form, ...] = ("value",)
SHARE: tuple[Form, ...] = ("share",)
BOTH: tuple[Form, ...] = ("value", "share")
RANKED: tuple[Form, ...] = ("share", "rank")
PEERED: tuple[Form, ...] = ("share", "rank", "peer")
EVERY: tuple[Form, ...] = ("value", "share", "rank", "peer")

_UNRANKED = 999


def families_of(signal: str) -> set[str]:
    """The families that a signal draws on: `history+given.together` has two."""
    return set(signal.partition(".")[0].split("+"))


def leaving_out(signals: Iterable[str], families: Iterable[str]) -> list[str]:
    unwanted = set(families)
    return [signal for signal in signals if not families_of(signal) & unwanted]


class Table(NamedTuple):
    signals: list[str]
    values: NDArray[np.float32]
    """Candidates by signals."""


class Features:
    """The signals of one query, each with a value for every file.

    A model reads a signal in up to four forms: its value, its share of the best wanted file's, its rank
    among files of the same role (its peers), and its share of the best peer's.
    """

    def __init__(self) -> None:
        self._signals: dict[str, tuple[np.ndarray, tuple[Form, ...]]] = {}
        self.facts: dict[str, float] = {}
        """Features of the query, which are the same for every file."""

    def add(self, name: str, values: np.ndarray, forms: tuple[Form, ...] = SHARE) -> None:
        self._signals[name] = values, forms

    def __getitem__(self, name: str) -> Floats:
        return self._signals[name][0]

    def blend(self, weights: dict[str, float], among: NDArray[np.bool_]) -> Floats:
        """A weighted sum of signals, each as a share of its best value `among` some files."""
        total = np.zeros(len(among))
        for name, weight in weights.items():
            if (best := (self[name] * among).max(initial=0)) > 0:
                total += np.minimum(self[name], best) * (weight / best)
        return total

    def table(
        self, files: Ints, wanted: NDArray[np.bool_], from_tree: NDArray[np.bool_], groups: Ints
    ) -> Table:
        """The feature table of the candidates `files`.

        The other arguments are by candidate: `wanted` has the role asked for, and peers share a group.
        Files that only the history suggested set no scale for other signals, so those read the same
        with history or without.
        """
        names = list(self._signals)
        values = np.array([self[name][files] for name in names], np.float32)
        counted = np.array(["history" in families_of(name) for name in names])[:, None] | from_tree
        having = {
            form: [at for at, name in enumerate(names) if form in self._signals[name][1]] for form in EVERY
        }
        best = (values * (counted & wanted)).max(axis=1, keepdims=True, initial=0)
        shares = values / np.where(best > 0, best, 1)
        ranked, peered = values[having["rank"]], values[having["peer"]]
        ranks, scale = np.empty_like(ranked), values * counted
        for group in sorted(set(groups.tolist())):
            peers = groups == group
            ahead = scale[having["rank"]][:, None, peers] > ranked[:, peers, None]
            ranks[:, peers] = np.where(ranked[:, peers] > 0, np.count_nonzero(ahead, axis=2), _UNRANKED)
            best = scale[having["peer"]][:, peers].max(axis=1, keepdims=True)
            peered[:, peers] /= np.where(best > 0, best, 1)
        facts = np.repeat(np.array(list(self.facts.values()))[:, None], len(files), axis=1)
        return Table(
            [*(f"{names[at]}.{form}" for form in EVERY for at in having[form]), *self.facts],
            np.vstack(
                [values[having["value"]], shares[having["share"]], ranks, peered, facts], dtype=np.float32
            ).T,
        )
