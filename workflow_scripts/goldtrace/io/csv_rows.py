"""Rows of a CSV file, as people and spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from goldtrace.errors import InputError, stop
from goldtrace.io.text_files import read_spreadsheet_text

_DELIMITERS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n)', re.IGNORECASE)
_LINE = re.compile(r".*\n|.+")
_HEADER_WITHIN = 30  # rows that are not empty
_NAMES_SHOWN = 8
_LONGEST_CELL = 2**31 - 1
# Read as a row of its own unless a quote is left open, which would silently swallow the later rows.
_END = "\x1a"


class _Record(NamedTuple):
    line: int
    cells: list[str]


def read_csv_rows(
    path: Path,
    required: Sequence[Sequence[str]] = (),
    on_error: Callable[[InputError], None] = stop,
    as_written: bool = False,
) -> Iterator[tuple[int, dict[str, str]]]:
    """The non-empty rows of a CSV file, with line numbers. Keys are snake_case, and cells are stripped.

    `required` has the accepted names of each needed column. They tell the header from any title
    above it, and the delimiter. A row has a key for every column, under the name that the file uses.
    With `as_written`, keys are the header's own cells, made distinct. A bad row goes to `on_error`, and
    reading goes on if that returns.
    """
    text, delimiters = read_spreadsheet_text(path), _DELIMITERS
    if declared := _SEP_LINE.match(text):
        text, delimiters = text[declared.end() :], declared[1]
    wanted = [[snake_case(name) for name in names] for names in required]
    delimiter, header = _find_header(path, text, delimiters, wanted)
    keys = [snake_case(cell) for cell in header.cells]
    names = _distinct(header.cells) if as_written else keys
    if twice := [name for accepted in wanted for name in accepted if keys.count(name) > 1]:
        raise InputError(f"{path}:{header.line}: two columns are called '{twice[0]}'; rename or remove one")
    places = {name: names.index(name) for name in names if name}
    for line, cells in _records(text, delimiter):
        if line <= header.line or cells == header.cells:
            continue
        if cells[-1].endswith(_END):
            on_error(InputError(f'{path}:{line}: a quote is never closed; end the cell with "'))
        elif any(cells[len(names) :]):
            on_error(
                InputError(
                    f"{path}:{line}: has {len(cells)} cells under {len(names)} headers; "
                    f"put a cell that holds {delimiter!r} in double quotes"
                )
            )
        else:
            cells += [""] * len(names)
            yield line, {name: cells[place] for name, place in places.items()}


@lru_cache(1024)
def snake_case(header: str) -> str:
    """A column's name in snake_case.

    `Fix commit`, `fixCommit`, `FIX-COMMIT` and Jira's `Custom field (Fix commit)` are all `fix_commit`.
    """
    header = header.removeprefix("Custom field (")
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", header)).strip("_").lower()


def _distinct(cells: Sequence[str]) -> list[str]:
    return [
        f"column {place}" if not cell else f"{cell} (column {place})" if cell in cells[: place - 1] else cell
        for place, cell in enumerate(cells, start=1)
    ]


def _records(text: str, delimiter: str) -> Iterator[_Record]:
    csv.field_size_limit(_LONGEST_CELL)
    lines = (found[0] for found in _LINE.finditer(f"{text}\n{_END}"))  # StringIO takes 4 bytes a character
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        stripped = [cell.strip() for cell in cells]
        if any(stripped) and stripped != [_END]:
            yield _Record(line, stripped)
        line = reader.line_num + 1


def _find_header(path: Path, text: str, delimiters: str, wanted: list[list[str]]) -> tuple[str, _Record]:
    tops = {delimiter: list(islice(_records(text, delimiter), _HEADER_WITHIN)) for delimiter in delimiters}
    if not any(tops.values()):
        raise InputError(f"{path}: is empty; write a header row, then a row for each entry")
    if not wanted:
        return _widest(tops)

    def lacking(record: _Record) -> list[list[str]]:
        names = set(map(snake_case, record.cells))
        return [accepted for accepted in wanted if names.isdisjoint(accepted)]

    delimiter, header = min(
        ((delimiter, record) for delimiter, records in tops.items() for record in records),
        key=lambda pair: (len(lacking(pair[1])), pair[1].line, -len(pair[1].cells)),
    )
    if absent := lacking(header):
        columns = " and ".join(f"'{accepted[0]}'" for accepted in absent)
        others = f" (or {', '.join(absent[0][1:_NAMES_SHOWN])})" if len(absent) == 1 and absent[0][1:] else ""
        raise InputError(f"{path}:{header.line}: the header lacks {columns}{others}; name the columns there")
    return delimiter, header


def _widest(tops: dict[str, list[_Record]]) -> tuple[str, _Record]:
    """Guess the delimiter and header: the one that splits most rows alike, and the first row it fills."""

    def usual(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(record.cells) for record in tops[delimiter] if len(record.cells) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 1))

    delimiter = max((delimiter for delimiter in tops if tops[delimiter]), key=usual)
    records, width = tops[delimiter], usual(delimiter)[1]
    filled = (record for record in records if sum(map(bool, record.cells)) > width / 2)
    return delimiter, next(filled, records[0])
