"""Conversions between Arrow and Python or NumPy that do not import pandas.

pyarrow imports pandas, which takes longer than a search or a small job, on any `pa.array` or `to_numpy`.
So do the calls that make an array for themselves: `pa.table` of lists, `take` of a list, `from_pylist`
and `empty_table`. Code that searches, indexes or ranks uses these functions in their place.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Values = Sequence[Any] | NDArray[Any]
Positions = NDArray[np.intp]


def to_numpy(numbers: pa.Array) -> NDArray[Any]:
    """A read-only view of an array of numbers that has no nulls."""
    return np.from_dlpack(numbers)


def from_columns(columns: Iterable[Values | pa.Array], schema: pa.Schema) -> pa.Table:
    """A table of `columns`, which are in the schema's order."""
    arrays = [
        column if isinstance(column, pa.Array) else to_arrow(column, field.type)
        for column, field in zip(columns, schema, strict=True)
    ]
    return pa.Table.from_arrays(arrays, schema=schema)


def empty_table(schema: pa.Schema) -> pa.Table:
    return from_columns([[]] * len(schema), schema)


def take(source: pa.Array | pa.RecordBatch | pa.Table, rows: Values) -> Any:
    return source.take(to_arrow(rows, pa.int64()))


def encoded(column: pa.ChunkedArray) -> tuple[list[Any], NDArray[np.int32]]:
    """The distinct values of a column that has no nulls, and each row's position among them."""
    if not len(column):
        return [], np.zeros(0, np.int32)
    chunks = column.dictionary_encode().chunks
    return chunks[-1].dictionary.to_pylist(), np.concatenate([to_numpy(chunk.indices) for chunk in chunks])


def positions_by_code(codes: NDArray[Any]) -> dict[int, Positions]:
    """Where each whole number stands in `codes`, in the order in which they first appear."""
    if not len(codes):
        return {}
    order = np.argsort(codes, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    return {int(codes[group[0]]): group for group in sorted(groups, key=itemgetter(0))}


def positions_by_value(column: pa.ChunkedArray) -> dict[Any, Positions]:
    values, codes = encoded(column)
    return {values[code]: rows for code, rows in positions_by_code(codes).items()}


def to_arrow(values: Values, kind: pa.DataType) -> pa.Array:
    """An array of numbers, booleans, text or bytes, or of lists and structs of those.

    None is null, and a struct is a tuple or a dict.
    """
    validity = None
    if not isinstance(values, np.ndarray) and _has_null(values, kind):
        validity = _bits([value is not None for value in values])
    children = None
    if pa.types.is_struct(kind):
        names = [field.name for field in kind]
        rows = [row if isinstance(row, tuple) else tuple(map((row or {}).get, names)) for row in values]
        buffers = []
        children = [to_arrow(list(map(itemgetter(at), rows)), field.type) for at, field in enumerate(kind)]
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        lists = _filled(values, ()) if validity else values
        is_numpy = len(lists) > 0 and isinstance(lists[0], np.ndarray)
        items = np.concatenate(lists) if is_numpy else list(chain.from_iterable(lists))
        buffers, children = [_offsets(lists, kind)], [to_arrow(items, kind.value_type)]
    elif pa.types.is_string(kind) or pa.types.is_large_string(kind):
        texts = _filled(values, "") if validity else values
        joined = "".join(texts)
        sized = texts if joined.isascii() else list(map(str.encode, texts))
        buffers = [_offsets(sized, kind), pa.py_buffer(joined.encode())]
    elif pa.types.is_binary(kind):
        blobs = _filled(values, b"") if validity else values
        buffers = [_offsets(blobs, kind), pa.py_buffer(b"".join(blobs))]
    else:
        numbers = np.array(_filled(values, 0) if validity else values, kind.to_pandas_dtype())
        buffers = [_bits(numbers) if pa.types.is_boolean(kind) else pa.py_buffer(numbers)]
    return pa.Array.from_buffers(kind, len(values), [validity, *buffers], children=children)


def _has_null(values: Values, kind: pa.DataType) -> bool:
    # `in` is much quicker, but would compare an array in a list with None element by element.
    is_nested = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    return any(value is None for value in values) if is_nested else None in values


def _filled(values: Values, blank: object) -> list[Any]:
    return [blank if value is None else value for value in values]


def _bits(flags: Values) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _offsets(items: Values, kind: pa.DataType) -> pa.Buffer:
    is_large = pa.types.is_large_list(kind) or pa.types.is_large_string(kind)
    ends = np.zeros(len(items) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, items), np.int64, len(items)), out=ends[1:])
    if not is_large and ends[-1] >= 2**31:
        raise OverflowError(f"{ends[-1]:,} bytes or items are too many for {kind}")
    return pa.py_buffer(ends if is_large else ends.astype(np.int32))
