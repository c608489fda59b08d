"""The text of a user's file, however an editor, a shell or a spreadsheet saved it."""

import codecs
import re
from pathlib import Path

from goldtrace.errors import InputError

MAX_FILE_BYTES = 2 * 10**9  # a file is read whole

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SNIFF_BYTES = 400


def read_text(path: Path) -> str:
    return as_text(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    try:
        require_size(path, path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; check the path") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); give a readable file") from None


def as_text(data: bytes, path: Path) -> str:
    """With LF line ends and no byte order mark."""
    if data.startswith(_WORKBOOK_MARKS):
        raise InputError(f"{path}: is a workbook or an archive, not text; save it as CSV, or unpack it")
    text = _decode(data)
    if "\0" in text[:_SNIFF_BYTES]:
        raise InputError(f"{path}: is not text; unpack it, or save it as UTF-8")
    # Marks turn up at the start of later lines where files were concatenated.
    text = re.sub(r"\r\r\n|\r\n?", "\n", text).replace("\n\ufeff", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")


def require_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path}: holds over {MAX_FILE_BYTES / 10**9:g} GB; split it into several files")


def _decode(data: bytes) -> str:
    if data.startswith(_UTF16_MARKS):
        return data.decode("utf-16", errors="replace")
    even, odd = data[:_SNIFF_BYTES:2], data[1:_SNIFF_BYTES:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 2 and 0 not in low:
            return data.decode(encoding, errors="replace")
    for encoding in ("utf-8", "cp1252"):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1")
