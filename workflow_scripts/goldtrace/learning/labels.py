"""What a file's path says of it: its folder, name, role and the like."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from goldtrace.index.arrays import Floats, Ints
from goldtrace.index.languages import language_of, split_name
from goldtrace.index.roles import role_of

FOLDER_STEMS = frozenset({"__init__", "index", "mod", "lib"})


class Labels:
    """One label for each file, such as its folder."""

    def __init__(self, numbers: Mapping[str, int], of: Ints) -> None:
        self.numbers, self.of = numbers, of

    def among(self, *labels: str) -> np.ndarray:
        chosen = np.zeros(len(self.numbers), bool)
        chosen[[self.numbers[label] for label in labels if label in self.numbers]] = True
        return chosen[self.of]

    def files(self, label: str) -> Ints:
        return np.flatnonzero(self.of == self.numbers[label]) if label in self.numbers else self.of[:0]

    def total(self, values: Floats) -> Floats:
        """By file, the sum over all files with its label."""
        return np.bincount(self.of, values)[self.of].astype(float, copy=False)

    def best(self, values: Floats) -> Floats:
        best = np.zeros(len(self.numbers))
        np.maximum.at(best, self.of, values)
        return best[self.of]

    @cached_property
    def sizes(self) -> Floats:
        return self.total(np.ones(len(self.of)))


class Layout(NamedTuple):
    folders: Labels
    names: Labels
    stems: Labels
    extensions: Labels
    modules: Labels
    """The last two parts of the name that code would import it by, with a slash between."""
    roles: Labels
    languages: Labels


def layout_of(paths: Sequence[str]) -> Layout:
    places = [_place(path) for path in paths]
    return Layout(*(_labelled([place[column] for place in places]) for column in range(len(Layout._fields))))


def _labelled(labels: list[str]) -> Labels:
    numbers = {label: at for at, label in enumerate(sorted(set(labels)))}
    return Labels(numbers, np.array([numbers[label] for label in labels], np.intp))


@lru_cache(maxsize=200_000)
def _place(path: str) -> tuple[str, ...]:
    folder, stem, extension = split_name(path)
    module = [*folder.split("/"), *([] if stem in FOLDER_STEMS else [stem])]
    name = path.rpartition("/")[2]
    return folder, name, stem, extension, "/".join(module[-2:]), role_of(path), language_of(path)
