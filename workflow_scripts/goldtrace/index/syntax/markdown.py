"""The headings of a Markdown file, found line by line."""

import re
from collections.abc import Iterator

from goldtrace.index.syntax.records import Definition

_ATX = re.compile(rb" {0,3}(#{1,6})(?:[ \t]|$)")
_UNDERLINE = re.compile(rb" {0,3}(?:=+|-+)$")
# Any indentation and a list marker are allowed, because fences often sit in list items.
_FENCE = re.compile(rb"[ \t]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})")
_RULE = re.compile(rb" {0,3}(?:[-*_] *){3,}$")
# Lists, quotes, tables and HTML: a rule below one of these underlines nothing.
_OTHER_BLOCK = re.compile(rb" {0,3}(?:[-*+][ \t]|\d+[.)][ \t]|[>|<])")
_FRONT_MATTER_ENDS = {b"---": (b"---", b"..."), b"+++": (b"+++",)}


def headings(lines: list[bytes]) -> list[Definition]:
    """One definition per heading, which runs to the next heading of the same or a higher level."""
    found: list[Definition] = []
    enclosing: list[tuple[int, int]] = []  # level, index into `found`
    for number, level, title in _heading_lines(lines):
        name = " ".join(title.decode(errors="replace").split())
        if not name:
            continue
        while enclosing and enclosing[-1][0] >= level:
            index = enclosing.pop()[1]
            found[index] = found[index]._replace(end_line=number - 1)
        qualified = f"{found[enclosing[-1][1]].qualified} > {name}" if enclosing else name
        enclosing.append((level, len(found)))
        found.append(Definition(name, qualified, "heading", number, len(lines)))
    return found


def _heading_lines(lines: list[bytes]) -> Iterator[tuple[int, int, bytes]]:
    """The first line, level and title of each heading."""
    fence = b""
    in_comment = in_other_block = False
    paragraph: list[bytes] = []
    skipped = _front_matter_length(lines)
    for number, line in enumerate(map(bytes.rstrip, lines[skipped:]), skipped + 1):
        if fence:
            if line.lstrip().startswith(fence) and not line.lstrip().strip(fence[:1]):
                fence = b""
            continue
        if in_comment or line.startswith(b"<!--"):
            in_comment = b"-->" not in line
        elif match := _FENCE.match(line):
            fence = match[1]
        elif match := _ATX.match(line):
            yield number, len(match[1]), _without_closing_hashes(line[match.end(1) :])
        elif paragraph and _UNDERLINE.match(line):
            yield number - len(paragraph), 1 if line.endswith(b"=") else 2, b" ".join(paragraph)
        elif line and not _RULE.match(line):
            if _OTHER_BLOCK.match(line):
                paragraph, in_other_block = [], True
            elif not in_other_block and (paragraph or not line.startswith((b"    ", b"\t"))):
                paragraph.append(line)
            continue
        paragraph, in_other_block = [], False


def _without_closing_hashes(title: bytes) -> bytes:
    shorter = title.rstrip(b"#")
    return shorter if shorter.endswith((b" ", b"\t")) else title


def _front_matter_length(lines: list[bytes]) -> int:
    ends = _FRONT_MATTER_ENDS.get(lines[0].rstrip()) if lines else None
    if ends is None:
        return 0
    return next((number for number, line in enumerate(lines[1:], 2) if line.rstrip() in ends), 0)
