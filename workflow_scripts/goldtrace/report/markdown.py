"""Render the report as Markdown, in which untrusted text stays text."""

import re
from collections.abc import Iterable, Sequence

from goldtrace.io.text import printable
from goldtrace.report.blocks import (
    MARKDOWN,
    Block,
    Bullets,
    Cautions,
    Headline,
    Sentences,
    ShownSection,
    Subheading,
    TextTable,
    flattened,
)


def as_markdown(sections: Iterable[ShownSection]) -> str:
    parts = []
    for section in sections:
        if texts := [text for block in flattened(section.blocks, MARKDOWN) if (text := _rendered(block))]:
            parts += [f"## {escaped(section.title)}"] * bool(section.title) + texts
    return "\n\n".join(parts) + "\n"


def _rendered(block: Block) -> str:
    match block:
        case Headline():
            return f"# {escaped(block.text)}\n\n{escaped(block.scope)}"
        case Subheading():
            return f"### {escaped(block.text)}"
        case Sentences():
            return escaped(block.text)
        case Cautions():
            return "\n\n".join(f"> {escaped(item)}" for item in block.items)
        case Bullets():
            return "\n".join(f"- {escaped(item)}" for item in block.items)
        case TextTable() if block.rows:
            return markdown_table(block.rows)
    return ""


def markdown_table(table: Sequence[Sequence[str]]) -> str:
    heading, *rows = ([escaped(cell) for cell in row] for row in table)
    rule = [":--", *["--:"] * (len(heading) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, rule, *rows))


def escaped(text: str) -> str:
    text = " ".join(printable(text).split()).replace("&", "&amp;")
    # `<` opens a tag only before a letter or such, and `_` is plain inside a word.
    # On a forge `$` opens mathematics, unless it is a price's.
    return re.sub(r"[\\`*\[\]|~]|(?<!\w)_|_(?!\w)|\$(?!\d)", r"\\\g<0>", re.sub(r"<(?![\d ])", "&lt;", text))


def code_span(text: str) -> str:
    """Inline code on one line. Inside it a forge links no address, issue number or @name."""
    shown = printable(text.replace("`", "'"))
    return f"`{' '.join(shown.split())}`"
