"""The JSON reader: rows of a user's file, however it was saved, and the events of a log."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from goldtrace.errors import InputError

MAX_DEPTH = 100  # well short of where recursion over a value exhausts Python's stack

MAX_BROKEN_ROWS = 1000  # json takes time to place each, in proportion to the text before it

# Byte order marks turn up between rows where files were concatenated.
_ROW_START = re.compile(r"(?=[^\s,\ufeff\x1a])")
_EVENT_START = re.compile(r"^[ \t]*(?=\{|\[\s*\{)", re.MULTILINE)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        holders = [item for item in level if isinstance(item, dict | list)]
        if not holders:
            return False
        level = [
            item for holder in holders for item in (holder.values() if isinstance(holder, dict) else holder)
        ]
    return True


class _RepeatedKey(ValueError):
    pass


class _TooDeep(ValueError):
    pass


class _TooBroken(Exception):
    """The scan gave up after MAX_BROKEN_ROWS."""


class JsonLog(NamedTuple):
    values: list[Any]
    cut: Any
    """As much as there is of a last value that is cut short, or None."""
    is_damaged: bool
    """Whether an earlier value could not be read."""


def json_rows(path: Path, text: str, on_error: Callable[[InputError], None]) -> Iterator[tuple[int, Any]]:
    """The rows of a JSON-lines text, with line numbers. Indented rows and one array of rows are read too.

    A bad row goes to `on_error`, and reading goes on if that returns.
    """
    text = text.rstrip()
    if text.lstrip().startswith("[") and text.endswith("]") and not re.search(r"\]\s*\n\s*[\[{]", text):
        text = text.replace("[", " ", 1)[:-1]
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    line, previous = 1, 0
    try:
        for start, end, value in _scan(text, decoder, _ROW_START, _next_row):
            line += text.count("\n", previous, start)
            previous = start
            if isinstance(value, Exception):
                on_error(InputError(f"{path}:{line}: {_explained(value)}"))
            else:
                yield line, storable(value) if _SURROGATE.search(text, start, end) else value
    except _TooBroken:
        on_error(InputError(f"{path}:{line}: over {MAX_BROKEN_ROWS:,} rows are not JSON; the rest is unread"))


def json_log(path: Path, text: str) -> JsonLog:
    """The JSON values of a log. Other lines, such as the program's warnings, are passed over."""
    values: list[Any] = []
    is_damaged, last_line = False, text.rfind("\n", 0, len(text.rstrip()))
    try:
        for start, _, value in _scan(
            text, json.JSONDecoder(strict=False), _EVENT_START, lambda _, at: at + 1
        ):
            # More lines after the fault mean that the file goes on.
            is_last = isinstance(value, json.JSONDecodeError) and value.pos > last_line
            if is_last and (cut := _partial(text[start:])) is not None:
                return JsonLog(values, cut, is_damaged)
            if isinstance(value, Exception):
                is_damaged = True
            else:
                values.append(value)
    except _TooBroken:
        raise InputError(
            f"{path}: over {MAX_BROKEN_ROWS:,} of its events are not JSON; leave it out"
        ) from None
    return JsonLog(values, None, is_damaged)


def storable(value: Any) -> Any:
    """`value` without lone surrogates, which text cut in the middle of an emoji has and Parquet refuses."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    for key, value in pairs if len(found) < len(pairs) else ():
        if found[key] != value:
            raise _RepeatedKey(f"the key {key!r:.60} comes twice, with different values")
    return found


def _scan(
    text: str, decoder: json.JSONDecoder, starts: re.Pattern[str], resume: Callable[[str, int], int]
) -> Iterator[tuple[int, int, Any]]:
    """Decode a value at each match of `starts`, and yield its start, its end and the value or exception."""
    end = broken = 0
    while found := starts.search(text, end):
        start = found.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            yield start, start, error
            if (broken := broken + 1) > MAX_BROKEN_ROWS:
                raise _TooBroken from None
            end = resume(text, start)
        else:
            yield start, end, _TooDeep() if is_too_deep(value) else value


def _explained(error: Exception) -> str:
    if isinstance(error, _TooDeep):
        return f"is nested over {MAX_DEPTH} levels deep; simplify it"
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large or too deeply nested"
    cause = str(error) if isinstance(error, _RepeatedKey) else cause
    return f"not valid JSON ({cause}); write one JSON object a line"


def _next_row(text: str, start: int) -> int:
    """The next line that is indented no deeper than the broken row and does not just close it."""
    before = text[text.rfind("\n", 0, start) + 1 : start]
    indent = len(before) - len(before.lstrip())
    found = re.compile(rf'\n[ \t]{{0,{indent}}}[^\s"}}\]]').search(text, start)
    return found.start() if found else len(text)


def _partial(text: str) -> object:
    """The readable part of a value that is cut short, or None if another event follows it."""
    from pydantic_core import from_json  # slow to import, and only a log that is cut short needs it

    text = _SURROGATE.sub(r"\\ufffd", text.rstrip())
    if '\n{"' in text:
        return None
    try:
        value = from_json(text, allow_partial="trailing-strings")
    except ValueError:
        return {}
    return {} if is_too_deep(value) else value
