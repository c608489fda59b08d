"""Outline an indented snippet, checking that CRLF changes nothing."""

from textwrap import dedent

from goldtrace.index.syntax.outline import outline


def read(snippet, language):
    source = dedent(snippet).lstrip("\n").encode()
    result = outline(source, language)
    assert outline(source.replace(b"\n", b"\r\n"), language) == result
    assert result.fallback == ""
    assert result.references == sorted(set(result.references))
    return result


def spans(result):
    return [f"{d.kind} {d.qualified} {d.start_line}-{d.end_line}" for d in result.definitions]
