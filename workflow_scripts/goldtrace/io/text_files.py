"""The text of a user's file, however an editor, a shell or a spreadsheet saved it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.text import decode, decode_blocks

MAX_FILE_BYTES = 500 * 10**6  # docs/formats.md has the time and memory that this takes

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SNIFF_CHARS = 400


def read_text(path: Path) -> str:
    return as_text(read_bytes(path), path)


def read_text_blocks(path: Path, block_bytes: int) -> Iterator[str]:
    """`read_text` in blocks of whole lines, each without its last line end."""
    with _reading(path), path.open("rb") as file:
        first = _not_a_workbook(file.read(block_bytes), path)
        pieces = decode_blocks(chain([first], iter(partial(file.read, block_bytes), b"")))
        held = [_not_binary(next(pieces, ""), path).lstrip("\ufeff")]
        for piece in pieces:
            lines, line_end, rest = piece.rpartition("\n")
            if line_end:
                yield _with_lf("".join([*held, lines, line_end])).removeprefix("\ufeff")[:-1]
                held = []
            held.append(rest)
        yield _with_lf("".join(held)).removeprefix("\ufeff").rstrip("\x1a")


def read_spreadsheet_text(path: Path) -> str:
    """The text of a CSV file, which spreadsheets may also save in unmarked Windows-1252."""
    import ftfy.badness  # slow to load, and most jobs read no CSV

    try:
        text, encoding = ftfy.guess_bytes(_not_a_workbook(read_bytes(path), path))
    except UnicodeDecodeError:
        raise InputError(f"{path}: is damaged or cut short; save it again") from None
    if not encoding.startswith("utf") and (garbled := ftfy.badness.BADNESS_RE.search(text)):
        line = text.count("\n", 0, garbled.start()) + 1
        raise InputError(f"{path}:{line}: mixes encodings, or has an unknown one; save it as CSV UTF-8")
    return _tidied(text, path)


def read_bytes(path: Path) -> bytes:
    with _reading(path):
        return path.read_bytes()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        require_size(path, path.stat().st_size)
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; check the path") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); give a readable file") from None


def as_text(data: bytes, path: Path) -> str:
    return _tidied(decode(_not_a_workbook(data, path)), path)


def require_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path}: holds over {MAX_FILE_BYTES / 10**6:g} MB; split it into several files")


def _not_a_workbook(data: bytes, path: Path) -> bytes:
    if data.startswith(_WORKBOOK_MARKS):
        raise InputError(f"{path}: is a workbook or an archive, not text; save it as CSV, or unpack it")
    return data


def _tidied(text: str, path: Path) -> str:
    """`text` with LF line ends and no byte order mark."""
    return _with_lf(_not_binary(text, path)).lstrip("\ufeff").rstrip("\x1a")


def _not_binary(text: str, path: Path) -> str:
    if "\0" in text[:_SNIFF_CHARS]:
        raise InputError(f"{path}: is not text; unpack it, or save it as UTF-8")
    return text


def _with_lf(text: str) -> str:
    if "\r" in text:
        text = re.sub(r"\r(?:\r?\n)?", "\n", text)
    # Marks turn up at the start of later lines where files were concatenated.
    return text.replace("\n\ufeff", "\n")
