"""A file's functions and methods, as definition metrics and the learned ranker count them.

A nested function counts as its outermost one, and a constructor as its class.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from goldtrace.index.languages import AS_ITS_CLASS, Language, find_language
from goldtrace.index.syntax.records import Definition

_MAX_COMMENT_LINES, _MAX_SIGNATURE_LINES, _MAX_DOCSTRING_LINES = 12, 8, 8
_SIGNATURE_END = re.compile(r"(?:[{:=;]|\bdo|=>)\s*(?:(?:#|//).*)?$")
_DOCSTRING = re.compile(r"\s*[rRuU]?(\"{3}|'{3})")


FunctionsOf = Callable[[str], Sequence[tuple[str, int, int]]]
"""A file's functions in order, each as its qualified name and its first and last line."""


def functions_of(definitions: Iterable[Definition]) -> list[Definition]:
    """The outermost functions and methods among a file's definitions, in order."""
    found: list[Definition] = []
    for one in definitions:
        is_nested = bool(found) and one.end_line <= found[-1].end_line and _is_inside(one, found[-1])
        if one.kind in ("function", "method") and not is_nested:
            found.append(one)
    return found


def _is_inside(inner: Definition, outer: Definition) -> bool:
    # Two functions on one line have the same lines, but neither is in the other.
    return inner.start_line > outer.start_line or inner.qualified.startswith(f"{outer.qualified}.")


@lru_cache(maxsize=1 << 15)
def ranked_name(path: str, qualified: str) -> str:
    """The name that a function is ranked under: its qualified name, or for a constructor its class's."""
    owner, _, name = qualified.rpartition(".")
    constructor = find_language(path).constructor
    is_constructor = name == (owner.rpartition(".")[2] if constructor == AS_ITS_CLASS else constructor)
    return owner if owner and is_constructor else qualified


def gold_functions(
    rows: Iterable[Mapping[str, Any]], functions_of: FunctionsOf | None
) -> frozenset[tuple[str, str]]:
    """The (path, name) of each function that a task's gold rows lie in.

    Changed lines outside any function give none. A name that came without lines, or without a repository
    to look it up in, is taken as it is.
    """
    found = set()
    for row in rows:
        if name := row["definition"]:
            path = row["path"]
            around = (own for own, _, _ in functions_of(path) if is_within(name, own)) if functions_of else ()
            if own := next(iter(around), None if functions_of and row["start_line"] else name):
                found.add((path, ranked_name(path, own)))
    return frozenset(found)


def is_within(name: str, outer: str) -> bool:
    """Whether a qualified name is `outer`, or that of something nested in it."""
    return f"{name}.".startswith(f"{outer}.")


def comment_start(lines: Sequence[str], function: Definition, language: Language) -> int:
    """The index of the first line of the comment above a function, or else of its own first line."""
    marks = _marks(language.comments.leading)
    top = start = function.start_line - 1
    while top > max(start - _MAX_COMMENT_LINES, 0) and lines[top - 1].lstrip().startswith(marks):
        top -= 1
    return top


@cache
def _marks(leading: tuple[bytes, ...]) -> tuple[str, ...]:
    return tuple(mark.decode() for mark in leading)


def heading_end(lines: Sequence[str], function: Definition, language: Language) -> int:
    """The index of the line after a function's signature and docstring."""
    start = function.start_line - 1
    signature = range(start, min(start + _MAX_SIGNATURE_LINES, function.end_line))
    end = next((at + 1 for at in signature if _SIGNATURE_END.search(lines[at][-200:])), start + 1)
    if language.has_docstrings and end < function.end_line and (opening := _DOCSTRING.match(lines[end])):
        docstring, quotes = range(end, min(end + _MAX_DOCSTRING_LINES, function.end_line)), opening[1]
        end = next((at + 1 for at in docstring if lines[at].count(quotes) > (at == end)), docstring.stop)
    return end
