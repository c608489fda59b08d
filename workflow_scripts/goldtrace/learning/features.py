"""Signals over all of a snapshot's files, and the table that a model reads of a few."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.index.arrays import Floats, Ints
from goldtrace.learning.families import families_of

Form = Literal["value", "share", "rank", "peer"]

VALUE: tuple[Form, ...] = ("value",)
SHARE: tuple[Form, ...] = ("share",)
BOTH: tuple[Form, ...] = ("value", "share")
RANKED: tuple[Form, ...] = ("share", "rank")
PEERED: tuple[Form, ...] = ("share", "rank", "peer")
EVERY: tuple[Form, ...] = ("value", "share", "rank", "peer")

_UNRANKED = 999


class Table(NamedTuple):
    signals: list[str]
    values: NDArray[np.float32]
    """Candidates by signals."""


class Features:
    """A signal's forms: its value, its share of the best rival's or best peer's, and its rank among peers."""

    def __init__(self) -> None:
        self._signals: dict[str, tuple[np.ndarray, tuple[Form, ...]]] = {}
        self.facts: dict[str, float] = {}
        """What holds of the query, whatever the file."""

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
        self, files: Ints, rivals: NDArray[np.bool_], from_tree: NDArray[np.bool_], groups: Ints
    ) -> Table:
        """The last three are by candidate. Rivals have the role that is wanted; peers are of one group.

        Files that only the history suggested set no scale for other signals, so those read the same
        with history or without.
        """
        names = list(self._signals)
        values = np.array([self[name][files] for name in names], np.float32)
        counted = np.array(["history" in families_of(name) for name in names])[:, None] | from_tree
        having = {
            form: [at for at, name in enumerate(names) if form in self._signals[name][1]] for form in EVERY
        }
        best = (values * (counted & rivals)).max(axis=1, keepdims=True, initial=0)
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
