"""Swift, whose imports name whole modules: the folders below Sources/."""

import re
from collections.abc import Iterator

from goldtrace.index.languages import ImportRules, Language
from goldtrace.index.syntax.grammar import SCOPE, DefinitionNode, Grammar, child, field, path_text
from goldtrace.index.syntax.records import Node

_PATTERNS = """
[(function_declaration) (protocol_function_declaration)] @function
[(protocol_declaration) (typealias_declaration)] @type
[(class_declaration) (init_declaration) (deinit_declaration) (subscript_declaration)] @definition
(source_file (property_declaration !computed_value) @definition)
(property_declaration computed_value: (_)) @definition
(import_declaration) @import
(user_type (type_identifier) @reference)
(call_expression . (simple_identifier) @reference)
(call_expression . (navigation_expression suffix: (navigation_suffix suffix: (_) @reference)))
((navigation_expression target: (simple_identifier) @reference) (#match? @reference "^[A-Z]"))
"""
_KINDS = {"extension": SCOPE, "enum": "type"}


def _load() -> object:
    import tree_sitter_swift

    return tree_sitter_swift.language()


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    name = field(node, "name")
    if node.type == "class_declaration":
        yield DefinitionNode(
            name.partition("<")[0], _KINDS.get(field(node, "declaration_kind"), "class"), node
        )
    elif node.type != "property_declaration":
        yield DefinitionNode(node.type.removesuffix("_declaration"), "method", node)
    elif name.isidentifier():
        yield DefinitionNode(name, "function" if child(node, "computed_property") else "constant", node)


def _read_import(node: Node) -> list[str]:
    return [path_text(child(node, "identifier"))]


def _offered_keys(path: str) -> list[str]:
    return [f"/{module}" for module in re.findall(r"(?:^|/)Sources/([^/]+)/", path)]


def _tried_keys(path: str, statement: str) -> list[str]:
    return ["/" + statement.partition(".")[0]]


_GRAMMAR = Grammar(_load, _PATTERNS, _read_import, _read_definition)

LANGUAGES = [
    Language("swift", "swift", _GRAMMAR, ImportRules(_offered_keys, _tried_keys), constructor="init")
]
