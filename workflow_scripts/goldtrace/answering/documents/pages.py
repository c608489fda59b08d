"""Cut a Markdown page into passages."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from goldtrace.answering.documents.records import FENCE, Passage
from goldtrace.answering.documents.restructured import as_markdown
from goldtrace.answering.documents.table_rows import row_passage

MAX_WORDS = 120
"""Paragraphs are joined up to this length. One that is longer stands alone."""

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_TAG = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>", re.DOTALL)


class Link(NamedTuple):
    line: int
    target: str
    """As written."""


class _PageBlock(NamedTuple):
    section: int
    passage: Passage
    links: list[Link]


class Page(NamedTuple):
    title: str
    """Its first heading."""
    passages: list[tuple[Passage, list[Link]]]


def read_page(path: str, text: str) -> Page:
    tokens = _PARSER.parse(as_markdown(text) if path.lower().endswith(".rst") else text)
    headings = (tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open")
    passages = []
    for _, blocks in groupby(_blocks(path, tokens), lambda block: block.section):
        passages += _joined(list(blocks))
    return Page(next(map(_plain, headings), ""), passages)


def _blocks(path: str, tokens: Sequence[Token]) -> Iterator[_PageBlock]:
    above: dict[str, str] = {}
    section, columns, row = 0, list[str](), list[Token]()
    for at, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        opener, heading = tokens[at - 1], " > ".join(above.values())
        if token.type == "inline" and opener.type == "heading_open":
            above = {tag: name for tag, name in above.items() if tag < opener.tag} | {
                opener.tag: _plain(token)
            }
            section += 1
        elif token.type == "thead_open":
            columns = []
        elif token.type == "inline" and opener.type == "th_open":
            columns.append(_plain(token))
        elif token.type == "inline" and opener.type == "td_open":
            row.append(token)
        elif token.type == "tr_close" and row:
            line = (row[0].map or [0])[0] + 1
            passage = row_passage(path, line, heading, columns, list(map(_plain, row)))
            yield _PageBlock(section + 1, passage, [link for cell in row for link in _links(cell)])
            section, row = section + 2, []
        elif token.type in ("inline", "fence", "code_block", "html_block") and (text := _plain(token)):
            yield _PageBlock(section, Passage(path, start + 1, end, heading, text), _links(token))


def _joined(blocks: list[_PageBlock]) -> list[tuple[Passage, list[Link]]]:
    joined = [(blocks[0].passage, blocks[0].links)]
    for _, passage, links in blocks[1:]:
        last, its_links = joined[-1]
        # Code, and what a colon announces, stay with what leads up to them.
        allowed = MAX_WORDS * (2 if last.text.endswith(":") or passage.text.startswith(FENCE) else 1)
        if len(last.text.split()) + len(passage.text.split()) <= allowed:
            longer = last._replace(end_line=passage.end_line, text=f"{last.text}\n{passage.text}")
            joined[-1] = (longer, its_links + links)
        else:
            joined.append((passage, links))
    return joined


def _plain(token: Token) -> str:
    if token.type == "html_block":
        return " ".join(_TAG.sub(" ", token.content).split())
    if token.children is None:
        return f"{FENCE}\n{code}\n{FENCE}" if (code := token.content.strip("\n").rstrip()) else ""
    parts = (" " if "break" in c.type else c.content for c in token.children if c.type != "html_inline")
    return " ".join("".join(parts).split())


def _links(token: Token) -> list[Link]:
    line, links = (token.map or [0])[0] + 1, []
    for child in token.children or ():
        line += "break" in child.type
        if child.type == "link_open":
            links.append(Link(line, str(child.attrs["href"])))
    return links
