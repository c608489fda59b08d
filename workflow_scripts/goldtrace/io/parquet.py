"""Parquet files with a declared schema and a format version."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from goldtrace.errors import InputError
from goldtrace.io.arrow import empty_table, from_columns
from goldtrace.io.atomic import replacing
from goldtrace.io.version import FORMAT_VERSION, require_readable

Row = dict[str, Any]

_VERSION_KEY = b"goldtrace.format_version"


class DamagedTable(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: is damaged; delete it, and repeat the command that wrote it")


def from_rows(rows: Iterable[Mapping[str, Any]], schema: pa.Schema) -> pa.Table:
    rows = list(rows)
    return from_columns(([row.get(name) for row in rows] for name in schema.names), schema)


def write_table(path: Path, table: pa.Table, schema: pa.Schema) -> None:
    stamped = schema.with_metadata({_VERSION_KEY: str(FORMAT_VERSION)})
    with replacing(path) as temporary, temporary.open("wb") as file:
        pq.write_table(
            _as(table.select(schema.names), stamped), file, compression="zstd", write_page_checksum=True
        )


def open_parquet(file: BinaryIO) -> pq.ParquetFile:
    """Open a Parquet file without starting a thread.

    Read it with `use_threads=False`, so that no thread of Arrow's ever holds a buffer of Python's.
    One that lets go of such a buffer while Python exits aborts the process, and `pre_buffer` starts one too.
    """
    # ParquetFile, unlike pq.read_table, neither imports the dataset layer nor takes a path for a URI.
    return pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True)


def read_table(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with path.open("rb") as file:
        try:
            parquet = open_parquet(file)
            require_readable(int((parquet.metadata.metadata or {}).get(_VERSION_KEY, 0)), path)
            return parquet.read(columns=columns, use_threads=False).replace_schema_metadata()
        except (pa.ArrowInvalid, OSError) as error:
            raise DamagedTable(path.absolute()) from error


def is_stamped(path: Path) -> bool:
    """Whether the file is a whole table with goldtrace's format version."""
    try:
        with path.open("rb") as file:
            return _VERSION_KEY in (open_parquet(file).metadata.metadata or {})
    except (pa.ArrowInvalid, OSError):
        return False


def read_rows(path: Path, columns: Sequence[str] | None = None) -> list[Row]:
    rows: list[Row] = read_table(path, columns).to_pylist()
    return rows


def cached_row(path: Path) -> Row | None:
    """The one row of a cache entry, unless that is absent or damaged."""
    try:
        return read_rows(path)[0]
    except (FileNotFoundError, DamagedTable):
        return None


def concatenate(paths: Iterable[Path], schema: pa.Schema) -> pa.Table:
    return pa.concat_tables([empty_table(schema), *(_as(read_table(path), schema) for path in paths)])


def group_rows(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    """Rows by their value in `column`, each list in the order given."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def _as(table: pa.Table, schema: pa.Schema) -> pa.Table:
    # Even a cast that changes nothing imports Arrow's compute layer, which takes longer than a small job.
    if table.schema.equals(schema):
        return pa.Table.from_batches(table.to_batches(), schema)
    for field in schema:
        if field.name not in table.column_names:  # it was stored before that column was added
            table = table.append_column(field, pa.nulls(len(table), field.type))
    return table.select(schema.names).cast(schema)
