"""Java."""

from collections.abc import Iterator

from goldtrace.index.imports import (
    package_keys,
    prefix_keys,
)
from goldtrace.index.languages import AS_ITS_CLASS, ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, bare_name, field, path_text
from goldtrace.index.syntax.records import Node

_PATTERNS = """
[(class_declaration) (record_declaration)] @class
[(interface_declaration) (enum_declaration) (annotation_type_declaration)] @type
[(method_declaration) (constructor_declaration) (compact_constructor_declaration)
 (annotation_type_element_declaration)] @method
[(field_declaration) (constant_declaration)] @definition
(import_declaration) @import
(type_identifier) @reference
(method_invocation name: (_) @reference)
((method_invocation object: (identifier) @reference) (#match? @reference "^[A-Z]"))
(method_reference "::" (identifier) @reference)
(annotation name: (_) @reference)
(marker_annotation name: (_) @reference)
"""


def _load() -> object:
    import tree_sitter_java

    return tree_sitter_java.language()


def _read_constants(node: Node) -> Iterator[DefinitionNode]:
    modifiers = {child.type for child in node.child(0).children}
    if node.type == "constant_declaration" or {"static", "final"} <= modifiers:
        for declarator in node.children_by_field_name("declarator"):
            yield DefinitionNode(field(declarator, "name"), "constant", node)


def _read_import(node: Node) -> list[str]:
    return [".".join(path_text(child) for child in node.named_children if not child.is_extra)]


def _tried_keys(path: str, statement: str) -> list[str]:
    names = statement.removesuffix(".*").split(".")
    package = ["/" + "/".join(names)] if statement.endswith("*") else []
    return package + prefix_keys("~", "", names, 2)[:3]


_GRAMMAR = Grammar(_load, _PATTERNS, _read_import, _read_constants, bare_name)

LANGUAGES = [
    Language("java", "java", _GRAMMAR, ImportRules(package_keys, _tried_keys), constructor=AS_ITS_CLASS)
]
