"""Whether two versions of a file differ only in layout, or in white space that carries meaning."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import yaml

from goldtrace.index.languages import (
    ANY_COMMENTS,
    HASH_COMMENTS,
    TEXT,
    Language,
    find_language,
    languages,
    split_name,
)
from goldtrace.index.roles import role_of

# Formats that are no source code to the index, and in which white space counts all the same.
_FORMATS = (
    Language("yaml", "", comments=HASH_COMMENTS, is_indented=True, lookalikes="yaml yml"),
    Language(
        "make", "", comments=HASH_COMMENTS, word=r"[\w.#%$/-]+", lookalikes="makefile gnumakefile mk mak am"
    ),
    Language(
        "outline",
        "",
        comments=ANY_COMMENTS,
        is_indented=True,
        lookalikes="sass styl pug jade haml slim coffee elm purs",
    ),
)

# Chinese and Japanese have no spaces, so their lines may be wrapped anywhere.
_PROSE = re.compile(r"[^\W\u2e80-\u9fff]+|\S")


def is_reformat(path: str, old: str, new: str) -> bool:
    if "".join(old.split()) != "".join(new.split()):
        return False
    return _meaning(path, old.replace("\r\n", "\n")) == _meaning(path, new.replace("\r\n", "\n"))


def _meaning(path: str, text: str) -> list[object]:
    """What remains of `text` without its layout."""
    _, stem, extension = split_name(path.lower())
    syntax = _lookalikes().get(extension) or find_language(path)
    if syntax is TEXT:
        syntax = _lookalikes().get(stem, TEXT)
    if syntax.name == "markdown" or (syntax is TEXT and role_of(path) == "docs"):
        return _PROSE.findall(text)
    if syntax.name == "yaml":
        with suppress(yaml.YAMLError):  # a template, say, which is then read like any indented text
            return [
                (type(event), getattr(event, "value", None)) for event in yaml.parse(text, yaml.SafeLoader)
            ]
    return list(_tokens(syntax, text))


@cache
def _lookalikes() -> dict[str, Language]:
    return {name: one for one in (*languages().values(), *_FORMATS) for name in one.lookalikes.split()}


def _tokens(syntax: Language, text: str) -> Iterator[object]:
    """Words, marks and whole literals, with the line breaks and indentation that count in this syntax."""
    indents, brackets, end, last = [0], 0, 0, ""
    for token in _token_pattern(syntax).finditer(text):
        gap, word = text[end : token.start()], token[0]
        starts_line, end = ("\n" in gap or not end) and last != "\\", token.end()
        if token["comment"]:
            yield _PROSE.findall(word)
            continue
        indent = gap.rpartition("\n")[2]
        if starts_line and syntax.is_indented and not brackets:
            width = len(indent.expandtabs())
            opens_block = last == ":" and width > indents[-1]  # as `if x: y` does on one line
            indents = [*(outer for outer in indents if outer < width), width]
            if not opens_block:
                yield len(indents)
        elif starts_line and syntax.name == "make":
            yield indent.startswith("\t")
        elif starts_line and (last == "return" or (syntax.name == "shell" and last not in "|&;(){")):
            yield from () if word in "{}" else ("\n",)
        is_docstring = syntax.has_docstrings and starts_line and not brackets and token["long"]
        yield _PROSE.findall(word) if is_docstring else word
        brackets = max(brackets + (word in "([{") - (word in ")]}"), 0)
        last = word


@cache
def _token_pattern(syntax: Language) -> re.Pattern[str]:
    barred = "" if syntax.has_multiline_strings else r"\n"
    single = r"'(?:\\.[^'\n]*|[^'\n])'" if syntax.has_lone_quotes else r"'(?:\\.|[^'\\\n])*+'"
    if syntax.has_markup:
        single = rf"(?<!\w){single}"
    literals = [
        rf'"(?:\\(?s:.)|[^"\\{barred}])*+"',
        single,
        r"`[^`]*`",
        r"<<[-~<]?['\"]?(?P<mark>[A-Z][A-Z_]+)\b.*\n(?s:.*?)^[ \t]*(?P=mark)\b",  # a here-document
        r"(?<=define )\w+\(",  # with a space, the macro would take no arguments
    ]
    if syntax.has_regex_literals:
        literals.append(r"(?:(?<=[(,=~])|(?<=[(,=~] ))/(?![ >])(?:\\.|[^/\\\n])++/")
    comment, word = syntax.comments.pattern, syntax.word
    long = r"""[rRuU]?(?P<quotes>"{3}|'{3})(?:\\(?s:.)|[^\\])*?(?P=quotes)"""
    return re.compile(
        rf"(?P<comment>{comment})|(?P<long>{long})|{'|'.join(literals)}|{word}|\S", re.MULTILINE
    )
