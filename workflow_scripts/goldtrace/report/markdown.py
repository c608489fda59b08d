"""Markdown in which untrusted text stays text."""

import re

from goldtrace.io.text import printable


def markdown_table(table: list[list[str]]) -> str:
    heading, *rows = ([escaped(cell) for cell in row] for row in table)
    rule = [":--", *["--:"] * (len(heading) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, rule, *rows))


def escaped(text: str) -> str:
    text = " ".join(printable(text).split()).replace("&", "&amp;")
    # `<` opens a tag only before a letter or such, and `_` is plain inside a word.
    # On a forge `$` opens mathematics, unless it is a price's.
    return re.sub(r"[\\`*\[\]|~]|(?<!\w)_|_(?!\w)|\$(?!\d)", r"\\\g<0>", re.sub(r"<(?![\d ])", "&lt;", text))


def code_span(text: str) -> str:
    """Verbatim and on one line. In it a forge links no address, number or @name either."""
    shown = printable(text.replace("`", "'"))
    return f"`{' '.join(shown.split())}`"
