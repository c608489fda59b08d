"""Rankings and gold at the level of functions and methods, which `index.functions` defines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from goldtrace.index.functions import FunctionsOf, is_within, ranked_name
from goldtrace.io.parquet import Row

DEPTH = 100


class Function(NamedTuple):
    path: str
    name: str
    start_line: int | None = None
    end_line: int | None = None


def ranked_functions(hits: Sequence[Row], functions_of: FunctionsOf) -> list[Function]:
    """The functions that a task's rows of the rankings table stand for, best first.

    The arm's `places` come first, then each file's spans, or all of a file that has none.
    """
    places = sorted(
        (place["rank"], hit["path"], place["start_line"], place["end_line"])
        for hit in hits
        for place in hit.get("places") or ()
    )

    def overlapped(path: str, first: int, last: float) -> Iterator[Function]:
        for name, start, end in functions_of(path):
            if start <= last and first <= end:
                yield Function(path, ranked_name(path, name), start, end)

    def in_order() -> Iterator[Function]:
        for _, path, first, last in places:
            yield from overlapped(path, first, last)
        for hit in hits:
            for span in hit["spans"] or [{"start_line": 1, "end_line": float("inf")}]:
                yield from overlapped(hit["path"], span["start_line"], span["end_line"])

    return list(islice(_each_once(in_order()), DEPTH))


def named_functions(named: Iterable[tuple[str, str]], gold: Iterable[tuple[str, str]]) -> list[Function]:
    """A ranking of (path, name) that came without a repository.

    Only the gold can then tell a nested function from a method: its outer one's name begins in lower case.
    """
    outer = [(path, name) for path, name in gold if name.rpartition(".")[2].lstrip("_")[:1].islower()]

    def counted(path: str, name: str) -> Function:
        name = ranked_name(path, name)
        return Function(path, next((own for at, own in outer if at == path and is_within(name, own)), name))

    return list(_each_once(counted(*one) for one in named))


def _each_once(functions: Iterable[Function]) -> Iterator[Function]:
    """Overloads, and a property's getter and setter, have one name and so one rank."""
    seen = set()
    for function in functions:
        if function[:2] not in seen:
            seen.add(function[:2])
            yield function
