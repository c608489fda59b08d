"""The registry of programming languages, and a file's language.

Each module of `index.syntax.languages` lists its languages in `LANGUAGES`. Those modules are found by
name when first needed, and import tree-sitter only once a file is parsed.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from goldtrace.index.syntax import languages as plug_ins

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
TEXT = Language("text", "", is_code=False, comments=ANY_COMMENTS, has_markup=True)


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


def split_name(path: str) -> tuple[str, str, str]:
    """A path's folder, stem and extension, the last without its dot."""
    folder, _, name = path.rpartition("/")
    stem, _, extension = name.rpartition(".")
    return (folder, stem, extension) if stem else (folder, name, "")


@cache
def _by_extension() -> dict[str, Language]:
    return {extension: one for one in languages().values() for extension in one.extensions.split()}
