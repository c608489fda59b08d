"""A token count for context budgets that depends on no model."""

import re

_TOKEN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9]+|\S")
_DIGITS_THEN_NAME = re.compile(rb" 0+a")


def _class_of(char: str) -> str:
    return "a" if char.isalpha() or char == "_" else "0" if char.isdigit() else " " if char.isspace() else "."


_CLASSES = "".join(_class_of(chr(code)) for code in range(128)).encode().ljust(256)


def count_tokens(text: str) -> int:
    """Count tokens: each identifier, run of digits and other non-space character is one."""
    if not text.isascii():
        return len(_TOKEN.findall(text))
    # The same count, several times faster, from where the classes of characters change.
    classes = text.encode().translate(_CLASSES)
    runs = b" " + classes.replace(b".", b" ")
    return classes.count(b".") + runs.count(b" a") + runs.count(b" 0") + len(_DIGITS_THEN_NAME.findall(runs))
