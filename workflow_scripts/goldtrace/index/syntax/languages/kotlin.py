"""Kotlin."""

from collections.abc import Iterator

from goldtrace.index.imports import member_keys, package_keys
from goldtrace.index.languages import ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, bare_name, child, field, path_text, text
from goldtrace.index.syntax.records import Node

_PATTERNS = """
(function_declaration) @function
(object_declaration) @class
[(class_declaration) (type_alias) (secondary_constructor)] @definition
(source_file (property_declaration) @definition)
(class_body (property_declaration [(getter) (modifiers (property_modifier))]) @definition)
(import (qualified_identifier)) @import
(user_type (identifier) @reference)
(call_expression . (identifier) @reference)
(call_expression . (navigation_expression (identifier) @reference .))
"""


def _load() -> object:
    import tree_sitter_kotlin

    return tree_sitter_kotlin.language()


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    if node.type == "class_declaration":
        is_type = child(node, "interface", "enum_class_body")
        yield DefinitionNode(field(node, "name"), "type" if is_type else "class", node)
    elif node.type == "type_alias":
        yield DefinitionNode(field(node, "type"), "type", node)
    elif node.type == "secondary_constructor":
        yield DefinitionNode("constructor", "method", node)
    elif variable := child(node, "variable_declaration"):
        kind = "function" if child(node, "getter") else "constant"
        yield DefinitionNode(text(child(variable, "identifier")), kind, node)


def _read_import(node: Node) -> list[str]:
    return [path_text(child(node, "qualified_identifier")) + (".*" if child(node, "*") else "")]


def _prepare(source: bytes) -> bytes:
    """The scanner never returns from an annotation on a last line that has no line break."""
    return source + b"\n"


_GRAMMAR = Grammar(_load, _PATTERNS, _read_import, _read_definition, bare_name, _prepare, may_stall=True)

LANGUAGES = [Language("kotlin", "kt", _GRAMMAR, ImportRules(package_keys, member_keys), family="java")]
