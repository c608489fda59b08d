"""Rows of a JSON-lines file, however an editor or a shell saved it."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.io.nesting import MAX_DEPTH, is_too_deep

MAX_BROKEN_ROWS = 1000  # json takes time to place each, in proportion to the text before it

# Byte order marks turn up between rows where files were concatenated.
_BETWEEN_ROWS = re.compile(r"[\s,\ufeff\x1a]*")
_LONE_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class _RepeatedKey(ValueError):
    pass


def json_rows(path: Path, text: str, on_error: Callable[[InputError], None]) -> Iterator[tuple[int, Any]]:
    """(line number, value) for each row of `text`. Indented rows and one array of rows are read too.

    A bad row goes to `on_error`, and reading goes on if that returns.
    """
    text = text.rstrip()
    if text.lstrip().startswith("[") and text.endswith("]") and not re.search(r"\]\s*\n\s*[\[{]", text):
        text = text.replace("[", " ", 1)[:-1]
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    line, previous, end, broken = 1, 0, 0, 0
    while (start := _skip(text, end)) < len(text):
        line += text.count("\n", previous, start)
        previous = start
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large or too deeply nested"
            cause = str(error) if isinstance(error, _RepeatedKey) else cause
            on_error(InputError(f"{path}:{line}: not valid JSON ({cause}); write one JSON object a line"))
            if (broken := broken + 1) > MAX_BROKEN_ROWS:
                on_error(
                    InputError(
                        f"{path}:{line}: over {MAX_BROKEN_ROWS:,} rows are not JSON; the rest is unread"
                    )
                )
                return
            end = _next_row(text, start)
            continue
        if is_too_deep(value):
            on_error(InputError(f"{path}:{line}: is nested over {MAX_DEPTH} levels deep; simplify it"))
            continue
        yield line, storable(value) if _LONE_SURROGATE.search(text, start, end) else value


def storable(value: Any) -> Any:
    """Half of a surrogate pair, left where text was cut in the middle of an emoji, cannot be stored."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    for key, value in pairs if len(found) < len(pairs) else ():
        if found[key] != value:
            raise _RepeatedKey(f"the key {key!r:.60} comes twice, with different values")
    return found


def _skip(text: str, at: int) -> int:
    gap = _BETWEEN_ROWS.match(text, at)
    return gap.end() if gap else at


def _next_row(text: str, start: int) -> int:
    """The next line that is indented no deeper than the broken row and does not just close it."""
    before = text[text.rfind("\n", 0, start) + 1 : start]
    indent = len(before) - len(before.lstrip())
    found = re.compile(rf'\n[ \t]{{0,{indent}}}[^\s"}}\]]').search(text, start)
    return found.start() if found else len(text)
