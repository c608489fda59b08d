"""The error for anything a user can put right, and the prefixes of goldtrace's messages."""

import difflib
from collections.abc import Iterable, Mapping
from typing import NoReturn

EXIT_BAD_INPUT = 2
# `goldtrace run` shows the lines of a job that start with one of these. All else goes only to the log.
NEWS = "goldtrace: "
ERROR = "goldtrace: error: "

_MAX_CHARS = 2000


class InputError(Exception):
    """Wrong input. Its message is one line that names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        if len(message) > _MAX_CHARS:  # it quotes a long value, between the place and the remedy
            message = f"{message[: _MAX_CHARS // 2]} ... {message[-_MAX_CHARS // 2 :]}"
        text = " ".join(line.strip() for line in message.splitlines())
        # What it quotes must not steer the terminal, and an invisible character may be the very fault.
        super().__init__("".join(char if char.isprintable() else ascii(char)[1:-1] for char in text))


def stop(error: InputError) -> NoReturn:
    """Raise the error. As a reader's `on_error`, this ends it at the first bad row."""
    raise error


def nearest(name: str, valid: Iterable[str], elsewhere: Mapping[str, str] | None = None) -> str:
    """The remedy for a misspelt name: the closest valid one, or else all of them.

    `elsewhere` has names that are valid in another place, each with how to write it there.
    """
    choices = sorted(valid)
    spellings = {**(elsewhere or {}), **{choice: choice for choice in choices}}
    if close := difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.55):
        return f"did you mean '{spellings[close[0]]}'?"
    return f"choose from {', '.join(choices)}"
