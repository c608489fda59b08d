"""A table's rows as passages."""

import re
from collections.abc import Sequence
from pathlib import Path

from goldtrace.answering.documents.records import Passage, Problem
from goldtrace.errors import InputError
from goldtrace.io.csv_rows import read_csv_rows

_NUMBER = r"[^\w,.]{{0,2}}{}(?: ?[^\d,.]{{1,8}})?"  # with a sign or a unit
# Each can be read in one way only. `1,234` and `1.234` can be read in two.
_COMMA_DECIMAL = re.compile(_NUMBER.format(r"(?:\d+,(?:\d{1,2}|\d{4,})|0,\d+|\d{1,3}(?:[. \xa0]\d{3})+,\d+)"))
_POINT_DECIMAL = re.compile(_NUMBER.format(r"(?:\d+\.(?:\d{1,2}|\d{4,})|0\.\d+|\d{1,3}(?:,\d{3})+\.\d+)"))
_CONTINENTAL = re.compile(_NUMBER.format(r"(?:\d+|\d{1,3}(?:[. \xa0]\d{3})+)(?:,\d+)?"))


def row_passage(path: str, line: int, heading: str, columns: Sequence[str], cells: Sequence[str]) -> Passage:
    text = "; ".join(
        f"{name}: {cell}" if name else cell for name, cell in zip(columns, cells, strict=True) if cell
    )
    return Passage(path, line, line, heading, " ".join(text.split()), (), list(columns), list(cells))


def read_table_rows(file: Path, path: str) -> tuple[list[Passage], list[Problem]]:
    errors: list[InputError] = []
    try:
        rows = list(read_csv_rows(file, (), errors.append, as_written=True))
    except InputError as error:
        rows, errors = [], [error]
    columns = list(rows[0][1]) if rows else []
    for column in columns:
        cells = [row[column] for _, row in rows]
        if any(map(_COMMA_DECIMAL.fullmatch, cells)) and not any(map(_POINT_DECIMAL.fullmatch, cells)):
            for _, row in rows:
                row[column] = _with_point(row[column])
    # A spreadsheet pads its rows with empty columns.
    columns = [column for column in columns if any(row[column] for _, row in rows)]
    names = [" ".join(column.replace("_", " ").split()) for column in columns]
    passages = [row_passage(path, line, "", names, [row[column] for column in columns]) for line, row in rows]
    return passages, [problem_of(error, file, path) for error in errors]


def problem_of(error: InputError, file: Path, path: str) -> Problem:
    """An error as a `Problem`. Its message must begin with `file`, and perhaps a line."""
    place, _, message = str(error).removeprefix(str(file)).partition(" ")
    return Problem(path, int(place.strip(":") or 1), message)


def _with_point(cell: str) -> str:
    if not _CONTINENTAL.fullmatch(cell):
        return cell
    return re.sub(r"(?<=\d)[. \xa0](?=\d{3})", "", cell).replace(",", ".")
