"""Vue, Svelte and Astro components, whose script blocks are parsed as TypeScript."""

import re

from goldtrace.index.languages import Language
from goldtrace.index.syntax.languages import javascript

_BLOCK = (
    rb"(?s)\A\s*+---[ \t\r]*+(?P<front>\n.*?\n)---"  # Astro's front matter
    rb"|<!--.*?(?:-->|\Z)"
    rb"""|<script(?=[\s>])(?P<attributes>(?:"[^"]*+"|'[^']*+'|[^<>"'])*+)>"""
    rb"(?:(?<=/>)|(?P<code>.*?)(?:</script|\Z))"
)
_DATA = rb"""\stype=["'](?!module|\w+/(?:java|type)script)"""
_SOURCE = rb"""\ssrc=("[^"\n]*"|'[^'\n]*')"""
_JSX = rb"""<script\s[^<>]*\blang=["'][jt]sx"""


def _scripts(source: bytes) -> bytes:
    """The script blocks alone, on their own lines. `<script src=...>` becomes an import."""
    pieces, end = [], 0
    for block in re.finditer(_BLOCK, source):
        part, attributes = block.lastgroup, block["attributes"] or b""
        if part and not re.search(_DATA, attributes):
            pieces += [b"import %b;" % path for path in re.findall(_SOURCE, attributes)]
            if part != "attributes":
                pieces += [b"\n" * source.count(b"\n", end, block.start(part)), block[part], b";"]
                end = block.end(part)
    return b"".join(pieces)


_TSX = javascript.TSX._replace(prepare=_scripts)
_GRAMMAR = javascript.TYPESCRIPT._replace(
    prepare=_scripts, dialect=lambda source: _TSX if re.search(_JSX, source) else None
)

LANGUAGES = [
    Language(name, name, _GRAMMAR, family="javascript", has_markup=True)
    for name in ("vue", "svelte", "astro")
]
