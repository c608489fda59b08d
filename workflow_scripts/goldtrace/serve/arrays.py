"""The file format of a search index: named arrays behind a checksum, quick to load and free of code."""

import json
import mmap
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from goldtrace.index.arrays import Ints
from goldtrace.io.atomic import replacing

Arrays = dict[str, Any]
"""Each value is an array, or anything that JSON can hold."""

_ALIGNMENT = 8
_PREFIX = np.dtype(("<u4", 2))  # the checksum of all that follows, and the header's length


class Columns(NamedTuple):
    """As much of SciPy's CSC matrix as `Field.postings` reads."""

    indptr: Ints
    indices: Ints
    data: Ints
    shape: tuple[int, int]


class DamagedCache(Exception):
    """A cache file is missing, is not as it was written, or was written by other code."""


def write_arrays(path: Path, arrays: Arrays, stamp: str) -> None:
    numeric = {name: np.ascontiguousarray(a) for name, a in arrays.items() if isinstance(a, np.ndarray)}
    header = {
        "stamp": stamp,
        "arrays": [(name, array.dtype.str, array.shape) for name, array in numeric.items()],
        "plain": {name: value for name, value in arrays.items() if name not in numeric},
    }
    text, checksum = json.dumps(header).encode(), 0
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.seek(_PREFIX.itemsize)
        for piece in (
            memoryview(text),
            *(array.reshape(-1).view(np.uint8).data for array in numeric.values()),
        ):
            for part in (piece, memoryview(bytes(-len(piece) % _ALIGNMENT))):
                file.write(part)
                checksum = zlib.crc32(part, checksum)
        file.seek(0)
        file.write(np.array([checksum, len(text)], _PREFIX.base).tobytes())


def read_arrays(path: Path, stamp: str) -> Arrays:
    """Map a file's arrays into memory. They must not be used once it has been written over in place."""
    try:
        with path.open("rb") as file:
            content = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
        checksum, length = np.frombuffer(content, _PREFIX.base, 2).tolist()
        content = content[_PREFIX.itemsize :]
        if zlib.crc32(content.data) != checksum:
            raise DamagedCache(path.name)
        header = json.loads(content[:length].tobytes())
    except (OSError, ValueError):
        raise DamagedCache(path.name) from None
    if header["stamp"] != stamp:
        raise DamagedCache(path.name)
    arrays: Arrays = header["plain"]
    end = length
    for name, kind, shape in header["arrays"]:
        start = end + -end % _ALIGNMENT
        end = start + np.dtype(kind).itemsize * int(np.prod(shape))
        arrays[name] = content[start:end].view(kind).reshape(shape)
    return arrays


def nested(prefix: str, arrays: Mapping[str, Any]) -> Arrays:
    return {f"{prefix}/{name}": value for name, value in arrays.items()}


def inner(arrays: Arrays, prefix: str) -> Arrays:
    """The arrays that `nested` put under `prefix`."""
    return {name[len(prefix) + 1 :]: value for name, value in arrays.items() if name.startswith(f"{prefix}/")}


def bytes_arrays(items: Sequence[bytes]) -> Arrays:
    """Byte strings as two arrays: item `n` is `content[starts[n] : starts[n + 1]]`."""
    starts = np.cumsum([0, *map(len, items)], dtype=np.int64)
    return {"content": np.frombuffer(b"".join(items), np.uint8), "starts": starts}


def string_arrays(ordered: Sequence[str]) -> Arrays:
    encoded = [text.encode() for text in ordered]
    return bytes_arrays(encoded) | {"heads": np.fromiter(map(_head, encoded), np.uint64, len(encoded))}


def _head(text: bytes) -> int:
    """A number that sorts as the first eight bytes do. Bisecting those needs no call into Python."""
    return int.from_bytes(text[:8].ljust(8, b"\0"))


class Strings(Mapping[str, int]):
    """A map from sorted strings to their positions. It bisects, so that nothing is built on loading."""

    def __init__(self, arrays: Arrays) -> None:
        self._content: memoryview = arrays["content"].data
        self._starts = arrays["starts"].data
        self._heads = arrays["heads"].data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __iter__(self) -> Iterator[str]:
        return (self._at(place).decode() for place in range(len(self)))

    def __getitem__(self, text: str) -> int:
        if (place := self.get(text)) is None:
            raise KeyError(text)
        return int(place)

    def get(self, text: str, default: Any = None) -> Any:
        place, found = self.locate(text)
        return place if found else default

    def locate(self, text: str) -> tuple[int, bool]:
        """Where `text` is or would go, and whether it is there."""
        wanted, heads = text.encode(errors="surrogatepass"), self._heads
        place = bisect_left(heads, head := _head(wanted))
        if place == len(heads) or heads[place] != head:
            return place, False
        if self._at(place) == wanted:
            return place, True
        end = bisect_right(heads, head, place)
        place = bisect_left(range(end), wanted, place, key=self._at)
        return place, place < end and self._at(place) == wanted

    def text_at(self, place: int) -> str:
        return self._at(place).decode()

    def _at(self, place: int) -> bytes:
        return self._content[self._starts[place] : self._starts[place + 1]].tobytes()
