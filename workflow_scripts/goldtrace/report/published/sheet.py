"""One published table. Text gets in only through a column that is listed here."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from goldtrace.io.parquet import Row

DECIMALS = 4

# Each holds goldtrace's own words, an arm's name, or a name that has been through `Names`.
_TEXT_COLUMNS = frozenset(
    {"arm", "baseline", "agent", "retriever", "repo", "stratum", "metric", "kind", "split"}
    | {"outcome", "change", "seed", "flag", "reason", "event", "no_gold", "tool", "control", "failure"}
)


class PublishedTable(NamedTuple):
    name: str
    about: str
    rows: list[Row]

    def cells(self) -> list[list[str]]:
        """With a heading row."""
        columns = list(dict.fromkeys(column for row in self.rows for column in row))
        return [columns, *([_cell(column, row.get(column)) for column in columns] for row in self.rows)]

    def as_csv(self) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(self.cells())
        return text.getvalue()


def picked(row: Row, *columns: str) -> Row:
    return {column: row[column] for column in columns}


def counted_rows(columns: tuple[str, ...], counts: Iterable[tuple[tuple[str, ...], int]]) -> Iterator[Row]:
    return (dict(zip(columns, key, strict=True)) | {"count": count} for key, count in sorted(counts))


def _cell(column: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str) and column in _TEXT_COLUMNS:
        return value
    if isinstance(value, int):
        return str(value).lower()
    if not isinstance(value, float):
        raise TypeError(f"the column {column} may hold only numbers")
    if math.isinf(value):
        return "inf"
    if column in ("p", "p_holm"):
        value = max(value, 10**-DECIMALS)  # a p is never zero
    return f"{round(value, DECIMALS) + 0.0:.{DECIMALS}f}".rstrip("0").rstrip(".")
