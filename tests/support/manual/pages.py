"""README.md and docs/, read as GitHub reads them: their blocks, code spans, links and anchors."""

import re
from collections import Counter
from functools import cache, cached_property
from typing import NamedTuple

from markdown_it import MarkdownIt

from support.running import ROOT

_SHELLS = ("sh", "bash", "shell", "console")
# A block with no language is taken for commands if any of its lines begins like one.
_LIKE_A_COMMAND = re.compile(
    r"^(\$ |\S*(goldtrace|snakemake|python3?|pip|make|sudo|\.sh)( |$))", re.MULTILINE
)
_FILE_NAME = re.compile(r"[\w/.-]+\.(py|yaml|csv)")
_SUFFIXES = {"python": "py", "yaml": "yaml", "csv": "csv"}


class Block(NamedTuple):
    page: "Page"
    line: int
    language: str
    text: str
    saved_as: str | None = None
    """The file that the paragraph above it, or a comment on its first line, calls it."""

    def __str__(self):
        return f"{self.page}:{self.line}"


class Page:
    def __init__(self, path, text=None):
        self.path, self.text = path, path.read_text("utf-8") if text is None else text
        self._tokens = MarkdownIt("commonmark").enable("table").parse(self.text)

    def __str__(self):
        return self.path.name

    @cached_property
    def blocks(self):
        found, above = [], ""
        for token in self._tokens:
            if token.type == "inline":
                above = token.content
            elif token.type in ("fence", "code_block"):
                found.append(self._block(token, above))
                above = ""
        return found

    @property
    def spans(self):
        return [child.content for child in self._inline if child.type == "code_inline"]

    @property
    def prose(self):
        """All but the blocks and the links' targets."""
        return " ".join(child.content for child in self._inline)

    @property
    def links(self):
        targets = (child.attrs.get("href") or child.attrs.get("src") for child in self._inline)
        return [*filter(None, targets), *re.findall(r'<(?:img|a) [^>]*(?:src|href)="([^"]+)"', self.text)]

    @cached_property
    def anchors(self):
        seen, found = Counter(), set()
        for opening, title in zip(self._tokens, self._tokens[1:], strict=False):
            if opening.type == "heading_open":
                words = "".join(child.content for child in title.children)
                slug = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
                found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
                seen[slug] += 1
        return found

    def rows(self, first_heading):
        """The cells, as Markdown, of the body rows of each table whose first column has this heading."""
        tables = []
        for before, token in zip([None, *self._tokens], self._tokens, strict=False):
            if token.type == "table_open":
                tables.append([])
            elif token.type == "tr_open":
                tables[-1].append([])
            elif token.type == "inline" and before.type in ("th_open", "td_open"):
                tables[-1][-1].append(token.content)
        return [row for heading, *body in tables if heading[0] == first_heading for row in body]

    @property
    def _inline(self):
        return [child for token in self._tokens for child in token.children or ()]

    def _block(self, token, above):
        language, text = token.info.strip(), token.content
        if language in _SHELLS or (not language and _LIKE_A_COMMAND.search(text)):
            prompted = re.findall(r"^\$ (.*)", text, re.MULTILINE)
            return Block(self, token.map[0] + 1, "sh", "\n".join(prompted) or text)
        comment = text.partition("\n")[0] if text.startswith("#") else ""
        names = [m[0] for m in _FILE_NAME.finditer(f"{above} {comment}") if m[1] == _SUFFIXES.get(language)]
        return Block(self, token.map[0] + 1, language, text, names[-1] if names else None)


@cache
def page_at(path):
    return Page(path)


def pages():
    return [page_at(path) for path in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))]


def blocks(language):
    return [block for page in pages() for block in page.blocks if block.language == language]
