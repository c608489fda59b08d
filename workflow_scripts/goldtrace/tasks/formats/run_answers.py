"""What a run file says about a task, and the order of its files. A ranking is held by column."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.errors import InputError

MIXED_HITS = "only some of the task's files have a score or a rank; give all of them one"


class ListedFile(NamedTuple):
    path: str
    score: float | None = None
    rank: float | None = None
    function: str = ""


@dataclass(eq=False, slots=True)
class Hits:
    """Listed files as columns, in which NaN is a missing number. Equal paths share one string."""

    paths: NDArray[np.object_]
    scores: NDArray[np.float64]
    ranks: NDArray[np.float64]
    functions: NDArray[np.object_]

    @classmethod
    def of(cls, files: Iterable[ListedFile] = ()) -> "Hits":
        paths, scores, ranks, functions = list(zip(*files, strict=True)) or [()] * 4
        return cls(
            np.array(paths, object),
            np.array(scores, float),
            np.array(ranks, float),
            np.array(functions, object),
        )

    def take(self, places: NDArray[Any] | slice) -> "Hits":
        return Hits(self.paths[places], self.scores[places], self.ranks[places], self.functions[places])

    def __len__(self) -> int:
        return len(self.paths)

    def __iter__(self) -> Iterator[ListedFile]:
        scores, ranks = (
            [None if math.isnan(number) else number for number in column.tolist()]
            for column in (self.scores, self.ranks)
        )
        return map(ListedFile, self.paths, scores, ranks, self.functions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hits) and list(self) == list(other)


@dataclass
class RunAnswer:
    """What a run says about one task."""

    hits: Hits = field(default_factory=Hits.of)
    """Best first. A file may come twice."""
    abstain: bool = False
    confidence: float | None = None
    error: str | None = None
    """Why the tool has no ranking, where the row says."""
    functions: Hits | None = None
    """A ranking of functions that the row has beside its files."""

    @property
    def named(self) -> list[tuple[str, str]]:
        """The path and name of each function that it names, best first."""
        hits = self.functions or self.hits
        places = np.flatnonzero(hits.functions)
        return list(zip(hits.paths[places], hits.functions[places], strict=True))


Answers = dict[str, RunAnswer]


def is_against_its_ranks(hits: Hits) -> bool:
    """Whether every file has a rank, and they are listed in another order."""
    return bool((hits.ranks[1:] < hits.ranks[:-1]).any() and not np.isnan(hits.ranks).any())


def best_first(hits: Hits, task_id: str, trends: dict[int, str]) -> Hits:
    """Sort hits by rank, then by score, then as written, and drop exact repeats.

    `trends` records a task in which scores fell along the ranks, and one in which they rose.
    """
    if not (hits.ranks[1:] > hits.ranks[:-1]).all():
        if len(set(hits.paths)) < len(hits):
            hits = Hits.of(dict.fromkeys(hits))
        scores, ranks = (np.where(np.isnan(column), 0, column) for column in (hits.scores, hits.ranks))
        hits = hits.take(np.lexsort((-scores, ranks)))
    has_scores, has_ranks = not math.isnan(hits.scores[0]), not math.isnan(hits.ranks[0])
    if not has_ranks or (has_scores and hits.ranks[0] == hits.ranks[-1]):
        return hits
    for place in np.flatnonzero(hits.ranks[1:] == hits.ranks[:-1]):
        one, other = hits.take(slice(place, place + 2))
        if one.path != other.path and (not has_scores or one.score != other.score):
            raise InputError(
                f"{one.path} and {other.path} both have rank {one.rank:g}; give each its own, or if they "
                "are of two systems, say whose each is in a column called 'system'"
            )
    own = score_trends(hits)
    for trend in own:
        trends.setdefault(trend, task_id)
    if len(trends) > 1:
        where = "" if len(own) > 1 else f" here and the other way in task '{trends[-own.pop()]}'"
        how = f"run one way{where}" if where else "both rise and fall"
        raise InputError(f"ranks contradict scores, which {how} along them; remove the one that is wrong")
    return hits


def score_trends(hits: Hits) -> set[int]:
    """The directions that the scores take along `hits`: 1 if they ever rise, and -1 if they ever fall."""
    scores = hits.scores[~np.isnan(hits.scores)]
    steps = {1: scores[1:] > scores[:-1], -1: scores[1:] < scores[:-1]}
    return {trend for trend, taken in steps.items() if taken.any()}
