"""Whether two versions of a file differ only in layout, or in white space that carries meaning."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import yaml

from goldtrace.index.languages import CODE_LANGUAGES, language_of, split_name
from goldtrace.index.roles import role_of

# Syntaxes that `language_of` does not know, by a file's extension, or else its stem.
_SYNTAXES = {
    name: syntax
    for syntax, names in {
        "yaml": "yaml yml",
        "make": "makefile gnumakefile mk mak am",
        "python": "snakefile smk build bazel bzl star sconstruct sconscript gd",
        "shell": "dockerfile containerfile bat cmd env",
        "outline": "sass styl pug jade haml slim coffee elm purs",
    }.items()
    for name in names.split()
}
_INDENTED = ("python", "yaml", "outline", "haskell", "nim", "fsharp")
_COMMANDS = ("shell", "make")
_HASH_COMMENTS = ("python", "yaml", "ruby", "perl", "r", "julia", "elixir", "nim", "terraform", *_COMMANDS)
# Here a lone quote also marks a lifetime, a type variable or a symbol.
_CHARACTER_QUOTES = ("rust", "haskell", "ocaml", "fsharp", "scala", "lisp", "clojure", "verilog", "julia")
_WITH_MARKUP = ("javascript", "tsx", "vue", "svelte", "php", "text")  # whose prose has apostrophes
_REGEX_LITERALS = ("javascript", "typescript", "tsx", "ruby", "perl")

# Chinese and Japanese have no spaces, so their lines may be wrapped anywhere.
_PROSE = re.compile(r"[^\W\u2e80-\u9fff]+|\S")


def is_reformat(path: str, old: str, new: str) -> bool:
    if "".join(old.split()) != "".join(new.split()):
        return False
    return _meaning(path, old.replace("\r\n", "\n")) == _meaning(path, new.replace("\r\n", "\n"))


def _meaning(path: str, text: str) -> list[object]:
    """What remains of `text` without its layout."""
    _, stem, extension = split_name(path.lower())
    syntax = _SYNTAXES.get(extension) or language_of(path)
    if syntax == "text":
        syntax = _SYNTAXES.get(stem, syntax)
    if syntax == "markdown" or (syntax == "text" and role_of(path) == "docs"):
        return _PROSE.findall(text)
    if syntax == "yaml":
        with suppress(yaml.YAMLError):  # a template, say, which is then read like any indented text
            return [
                (type(event), getattr(event, "value", None)) for event in yaml.parse(text, yaml.SafeLoader)
            ]
    return list(_tokens(syntax, text))


def _tokens(syntax: str, text: str) -> Iterator[object]:
    """Words, marks and whole literals, with the line breaks and indentation that count in this syntax."""
    indents, brackets, end, last = [0], 0, 0, ""
    for token in _token_pattern(syntax).finditer(text):
        gap, word = text[end : token.start()], token[0]
        starts_line, end = ("\n" in gap or not end) and last != "\\", token.end()
        if token["comment"]:
            yield _PROSE.findall(word)
            continue
        indent = gap.rpartition("\n")[2]
        if starts_line and syntax in _INDENTED and not brackets:
            width = len(indent.expandtabs())
            opens_block = last == ":" and width > indents[-1]  # as `if x: y` does on one line
            indents = [*(outer for outer in indents if outer < width), width]
            if not opens_block:
                yield len(indents)
        elif starts_line and syntax == "make":
            yield indent.startswith("\t")
        elif starts_line and (last == "return" or (syntax == "shell" and last not in "|&;(){")):
            yield from () if word in "{}" else ("\n",)
        is_docstring = syntax == "python" and starts_line and not brackets and token["long"]
        yield _PROSE.findall(word) if is_docstring else word
        brackets = max(brackets + (word in "([{") - (word in ")]}"), 0)
        last = word


@cache
def _token_pattern(syntax: str) -> re.Pattern[str]:
    comment = r"(?<!:)//.*|/\*(?s:.*?)\*/|<!--(?s:.*?)-->"
    if syntax in _HASH_COMMENTS:
        comment = r"(?<![$\\{])#.*"
    elif syntax in ("sql", "lua", "haskell"):
        comment = r"--.*|/\*(?s:.*?)\*/"
    elif syntax in ("lisp", "clojure"):
        comment = ";.*"
    elif syntax not in CODE_LANGUAGES:
        comment += r"|(?<!\S)#.*"
    barred = "" if syntax in ("rust", "shell", "ruby", "php", "perl") else r"\n"
    single = r"'(?:\\.[^'\n]*|[^'\n])'" if syntax in _CHARACTER_QUOTES else r"'(?:\\.|[^'\\\n])*+'"
    if syntax in _WITH_MARKUP:
        single = rf"(?<!\w){single}"
    literals = [
        rf'"(?:\\(?s:.)|[^"\\{barred}])*+"',
        single,
        r"`[^`]*`",
        r"<<[-~<]?['\"]?(?P<mark>[A-Z][A-Z_]+)\b.*\n(?s:.*?)^[ \t]*(?P=mark)\b",  # a here-document
        r"(?<=define )\w+\(",  # with a space, the macro would take no arguments
    ]
    if syntax in _REGEX_LITERALS:
        literals.append(r"(?:(?<=[(,=~])|(?<=[(,=~] ))/(?![ >])(?:\\.|[^/\\\n])++/")
    word = r"\w+|\+\+|--"
    if syntax in ("shell", "lisp", "clojure"):
        word = r"""[^\s|&;<>(){}'"`\\]+"""
    elif syntax in ("make", "stylesheet"):
        word = r"[\w.#%$/-]+"
    long = r"""[rRuU]?(?P<quotes>"{3}|'{3})(?:\\(?s:.)|[^\\])*?(?P=quotes)"""
    return re.compile(
        rf"(?P<comment>{comment})|(?P<long>{long})|{'|'.join(literals)}|{word}|\S", re.MULTILINE
    )
