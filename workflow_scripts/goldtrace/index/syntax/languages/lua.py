"""Lua."""

import re
from collections.abc import Iterator

from goldtrace.index.imports import module_keys
from goldtrace.index.languages import DASH_COMMENTS, ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, field, text
from goldtrace.index.syntax.records import Node

_PATTERNS = """
(function_declaration) @definition
(assignment_statement (expression_list . value: (function_definition))) @definition
(field name: (identifier) value: (function_definition)) @definition
((function_call name: (identifier) @loader arguments: (arguments . (string content: (_) @import)))
 (#eq? @loader "require"))
(function_call name: [(identifier) @reference (dot_index_expression field: (_) @reference)
                      (method_index_expression method: (_) @reference)])
"""


def _load() -> object:
    import tree_sitter_lua

    return tree_sitter_lua.language()


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    written = field(node.children[0] if node.type == "assignment_statement" else node, "name")
    *owners, name = re.split("[.:]", written)
    if all(map(str.isidentifier, [*owners, name])):
        yield DefinitionNode(name, "method" if ":" in written else "function", node, ".".join(owners))


def _tried_keys(path: str, statement: str) -> list[str]:
    module = statement.replace(".", "/")
    # A lone name further down is more likely a namesake of an installed module.
    return [f"={module}", f"~lua/{module}", f"~src/{module}", *([f"~{module}"] if "/" in module else [])]


LANGUAGES = [
    Language(
        "lua",
        "lua",
        Grammar(_load, _PATTERNS, lambda node: [text(node)], _read_definition),
        ImportRules(lambda path: module_keys(path, ["init"]), _tried_keys),
        comments=DASH_COMMENTS,
        interpreters="lua luajit",
    )
]
