"""Dart."""

from collections.abc import Iterator

from goldtrace.index.imports import join_path, path_keys
from goldtrace.index.languages import AS_ITS_CLASS, ImportRules, Language
from goldtrace.index.syntax.grammar import (
    SCOPE,
    DefinitionNode,
    Grammar,
    child,
    field,
    first_decoration,
    text,
)
from goldtrace.index.syntax.records import Node

_PATTERNS = """
(class_definition) @class
(enum_declaration) @type
[(mixin_declaration) (extension_declaration) (type_alias) (static_final_declaration) (function_signature)
 (getter_signature) (setter_signature) (constructor_signature) (constant_constructor_signature)
 (factory_constructor_signature) (redirecting_factory_constructor_signature)] @definition
(uri) @import
(type_identifier) @reference
(unconditional_assignable_selector (identifier) @reference)
(conditional_assignable_selector (identifier) @reference)
((identifier) @reference . (selector (argument_part)))
"""
_KINDS = {"mixin_declaration": "class", "type_alias": "type", "static_final_declaration": "constant"}


def _load() -> object:
    import tree_sitter_dart

    return tree_sitter_dart.language()


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    if node.type == "extension_declaration":
        yield DefinitionNode(field(node, "name") or field(node, "class"), SCOPE, node)
    elif node.type in _KINDS:
        yield DefinitionNode(text(child(node, "identifier", "type_identifier")), _KINDS[node.type], node)
    elif names := [part for part in node.children if part.type == "identifier"][:2]:
        # A body is the sibling of its signature. Of a constructor `Cart.empty`, the name is `empty`.
        head = (
            node.parent if node.parent and node.parent.type in ("method_signature", "declaration") else node
        )
        after = head.next_named_sibling
        body = after if after and after.type == "function_body" else head
        yield DefinitionNode(text(names[-1]), "function", body, first=first_decoration(head, ("annotation",)))


def _tried_keys(path: str, statement: str) -> list[str]:
    if not statement.startswith("package:"):
        return [f"={join_path(path, '..', statement)}"]
    package, _, inside = statement.removeprefix("package:").partition("/")
    return [f"~{package}/lib/{inside}", f"~lib/{inside}"]


_GRAMMAR = Grammar(_load, _PATTERNS, lambda node: [text(node)[1:-1]], _read_definition)

LANGUAGES = [
    Language("dart", "dart", _GRAMMAR, ImportRules(path_keys, _tried_keys), constructor=AS_ITS_CLASS)
]
