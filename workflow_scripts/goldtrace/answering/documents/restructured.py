"""Rewrite reStructuredText as Markdown, line for line, so that citations keep their line numbers.

docutils would refuse the roles and directives that Sphinx adds, which most such pages use.
"""

import re
import textwrap

_RULE = re.compile(r"([=\-~^\"'`#*+.:_])\1{2,}\s*")
_DIRECTIVE = re.compile(r"\.\. +(?:\w+:)?([\w-]+):: *(.*)")
_OPTION = re.compile(r"\s+:[\w-]+:(?: .*)?")
_ROLE = re.compile(r"(?::[\w-]+){1,4}:(?=`)|(?<=`)~|(?<!\s)\s*<[^<>`]+>(?=`)|(?<=`)__?\b")
_FIELD = re.compile(r"^:(?:[^:`]* )?([\w*]+):")
_CODE = ("code", "code-block", "sourcecode", "doctest")
_DEPTHS = {"class": 5, "exception": 5, "function": 5} | dict.fromkeys(
    ("method", "classmethod", "staticmethod", "attribute", "property", "data", "decorator", "option"), 6
)
_PROSE = (
    *("note", "warning", "seealso", "tip", "hint", "important", "caution", "attention", "danger"),
    *("admonition", "glossary", "topic", "versionadded", "versionchanged", "deprecated"),
)
_DEEPEST_SECTION = 4


def as_markdown(text: str) -> str:
    lines = text.expandtabs().split("\n")
    written, styles, at = [""] * len(lines), list[tuple[str, bool]](), 0
    while at < len(lines):
        line, below = lines[at].strip(), "".join(lines[at + 1 : at + 2])
        name, argument = found.groups() if (found := _DIRECTIVE.fullmatch(line)) else ("", "")
        end = at + 1
        if line and _RULE.fullmatch(below) and not _RULE.fullmatch(line):
            style = (below[0], bool(at and _RULE.fullmatch(lines[at - 1])))
            styles += [style] * (style not in styles)
            written[at] = f"{'#' * min(styles.index(style) + 1, _DEEPEST_SECTION)} {_ROLE.sub('', line)}"
        elif name in _DEPTHS:
            written[at] = f"{'#' * _DEPTHS[name]} `{argument.partition('(')[0]}`"
            while end < len(lines) and lines[end].startswith(" ") and lines[end].strip():
                end += 1
        elif name in _PROSE:
            written[at] = f"{name} {argument}" if argument[:1].isdigit() else _ROLE.sub("", argument)
        elif name in _CODE or (line.endswith("::") and not line.startswith("..")):
            written[at] = "" if name or line == "::" else _ROLE.sub("", line[:-1])
            end = _block_end(lines, at)
            _fence(lines, written, at + 1, end)
            end += end > at + 1 and not "".join(lines[end : end + 1]).strip()
        elif line.startswith(".. ") or line == "..":
            end = _block_end(lines, at)
        elif not _RULE.fullmatch(line):
            written[at] = _FIELD.sub(r"- \1:", _ROLE.sub("", line))
        at = end
    return "\n".join(written)


def _block_end(lines: list[str], at: int) -> int:
    """The index after the last of the lines below `at` that are indented further."""
    depth, end = len(lines[at]) - len(lines[at].lstrip(" *-")), at + 1
    for number in range(at + 1, len(lines)):
        if lines[number][: depth + 1].strip():
            break
        end = number + 1 if lines[number].strip() else end
    return end


def _fence(lines: list[str], written: list[str], start: int, end: int) -> None:
    """Write a code block, with the blank lines around it as its fences."""
    while start < end and (not lines[start].strip() or _OPTION.fullmatch(lines[start])):
        start += 1
    if start < end:
        written[start:end] = textwrap.dedent("\n".join(lines[start:end])).split("\n")
        if not written[start - 1] and not "".join(lines[end : end + 1]).strip():
            written[start - 1] = "~~~~"
            written[end : end + 1] = ["~~~~"]
