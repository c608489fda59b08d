"""The `Case` that a metric measures: one arm's ranking for one task, with that task's gold."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from goldtrace.io.parquet import Row
from goldtrace.score.definitions import Function
from goldtrace.score.packing import Excerpt, Packed, pack, span_excerpt
from goldtrace.score.settings import ScoreSettings


def f_score(precision: float, recall: float, beta: float = 1.0) -> float:
    weight = beta**2
    return (1 + weight) * precision * recall / (weight * precision + recall) if precision and recall else 0.0


def overlap(shared: int, returned: int, gold: int) -> dict[str, float]:
    precision, recall = shared / returned if returned else 0.0, shared / gold
    return {"precision": precision, "recall": recall, "f1": f_score(precision, recall)}


def set_overlap(returned: Set[object], gold: Set[object]) -> dict[str, float]:
    return overlap(len(returned & gold), len(returned), len(gold))


class SnapshotFiles(Protocol):
    """The task's snapshot, as far as scoring needs it."""

    def text(self, path: str) -> str: ...

    def excerpt(self, path: str) -> Excerpt:
        """The file as it is packed: stripped, and cut at `max_file_chars`."""

    def definitions(self, path: str) -> Sequence[Row]: ...


@dataclass
class Case:
    gold_rows: Sequence[Row]
    hits: Sequence[Row]
    """Rows of the rankings table in rank order, each file once."""
    files: SnapshotFiles
    settings: ScoreSettings
    failed: bool = False
    """The arm crashed, timed out or returned nothing: every metric must give its worst value."""
    gold_functions: Set[tuple[str, str]] = frozenset()
    """By path and name. Empty if the change touched no function, or the arm's cannot be known."""
    functions: Sequence[Function] = ()
    """The ranking of functions that `hits` stand for."""

    @cached_property
    def gold(self) -> frozenset[str]:
        return frozenset(row["path"] for row in self.gold_rows)

    @cached_property
    def gold_ranks(self) -> list[int]:
        """The ranks, from 1 and ascending, at which gold files were returned."""
        return [rank for rank, hit in enumerate(self.hits, start=1) if hit["path"] in self.gold]

    def found(self, k: int) -> int:
        """How many gold files the top `k` hold."""
        return bisect_right(self.gold_ranks, k)

    def snippets(self, count: int) -> Iterator[Excerpt]:
        """The text of the top `count` hits: their spans if they have any, else their files."""
        for hit in self.hits[:count]:
            spans = [(span["start_line"], span["end_line"]) for span in hit["spans"]]
            path = hit["path"]
            yield span_excerpt(path, self.files.text(path), spans) if spans else self.files.excerpt(path)

    @cached_property
    def packed_snippets(self) -> list[Packed]:
        return list(pack(self.snippets(self.settings.packed_files), self.settings.snippet_budget))
