"""The registry of programming languages, and a file's language.

Each module of `index.syntax.languages` lists its languages in `LANGUAGES`. Those modules are found by
name when first needed, and import tree-sitter only once a file is parsed.
"""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from goldtrace.index.syntax import languages as plug_ins
from goldtrace.io.text import is_binary

if TYPE_CHECKING:
    from goldtrace.index.syntax.grammar import Grammar


class Comments(NamedTuple):
    """How a language writes comments."""

    pattern: str
    """A regular expression for one comment."""
    marks: tuple[bytes, ...] = (b"//", b"/*", b"* ", b"*/")
    """An edit whose changed lines all start with one of these changes only comments."""
    leading: tuple[bytes, ...] = (b"//", b"/*", b"*")
    """Lines that start with one of these stay in the chunk of the definition below them."""


SLASH_COMMENTS = Comments(r"(?<!:)//.*|/\*(?s:.*?)\*/|<!--(?s:.*?)-->")
HASH_COMMENTS = Comments(r"(?<![$\\{])#.*", (b"# ", b"##"), (b"#",))
DASH_COMMENTS = Comments(r"--.*|/\*(?s:.*?)\*/", (b"-- ", b"---", b"/*", b"* ", b"*/"), (b"--",))
ANY_COMMENTS = Comments(SLASH_COMMENTS.pattern + r"|(?<!\S)#.*")
BARE_WORD = r"""[^\s|&;<>(){}'"`\\]+"""


class ImportRules(NamedTuple):
    """How imports resolve to files. `index.imports` explains keys, and has functions that make them."""

    offered: Callable[[str], list[str]]
    """The keys under which the file at a path can be imported."""
    tried: Callable[[str, str], list[str]]
    """The keys that a file's path and one of its imports ask for, best first."""


class Language(NamedTuple):
    name: str
    extensions: str
    """In lower case, without dots, and separated by spaces."""
    grammar: "Grammar | None" = None
    """Without one, files are indexed in windows of lines."""
    imports: ImportRules | None = None
    family: str = ""
    """The language whose files this one imports, by that language's rules unless it has its own."""
    reported_as: str = ""
    """Its name in a task's `language` label, if that differs."""
    is_code: bool = True
    comments: Comments = SLASH_COMMENTS
    constructor: str = ""
    """The name of a class's constructor, or `AS_ITS_CLASS`."""
    interpreters: str = ""
    """The programs that a script's `#!` line may name, without versions and separated by spaces."""
    imports_tests: bool = False
    """Whether source files import their own tests, as with Rust's `mod tests;`."""

    # The rest tell a change of layout from a change of meaning.
    is_indented: bool = False
    """Whether indentation carries meaning."""
    has_docstrings: bool = False
    has_multiline_strings: bool = False
    has_regex_literals: bool = False
    has_lone_quotes: bool = False
    """Whether a single quote may also mark a lifetime, a type variable or a symbol."""
    has_markup: bool = False
    """Whether its files hold prose, which has apostrophes."""
    word: str = r"\w+|\+\+|--"
    """A regular expression for a token that white space would split."""
    lookalikes: str = ""
    """Extensions and stems of other files that are written in this syntax."""


NOTEBOOK = "notebook"
AS_ITS_CLASS = "<class>"
TEXT = Language("text", "", is_code=False, comments=ANY_COMMENTS, has_markup=True)

_SHEBANG = re.compile(r"#! ?\S*/(?:env +(?:-\S+ +)*)?([A-Za-z]+)[\d.]*(?!\S)")
_MAX_STRAY_NULS = 8


@cache
def languages() -> dict[str, Language]:
    """Every language, by name."""
    names = sorted(file.stem for file in Path(plug_ins.__path__[0]).glob("[a-z]*.py"))
    found = {TEXT.name: TEXT}
    for name in names:
        for language in import_module(f"{plug_ins.__name__}.{name}").LANGUAGES:
            if found.setdefault(language.name, language) is not language:
                raise ValueError(f"{name}.py declares {language.name}, as another module does; keep one")
    return found


def find_language(path: str) -> Language:
    """The language of a file by its extension, or else `TEXT`."""
    return _by_extension().get(split_name(path)[2].lower(), TEXT)


def language_of(path: str) -> str:
    return find_language(path).name


def script_language(text: str) -> Language | None:
    """The language that a script's first line names."""
    program = found[1] if (found := _SHEBANG.match(text)) else None
    return next((one for one in languages().values() if program in one.interpreters.split()), None)


def is_text(content: bytes, language: Language) -> bool:
    """Whether a file is text. git calls any with a NUL binary, but code may have a few in its strings."""
    return not is_binary(content) or (language.is_code and content.count(b"\0") <= _MAX_STRAY_NULS)


def split_name(path: str) -> tuple[str, str, str]:
    """A path's folder, stem and extension, the last without its dot."""
    folder, _, name = path.rpartition("/")
    stem, _, extension = name.rpartition(".")
    return (folder, stem, extension) if stem else (folder, name, "")


@cache
def _by_extension() -> dict[str, Language]:
    return {extension: one for one in languages().values() for extension in one.extensions.split()}
