"""Rows of a JSON, Parquet or CSV file, told apart by content, and their columns under any usual name."""

import ast
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from goldtrace.errors import InputError
from goldtrace.io.csv_rows import read_csv_rows, snake_case
from goldtrace.io.json_rows import json_rows, storable
from goldtrace.io.parquet import open_parquet
from goldtrace.io.text import printable
from goldtrace.io.text_files import read_text

PATH_KEYS = ("path", "file", "file_path", "doc_id", "docid", "docno")
HIT_KEYS = (*PATH_KEYS, "corpus_id", "filepath", "filename", "file_name")
"""The names of a column that holds one file."""

_PARQUET_MARK = b"PAR1"
_PARQUET_BATCH_ROWS = 4096
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r"\s*(?:\{|\[\s*[{\]])")
_FILE_URI = re.compile(r"file:(?://[^/]*)?(?:/(?=[A-Za-z](?::|%3A)))?(?=/|[A-Za-z](?::|%3A))", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"-?(?![1-9]\d{0,2},\d{3}$)\d+,\d+(?:[eE][-+]?\d+)?")  # 1,234 could be either
_UNREAD_SHOWN = 40
_YES, _NO = ("true", "yes", "y", "x", "1"), ("false", "no", "n", "0", "")


def read_rows(
    path: Path, csv_columns: Sequence[Sequence[str]], on_error: Callable[[InputError], None]
) -> Iterator[tuple[int, Any]]:
    """The rows of a file, with line (or Parquet row) numbers. A CSV header must have `csv_columns`."""
    if is_parquet(path):
        return enumerate(_parquet_rows(path), start=1)
    text = read_text(path)
    if path.suffix.lower() in _JSON_SUFFIXES or is_json(text):
        return json_rows(path, text, on_error)
    return read_csv_rows(path, csv_columns, on_error, as_written=True)


def _parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    try:
        with path.open("rb") as file:
            for batch in open_parquet(file).iter_batches(_PARQUET_BATCH_ROWS, use_threads=False):
                yield from batch.to_pylist()
    except MemoryError:  # Arrow's is an ArrowException too
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise InputError(f"{path}: is not a whole Parquet file; write or download it again") from None


def is_parquet(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_PARQUET_MARK)) == _PARQUET_MARK
    except OSError:
        return False  # reading it as text says what is wrong


def is_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def snake_keys(row: Mapping[str, Any]) -> dict[str, Any]:
    return {snake_case(key): value for key, value in row.items()}


def first_key(row: Mapping[str, Any], names: Sequence[str]) -> str | None:
    """The first of `names` whose value is neither null nor an empty cell."""
    return next((name for name in names if row.get(name) not in (None, "")), None)


def first_of(row: Mapping[str, Any], names: Sequence[str]) -> Any:
    return row[key] if (key := first_key(row, names)) else None


def unread_cells(row: Mapping[str, Any], read: set[str | None]) -> dict[str, Any]:
    """The filled cells, under their own headers, whose snake_case names are not in `read`."""
    return {
        key: cell for key, cell in row.items() if cell not in (None, "", []) and snake_case(key) not in read
    }


def unread_note(path: Path, headers: Iterable[str]) -> list[str]:
    names = [f"{header!r:.60}" for header in dict.fromkeys(headers)]
    more = f" and {len(names) - _UNREAD_SHOWN:,} more" * (len(names) > _UNREAD_SHOWN)
    return [f"{path}: columns that were not read: {', '.join(names[:_UNREAD_SHOWN])}{more}"] * bool(names)


def warn(*notes: str) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)


def as_number(value: Any) -> float | None:
    """A cell as a number, or None if it is not one."""
    is_comma = isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value)
    try:
        number = float(value.replace(",", ".") if is_comma else value)
    except (TypeError, ValueError, OverflowError):
        return None
    return None if math.isnan(number) else number


def unquoted(text: str, is_prose: bool = False) -> str:
    """Text stored as a JSON string. Unless it `is_prose`, a phrase with no escape keeps its quotes."""
    if text.startswith('"') and (is_prose or re.search(r'\\[n"]', text)):
        try:
            return str(storable(json.loads(text, strict=False)))
        except ValueError:
            pass
    return text


def as_list(value: Any) -> list[Any]:
    """A list, or a cell that holds one: as JSON or Python prints it, or with a separator."""
    if not isinstance(value, str):
        return [] if value is None else value if isinstance(value, list) else [value]
    if re.fullmatch(r"""\[\s*(?:["'{].*)?\]""", value.strip(), re.DOTALL):
        # NumPy prints no commas, and Python would join the strings into one.
        for parse, text in ((json.loads, value), (ast.literal_eval, re.sub(r"'\s+'", "', '", value))):
            try:
                return list(storable(parse(text.strip())))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
        raise InputError(f'{value!r:.60} is not a valid list; write it as ["a", "b"] or as a; b')
    parts = re.split(r"[\n;|]" if re.search(r"[\n;|]", value) else ",", value)
    return [item for part in parts if (item := part.strip().rstrip(","))]


def as_id(value: Any) -> Any:
    # A data frame with a gap in a column of whole numbers writes them as 1.0.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def as_flag(value: Any, name: str) -> bool:
    word = "" if value is None else str(value).strip().lower()
    if word not in _YES + _NO:
        raise InputError(f"'{name}' is {value!r:.40}; write true or false")
    return word in _YES


def tidy_path(path: str) -> str:
    """A user's path or file URI as a path with forward slashes.

    Windows' backslashes become slashes, unless each is goldtrace's escape of a byte that is no UTF-8.
    """
    path = path.strip()
    if uri := _FILE_URI.match(path):
        path = unquote(path[uri.end() :])
    is_windows = re.search(r"\\(?!x[89a-f][0-9a-f])", path)
    return (path.replace("\\", "/") if is_windows else path).removeprefix("./")
