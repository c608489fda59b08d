"""A token count for context budgets that depends on no model."""

import re

_TOKEN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9]+|\S")
_DIGITS_THEN_NAME = re.compile(rb"0(?<![a0]0)0*a")  # opens with the rare class, which is quick to find


def _class_of(char: str) -> str:
    return "a" if char.isalpha() or char == "_" else "0" if char.isdigit() else " " if char.isspace() else "."


_CLASSES = "".join(_class_of(chr(code)) for code in range(128)).encode().ljust(256)
_IS_IN_WORD = bytes(code in b"a0" for code in range(256))


def count_tokens(text: str) -> int:
    """Count tokens: each identifier, run of digits and other non-space character is one."""
    if not text.isascii():
        return len(_TOKEN.findall(text))
    # The same count, several times faster, from where the classes of characters change.
    classes = text.encode().translate(_CLASSES)
    in_word = int.from_bytes(classes.translate(_IS_IN_WORD), "little")
    words = (in_word & ~(in_word << 8)).bit_count()  # characters in a word that follow none
    return classes.count(b".") + words + len(_DIGITS_THEN_NAME.findall(classes))
