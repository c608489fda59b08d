"""Atomic writes: a file is written under a temporary name and then renamed."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from goldtrace.io.disk import writing_to

DRAFTS = f".*.{'[0-9a-f]' * 8}.tmp"
"""A glob for the temporary files, which only a killed process leaves."""

_listeners: list[Callable[[Path, Path], None]] = []


@contextmanager
def before_rename(listener: Callable[[Path, Path], None]) -> Iterator[None]:
    """Call `listener` with each path and its finished temporary file, for as long as the block lasts."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary sibling of `path`, and rename it to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with writing_to(path):
            yield temporary
            for listener in _listeners:
                listener(path, temporary)
            temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())
