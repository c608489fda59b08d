"""Bytes to text, text to lines, and text that is safe to print."""

import codecs
from collections.abc import Iterable, Iterator
from typing import AnyStr

import webencodings

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SNIFF_BYTES = 8000  # as far as git looks


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_SNIFF_BYTES] and not data.startswith(_UTF16_MARKS)


def decode(data: bytes) -> str:
    """Decode UTF-8, or UTF-16 where a byte order mark says so. A byte that does not fit becomes U+FFFD."""
    return str(webencodings.decode(data, "utf-8")[0])


def decode_blocks(blocks: Iterable[bytes]) -> Iterator[str]:
    """`decode`, a block at a time."""
    yield from webencodings.iter_decode(blocks, "utf-8")[0]


def split_lines(text: AnyStr) -> list[AnyStr]:
    """Lines as git numbers them: only LF ends one."""
    lines = text.split("\n") if isinstance(text, str) else text.split(b"\n")
    return lines if lines[-1] else lines[:-1]


def printable(text: str) -> str:
    """`text` on one line, with a space for each control or invisible character."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def is_lfs_pointer(content: bytes) -> bool:
    """Whether this is what Git LFS commits in place of a file that it stores elsewhere."""
    return content.startswith(b"version https://git-lfs.github.com/spec/") and b"\noid " in content
