"""Outline an indented snippet, checking that CRLF changes nothing."""

from textwrap import dedent

from goldtrace.index.links import links_of
from goldtrace.index.syntax.outline import outline


def read(snippet, language):
    source = dedent(snippet).lstrip("\n").encode()
    result = outline(source, language)
    assert outline(source.replace(b"\n", b"\r\n"), language) == result
    assert result.fallback == ""
    assert result.references == sorted(set(result.references))
    return result


def imported(path, imports, files):
    """Those of `files` that the imports of the file at `path` resolve to."""
    offers = [(key, file) for file in files for relation, _, key in links_of(file, []) if relation == 0]
    found = {}
    for relation, statement, key in links_of(path, imports):
        if relation == 1 and not found.get(statement):
            found[statement] = [file for offered, file in offers if offered == key]
    return sorted({file for group in found.values() for file in group})


def spans(result):
    return [f"{d.kind} {d.qualified} {d.start_line}-{d.end_line}" for d in result.definitions]
