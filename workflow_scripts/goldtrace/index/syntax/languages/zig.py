"""Zig."""

from collections.abc import Iterator

from goldtrace.index.imports import join_path, path_keys
from goldtrace.index.languages import ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, child, text
from goldtrace.index.syntax.records import Node

_CONTAINER = "[(struct_declaration) (enum_declaration) (union_declaration) (opaque_declaration)]"
_PATTERNS = f"""
(function_declaration) @function
(source_file (variable_declaration) @definition)
(_ (_ (variable_declaration {_CONTAINER}) @definition))
((builtin_function (builtin_identifier) @loader (arguments (string (string_content) @import)))
 (#eq? @loader "@import"))
(call_expression function: [(identifier) @reference (field_expression member: (_) @reference)])
((identifier) @reference (#match? @reference "^[A-Z]"))
"""


def _load() -> object:
    import tree_sitter_zig

    return tree_sitter_zig.language()


def _read_variable(node: Node) -> Iterator[DefinitionNode]:
    name = text(child(node, "identifier"))
    value = node.named_children[-1] if node.named_children else None
    if child(node, "struct_declaration"):
        yield DefinitionNode(name, "class", node)
    elif child(node, "enum_declaration", "union_declaration", "opaque_declaration", "error_set_declaration"):
        yield DefinitionNode(name, "type", node)
    # `const Allocator = std.mem.Allocator` and `const a = @import("a.zig")` name what is defined elsewhere.
    elif value and value.type != "field_expression" and not text(value).startswith("@import"):
        yield DefinitionNode(name, "constant", node)


def _tried_keys(path: str, statement: str) -> list[str]:
    return [f"={join_path(path, '..', statement)}" if statement.endswith(".zig") else f"~{statement}.zig"]


_GRAMMAR = Grammar(_load, _PATTERNS, lambda node: [text(node)], _read_variable)

LANGUAGES = [Language("zig", "zig", _GRAMMAR, ImportRules(path_keys, _tried_keys), imports_tests=True)]
