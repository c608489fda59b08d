"""Haskell."""

from collections.abc import Iterator
from itertools import groupby

from goldtrace.index.imports import module_keys
from goldtrace.index.languages import DASH_COMMENTS, ImportRules, Language
from goldtrace.index.syntax.grammar import SCOPE, DefinitionNode, Grammar, child, field, text
from goldtrace.index.syntax.records import Node

_PATTERNS = """
[(data_type) (newtype) (type_synonym) (type_family) (data_family)] @type
(class) @class
[(declarations) (class_declarations) (instance_declarations) (instance)] @definition
(import module: (_) @import)
[(name) (constructor)] @reference
(apply function: (variable) @reference)
(qualified id: (variable) @reference)
(import_name (variable) @reference)
"""


def _load() -> object:
    import tree_sitter_haskell

    return tree_sitter_haskell.language()


def _defined_name(node: Node) -> str:
    if node.type not in ("signature", "function", "bind"):
        return ""
    infix = child(node, "infix")
    return (field(node, "name") or (field(infix, "operator") if infix else "")).strip("()`")


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    if node.type == "instance":
        # Its methods belong to the type, as in `instance Show (Cart a)`.
        subject = field(node, "patterns").replace("(", " ").replace(")", " ").split()
        yield DefinitionNode(subject[0] if subject else field(node, "name"), SCOPE, node)
        return
    # A function is its signature and all of its equations.
    for name, group in groupby((part for part in node.named_children if not part.is_extra), _defined_name):
        parts = list(group)
        yield DefinitionNode(name, "function", parts[-1], first=parts[0])


def _tried_keys(path: str, statement: str) -> list[str]:
    return ["~" + statement.replace(".", "/")]


LANGUAGES = [
    Language(
        "haskell",
        "hs",
        Grammar(_load, _PATTERNS, lambda node: [text(node)], _read_definition),
        ImportRules(module_keys, _tried_keys),
        comments=DASH_COMMENTS,
        is_indented=True,
        has_lone_quotes=True,
    )
]
