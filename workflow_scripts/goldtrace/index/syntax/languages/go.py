"""Go."""

from collections.abc import Iterator

from goldtrace.index.imports import (
    suffix_keys,
)
from goldtrace.index.languages import ImportRules, Language, split_name
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, bare_name, field, text
from goldtrace.index.syntax.records import Node

_PATTERNS = """
[(function_declaration) (method_elem)] @function
(type_alias) @type
[(method_declaration) (type_spec) (const_spec)] @definition
(source_file (var_declaration [(var_spec) @definition (var_spec_list (var_spec) @definition)]))
(import_spec) @import
(type_identifier) @reference
(call_expression function: [(identifier) @reference (selector_expression field: (_) @reference)])
"""


def _load() -> object:
    import tree_sitter_go

    return tree_sitter_go.language()


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    if node.type == "method_declaration":
        receiver = field(node, "receiver").partition("[")[0].rstrip("), \t\r\n")
        yield DefinitionNode(field(node, "name"), "method", node, bare_name(receiver))
    elif node.type == "type_spec":
        body = node.child_by_field_name("type")
        yield DefinitionNode(
            field(node, "name"), "class" if body and body.type == "struct_type" else "type", node
        )
    else:
        for name in node.children_by_field_name("name"):
            if name.is_named and text(name) != "_":
                yield DefinitionNode(text(name), "constant", node)


def _read_import(node: Node) -> list[str]:
    return [field(node, "path")[1:-1]]


def _tried_keys(path: str, statement: str) -> list[str]:
    is_standard = "." not in statement.partition("/")[0] and statement.count("/") < 2
    return [] if is_standard else suffix_keys("=/", statement)


def _offered_keys(path: str) -> list[str]:
    folder, stem, _ = split_name(path)
    return [] if stem.endswith("_test") else [f"=/{folder}"]


_GRAMMAR = Grammar(_load, _PATTERNS, _read_import, _read_definition)

LANGUAGES = [Language("go", "go", _GRAMMAR, ImportRules(_offered_keys, _tried_keys))]
